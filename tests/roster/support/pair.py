"""Makes each call on a roster and on the reference, and insists that they agree."""

import copy
import functools
import json
from itertools import permutations

import numpy as np
from roster.support.calls import RPG_CHANGES
from roster.support.games import refused
from roster.support.reference import Reference
from roster.support.reference.copies import StepsTooLong
from roster.support.reference.rulebook import named
from roster.support.saved import Saved, tag

from tiptap_actors import Instance, Roster, Rules

HIT_FIELDS = ("dealt", "absorbed", "overkill", "killed")
PULSE_FIELDS = ("effect", "source", "target", "amount", "killed")
DTYPES = dict.fromkeys((*RPG_CHANGES, "is_alive", "killed"), np.bool_)
DTYPES |= dict.fromkeys(("drain", "refill"), np.int32)
DTYPES |= dict.fromkeys(("spawn", "row", "returned", "source", "target", "actor"), np.int64)
RUNNING_FIELDS = {"effect_ticks": "left", "stacks": "stacks", "pulse_waits": "until_pulse"}
RUNNING_FIELDS |= {f"pulse_{name}s": name for name in ("source", "team", "amount")}
RUNNING_FIELDS["remainders"] = "remainder"
NAMES = ("kind", "relation", "effect")


def fields(hit):
    """Return a `Hit` as a tuple, which is how the reference gives one."""
    return tuple(getattr(hit, name) for name in HIT_FIELDS)


def same(got, expected, what):
    """Assert that two lists are equal. This names the first difference, as pytest is slow to."""
    assert len(got) == len(expected), what
    if got != expected:
        at = next(at for at in range(len(got)) if got[at] != expected[at])
        raise AssertionError(f"{what}[{at}] is {got[at]}, and the reference has {expected[at]}")


def listed(array, what):
    """Return a batch's result as a list, after checking that it has the documented type."""
    assert what in NAMES or array.dtype == DTYPES.get(what, np.int32), what
    return array.tolist()


def records(arrays, *names):
    """Return a result's arrays of these names as a list with a tuple for each element."""
    return list(zip(*[listed(getattr(arrays, name), name) for name in names], strict=True))


def stored_by(reference, field, slot, actor):
    """Return what a column from after version 1 must hold, for an actor of the reference."""
    if field in RUNNING_FIELDS:
        name, number = (slot, 0) if isinstance(slot, str) else slot
        instances = actor.effects.get(name, ())
        return getattr(instances[number], RUNNING_FIELDS[field]) if number < len(instances) else 0
    if field.endswith("own_stats"):
        return actor.bases.get(slot, 0) if field == "own_stats" else int(slot in actor.bases)
    if field == "high_kinds":
        return reference.kinds.index(actor.kind) >> 8
    if field in ("attackers", "attacker_ticks"):
        return [*actor.attackers.items(), *[(0, 0)] * 16][slot][field == "attacker_ticks"]
    key = field.removesuffix("_carries")
    rate = (reference.resource_rules[actor.kind][slot].get(key) or {}).get("rate", 0)
    return actor.counts.get((slot, key), 0) * rate.numerator % rate.denominator


