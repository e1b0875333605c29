"""Random play on random rules, beside an independent model."""

import copy
import pickle

import numpy as np
import pytest
from fuzz.support.cases import SCALE
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from roster.support.calls import (
    CALLS,
    CHANGES,
    FIGHTING,
    READS,
    RPG_CALLS,
    RPG_CHANGES,
    RPG_READS,
    Arguments,
)
from roster.support.games import refused
from roster.support.lcg import Lcg
from roster.support.pair import Pair
from roster.support.random_combat import patched, random_combat_rules
from roster.support.random_rpg import crowded, patched_rpg, random_rpg_rules
from roster.support.random_rules import random_rules
from roster.support.random_turns import CLOCKS, patched_turns, random_turn_rules
from roster.support.reference.copies import DoesNotFit

from tiptap_actors import WORLD, RulesError, SnapshotError
from tiptap_actors.rollback import State, Timeline

TURN_CALLS = (*FIGHTING, "apply", "apply", "remove", "set_remaining")
# Hypothesis picks the order of steps, and a seed for the many values within one.
seeded = st.integers(0, 2**32).map(Lcg)


class Play(RuleBasedStateMachine):
    make_rules = staticmethod(random_rules)
    calls, changes, reads = CALLS, CHANGES, READS

    @initialize(random=seeded, capacity=st.integers(1, 7))
    def start(self, random, capacity):
        self.pair = Pair(self.make_rules(random.pick), capacity)
        self.issued, self.saves = [], []
        self.spawn_batch(random)

    def arguments(self, random):
        pair = self.pair
        return Arguments(
            random, pair.roster.rules, pair.reference.actors, self.issued[-3:], self.calls
        )

    def make_calls(self, arguments, names):
        for name in arguments.possible(names):
            self.pair.call(name, *arguments.single(name))

    @rule(random=seeded, count=st.integers(1, 6))
    def single_calls(self, random, count):
        self.make_calls(
            self.arguments(random), [*random.picks([*self.changes], count), *self.reads]
        )

    @rule(random=seeded, ticks=st.integers(1, 6))
    def fight(self, random, ticks):
        arguments = self.arguments(random)
        for _ in range(ticks):
            self.make_calls(arguments, random.picks(FIGHTING, 6))
            self.pair.tick(batch=random.below(2))
            self.pair.check()

    @rule(random=seeded, length=st.integers(0, 12))
    def batch(self, random, length):
        arguments = self.arguments(random)
        for name in arguments.possible([random.pick(FIGHTING), *random.picks([*self.calls], 2)]):
            self.pair.batch(name, *arguments.batch(name, length))

    @rule(ticks=st.integers(1, 8), batch=st.booleans())
    def tick(self, ticks, batch):
        for _ in range(ticks):
            self.pair.tick(batch)

    @precondition(lambda self: self.pair.free_rows())
    @rule(random=seeded)
    def spawn(self, random):
        value = self.arguments(random).value
        self.issued.append(self.pair.call("spawn", value("team"), value("kind")))
        self.pair.call("kind", self.issued[-1])

    @precondition(lambda self: self.pair.free_rows())
    @rule(random=seeded)
    def spawn_batch(self, random):
        count, column = 1 + random.below(self.pair.free_rows()), self.arguments(random).column
        self.issued += self.pair.batch("spawn", count, column("team", count), column("kind", count))
        self.pair.batch("kind", self.issued[-count:])

    @rule(random=seeded, elsewhere=st.booleans())
    def take_and_put(self, random, elsewhere):
        origin = self.pair.copy() if elsewhere else self.pair
        sources, targets = (
            sorted(origin.reference.actors, key=lambda _: random.below(100)) for _ in range(2)
        )
        count = random.below(len(sources) + 1)
        self.pair.put(targets[:count], origin.take(sources[:count]))

    @rule()
    def save(self):
        roster = self.pair.roster
        self.saves.append((roster.snapshot(), roster.checksum(), self.pair.reference.copy()))

    @precondition(lambda self: self.saves)
    @rule(random=seeded, migrate=st.booleans())
    def restore(self, random, migrate):
        data, checksum, reference = random.pick(self.saves)
        self.pair.roster.restore(data, migrate=migrate)
        self.pair.reference = reference.copy()
        assert (self.pair.roster.snapshot(), self.pair.roster.checksum()) == (data, checksum)

    @rule(how=st.sampled_from(("copy", "deepcopy", "pickle")))
    def go_on_with_a_copy(self, how):
        original = self.pair.roster
        if how == "pickle":
            self.pair.roster = pickle.loads(pickle.dumps(original))
        else:
            self.pair.roster = getattr(copy, how)(original)
        original.batch.despawn(original.ids())
        original.tick()

    @invariant()
    def agrees(self):
        self.pair.check()


class Combat(Play):
    make_rules = staticmethod(random_combat_rules)

    @precondition(lambda self: "teams" in self.pair.file)
    @rule(teams=st.permutations((1, 2, 255)), allied=st.booleans())
    def set_allied(self, teams, allied):
        self.pair.call("set_allied", *teams[:2], allied)

    @rule(random=seeded, more_rows=st.integers(0, 1))
    def migrate(self, random, more_rows):
        self.fight(random, 2)
        file, renamed = patched(random.pick, self.pair.file)
        old, self.saves = self.pair, []
        self.pair = Pair(file, old.roster.capacity + more_rows)
        self.pair.roster.restore(old.roster.snapshot(), migrate=True, renamed=renamed)
        self.pair.reference.migrate(
            old.reference, renamed, old.roster.rules != self.pair.roster.rules
        )


class Rpg(Combat):
    make_rules = staticmethod(random_rpg_rules)
    patch_rules = staticmethod(patched_rpg)
    calls, changes, reads = RPG_CALLS, RPG_CHANGES, RPG_READS

    @rule(random=seeded)
    def explained_hits(self, random):
        arguments = self.arguments(random)
        for _ in range(5):
            self.make_calls(arguments, ["apply", "unprotect"])
            self.pair.explained_hit(*arguments.single("hit"))

    @rule(random=seeded)
    def roll_back(self, random):
        """A wrongly guessed input makes calls that the reference never sees."""
        arguments, roster = self.arguments(random), self.pair.roster

        def step(inputs):
            for name in arguments.possible(random.picks([*self.changes], 8 * (1 - inputs[0]))):
                getattr(roster, name)(*arguments.single(name))
            roster.tick()

        timeline = Timeline(State(actors=roster), step, players=1)
        timeline.advance()
        timeline.add_input(0, 0, 1)
        timeline.settle()
        self.pair.reference.tick()

    @precondition(lambda self: self.pair.reference.actors)
    @rule(random=seeded, away=st.sampled_from((0, 0, 1, 7, 45)))
    def export(self, random, away):
        self.make_calls(self.arguments(random), ["apply"] * 3)
        if not self.pair.free_rows():
            self.grow()
        actor, team = random.pick(list(self.pair.reference.actors)), random.pick((None, 2))
        self.issued.append(self.pair.spawn_from(self.pair, actor, team, {}, away))

    def grow(self):
        reference, self.saves = self.pair.reference, []
        reference.capacity += 1
        reference.generations.append(0)
        self.pair.roster.grow(reference.capacity)

    @rule(random=seeded, by_export=st.booleans())
    def migrate(self, random, by_export):
        self.fight(random, 2)
        old, (file, renamed) = self.pair, self.patch_rules(random.pick, self.pair.file)
        try:
            new = Pair(file, old.roster.capacity)
        except RulesError as error:  # its numbers need 32 bits
            assert file["bits"] == 16 and "bits = 32" in str(error)
            return
        actor, data = None, old.roster.snapshot()
        try:
            if by_export:
                for actor in old.reference.actors:
                    new.spawn_from(old, actor, None, renamed, random.pick((0, 3)))
            else:
                new.reference.migrate(old.reference, renamed, old.roster.rules != new.roster.rules)
                new.roster.restore(data, migrate=True, renamed=renamed)
        except DoesNotFit:
            with refused(new.roster, SnapshotError, "does not fit in (16|32) bits"):
                if by_export:
                    new.roster.spawn_from(old.roster.export(actor), renamed=renamed)
                new.roster.restore(data, migrate=True, renamed=renamed)
            return
        self.pair, self.saves = new, []