class Pair:
    """A roster and a reference under one rule file. Each method acts on both, and compares them."""

    def __init__(self, file, capacity):
        self.file = file
        self.roster = Roster(Rules.from_dict(file), capacity)
        self.reference = Reference(file, capacity)
        self.per_actor = [
            name for name, rule in file["resources"].items() if rule.get("per_actor_max")
        ]

    def free_rows(self):
        return self.reference.capacity - len(self.reference.actors)

    def copy(self):
        copied = copy.copy(self)
        copied.roster, copied.reference = copy.copy(self.roster), self.reference.copy()
        return copied

    def take(self, actors):
        return self.roster.take(actors), self.reference.take(actors)

    def put(self, actors, taken):
        self.roster.put(actors, taken[0])
        self.reference.put(actors, taken[1])

    def tick(self, batch=False, actors=None, clock=None):
        ids = None if actors is None else np.ravel(actors).tolist()
        expected = self.reference.tick(ids, clock)
        if batch:
            got = self.roster.batch.tick(actors, clock)
            returned = listed(got.returned, "returned")
            pulses, ended = (
                records(got.pulses, *PULSE_FIELDS),
                records(got.ended, "actor", "effect"),
            )
        else:
            got = self.roster.tick(actors, clock)
            returned, ended = list(got), got.ended
            pulses = [tuple(getattr(each, name) for name in PULSE_FIELDS) for each in got.pulses]
        same(returned, expected.returned, "returned")
        same(list(map(repr, pulses)), list(map(repr, expected.pulses)), "pulses")
        same(ended, expected.ended, "ended")
        return expected

    def call(self, name, *arguments):
        """Make a single call on both, assert that the results agree, and return the reference's."""
        if name == "tick":
            return self.tick().returned
        got = getattr(self.roster, name)(*arguments)
        expected = getattr(self.reference, name)(*arguments)
        # The reprs tell True from 1, and Python's integers from NumPy's.
        assert repr(fields(got) if name == "hit" else got) == repr(expected), (name, arguments)
        return expected

    def explained_hit(self, source, target, amount, damage_type, team):
        """Check `explain` against the reference, and then against the hit itself."""
        arguments, reference = (source, target, amount, damage_type, team), self.reference
        before, name = self.roster.checksum(), named(reference.damage_types, damage_type)
        told = self.roster.explain(*arguments)
        assert self.roster.checksum() == before and str(told)
        assert told.stopped_by == (
            reference.stopped_by(source, target, name, team) if amount else "amount"
        )
        if not told.stopped_by:
            assert sorted(told.factors) == sorted(reference.all_factors(source, target, name, team))
        blocked = told.stopped_by in ("relation", "kind", "effect")
        assert not blocked or 0 in [factor for _, factor in told.factors]
        assert fields(told.hit) == self.call("hit", *arguments)
        assert sum(took for _, took in told.absorbed_by) == told.hit.absorbed
        assert told.damage == told.hit.dealt + told.flat + told.hit.overkill

    def spawn_from(self, origin, actor, team, renamed, away):
        """Export an actor of the pair `origin`, and spawn it here by way of JSON."""
        data = json.loads(json.dumps(origin.roster.export(actor), sort_keys=True))
        assert data == origin.roster.export(actor)
        differ = origin.roster.rules != self.roster.rules
        try:
            expected = self.reference.spawn_from(
                origin.reference, actor, team, renamed, away, differ
            )
        except StepsTooLong:
            with refused(self.roster, ValueError, "rate = "):
                self.roster.spawn_from(data, team, renamed, away)
            return self.spawn_from(origin, actor, team, renamed, 0)
        assert self.roster.spawn_from(data, team, renamed, away) == expected
        return expected

    def batch(self, name, *arguments):
        """Make a batch call on the roster, and compare it with single calls on the reference."""
        columns = [each.tolist() if isinstance(each, np.ndarray) else each for each in arguments]
        if name == "spawn":
            length = columns.pop(0)
        else:
            length = max((len(each) for each in columns if isinstance(each, list)), default=1)
        columns = [each if isinstance(each, list) else [each] * length for each in columns]
        got = getattr(self.roster.batch, name)(*arguments)
        expected = list(map(getattr(self.reference, name), *columns))
        same(records(got, *HIT_FIELDS) if name == "hit" else listed(got, name), expected, name)
        return expected

    def check(self):
        """Compare all state, and the counts that a roster derives from it."""
        roster, reference = self.roster, self.reference
        saved = Saved.parse(roster.snapshot())
        assert saved.elapsed == roster.elapsed == reference.elapsed
        assert saved.next_row == reference.last_row + 1
        by_row = {reference.row(number): actor for number, actor in reference.actors.items()}

        def column(read, items=by_row):
            values = [0] * reference.capacity
            for row, item in items.items():
                values[row] = read(item)
            return values

        tags = [tag(generation, spawned=False) for generation in reference.generations]
        for row, actor in by_row.items():
            tags[row] |= tag(0, actor.team)
        same(saved.tags, tags, "tags")
        same(saved.kinds, column(lambda actor: reference.kinds.index(actor.kind) % 256), "kinds")
        same(saved.timers, column(lambda actor: actor.countdown + actor.protection), "timers")
        for name in reference.resources:
            same(saved.levels[name], column(lambda actor, n=name: actor.levels[n]), name)
        for name in self.per_actor:
            own = column(lambda actor, n=name: actor.maximums.get(n, 0))
            same(saved.maximums[name], own, f"maximums of {name}")
        lives = saved.levels[reference.life]
        for name, delays in saved.delays.items():  # they mean nothing while down
            got = [delay if life else 0 for delay, life in zip(delays, lives, strict=True)]
            expected = column(lambda actor, n=name: actor.delays[n] * reference.alive(actor))
            same(got, expected, f"delays of {name}")
        for field, table in saved.combat.items():
            for slot, got in table.items():
                stored = functools.partial(stored_by, reference, field, slot)
                same(got, column(stored), f"{field} of {slot}")
        running = [
            each
            for actor in by_row.values()
            for instances in actor.effects.values()
            for each in instances
        ]
        assert ("remainders" in saved.combat) == any(each.remainder for each in running)
        assert saved.allied() == {p for each in reference.alliances for p in permutations(each)}
        ids = sorted(reference.actors, key=reference.row)
        same(list(roster), ids, "iter")
        same(roster.ids().tolist(), column(int, {reference.row(n): n for n in ids}), "ids")
        assert len(roster) == len(ids)
        for name in reference.resources:
            limits = [reference.maximum(actor, name) for actor in ids]
            same(roster.batch.maximum(ids, name).tolist(), limits, f"maximum of {name}")
        for actor in ids if saved.combat else ():
            for effect in self.call("effects", actor):
                expected = [Instance(*each) for each in reference.instances(actor, effect)]
                assert roster.instances(actor, effect) == expected
            for stat in reference.stats[:3]:
                self.call("stat", actor, stat)
            if reference.attacker_rules:
                self.call("attackers", actor)