class Turns(Rpg):
    make_rules = staticmethod(random_turn_rules)
    patch_rules = staticmethod(patched_turns)

    @rule(random=seeded, turns=st.integers(1, 6))
    def take_turns(self, random, turns):
        arguments = self.arguments(random)
        for _ in range(turns):
            self.make_calls(arguments, random.picks(TURN_CALLS, 6))
            ids = random.picks(arguments.ids, random.below(6))
            actors = random.pick((None, arguments.value("actor"), ids, np.array(ids, np.int64)))
            clock = random.pick((None, None, *CLOCKS))
            if actors is not None and clock is None and self.pair.reference.has_steps_by_elapsed():
                with refused(self.pair.roster, ValueError, "rate = "):
                    self.pair.roster.tick(actors)
            else:
                self.pair.tick(random.below(2), actors, clock)
            self.pair.check()

    @precondition(lambda self: self.pair.file["effects"])
    @rule(random=seeded)
    def pile_up_stacks(self, random):
        arguments = self.arguments(random)
        source, target, effect, *_ = arguments.single("apply")
        for giver in (source, WORLD) * 3:
            given = [giver, target, effect, None, random.below(9), None, 1]
            self.pair.call("apply", *arguments.allowed("apply", given))
        self.pair.call("remove", target, effect, None, 1 + random.below(3))

    @rule(random=seeded, by_export=st.booleans())
    def migrate_with_every_effect_running(self, random, by_export):
        arguments = self.arguments(random)
        for effect in self.pair.file["effects"]:
            given = [WORLD, arguments.value("actor"), effect, 9, random.below(9), None, 2]
            self.pair.call("apply", *arguments.allowed("apply", given))
        self.migrate(random, by_export)


@pytest.mark.parametrize(("kinds", "effects", "seeds"), [(256, 65, 4), (4095, 1024, 1)])
def test_rules_at_the_limits_of_kinds_and_effects(kinds, effects, seeds):
    for seed in range(seeds * SCALE):
        machine, random = Rpg(), Lcg(seed)
        while len((file := random_rpg_rules(random.pick))["effects"]) < 6 or not file["kinds"]:
            pass
        machine.make_rules = lambda pick, file=file: crowded(file, kinds, effects)
        machine.start(random, 4)
        for _ in range(2):
            machine.fight(random, 3)
            machine.batch(random, 9)
            machine.explained_hits(random)
            if machine.pair.reference.actors:
                machine.export(random, 7)
            machine.roll_back(random)
            machine.take_and_put(random, False)
            machine.agrees()
        machine.migrate(random, seed % 2)
        machine.agrees()


TestPlay, TestCombat, TestRpg = Play.TestCase, Combat.TestCase, Rpg.TestCase
TestTurns = Turns.TestCase
# A smaller seed is no simpler a case, so shrinking a failure would take minutes for nothing.
UNSHRUNK = settings(stateful_step_count=30, phases=[Phase.generate])
TestPlay.settings = settings(UNSHRUNK, max_examples=60 * SCALE)
TestCombat.settings = settings(UNSHRUNK, max_examples=100 * SCALE)
TestRpg.settings = settings(UNSHRUNK, max_examples=60 * SCALE)
TestTurns.settings = settings(UNSHRUNK, max_examples=80 * SCALE)
