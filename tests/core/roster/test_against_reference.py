"""Random play on random rules, beside an independent model."""

import copy
import pickle

import numpy as np
from core.support.lcg import Lcg
from core.support.pair import Pair
from core.support.random_rules import AMOUNTS, TICKS, random_rules
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tiptap_actors import WORLD

# What each call takes. Lower case in a batch is a scalar or a column; `Resource` is never a column.
CALLS = {
    "hit": "actor actor amount damage_type team_or_none",
    "drain": "actor Resource amount",
    "refill": "actor Resource amount amount_or_none",
    "spend": "actor Resource amount",
    "set_level": "actor Resource amount",
    "set_team": "actor team",
    "set_kind": "actor kind",
    "begin_respawn": "actor ticks",
    "protect": "actor ticks",
    **dict.fromkeys(("kill", "revive", "unprotect", "despawn"), "actor"),
}
READS = {
    **dict.fromkeys(("level", "maximum"), "actor Resource"),
    **dict.fromkeys(("is_alive", "team", "countdown", "protection"), "actor"),
}
TWINS = ("hit", "drain", "refill", "spend", "revive", "despawn", "level", "maximum", "is_alive")
# Hypothesis picks the order of steps, and a seed for the many values within one.
seeded = st.integers(0, 2**32).map(Lcg)


class Play(RuleBasedStateMachine):
    @initialize(random=seeded, capacity=st.integers(1, 7))
    def start(self, random, capacity):
        self.pair = Pair(random_rules(random.pick), capacity)
        self.issued, self.saves = [WORLD], []
        self.spawn_batch(random)

    def value(self, random, what):
        reference = self.pair.reference
        if what.endswith("_or_none"):
            return random.pick((None, self.value(random, what.removesuffix("_or_none"))))
        if what == "actor":
            return random.pick([*reference.actors] * 4 + self.issued[-3:] + [WORLD])
        if what == "amount":
            return random.pick((random.pick(AMOUNTS), random.below(50), random.below(65536)))
        if what in ("team", "ticks"):
            return random.pick((0, 1, 1, 2, 255) if what == "team" else TICKS)
        names = getattr(reference, what.lower() + "s")
        return random.pick([*names, *range(len(names))])

    def column(self, random, what, length):
        if what == "Resource" or random.below(3) == 0:
            return self.value(random, what)
        values = [self.value(random, what) for _ in range(length)]
        numeric = all(isinstance(value, int) for value in values)
        return np.array(values, np.int64) if numeric and random.below(2) else values

    def make_call(self, random, name):
        parameters = (CALLS | READS)[name].split()
        self.pair.call(name, *[self.value(random, what) for what in parameters])

    @rule(random=seeded, names=st.lists(st.sampled_from([*CALLS]), min_size=1, max_size=6))
    def single_calls(self, random, names):
        for name in names:
            self.make_call(random, name)
        for name in READS:
            self.make_call(random, name)

    @rule(random=seeded, ticks=st.integers(1, 6))
    def fight(self, random, ticks):
        for _ in range(ticks):
            for name in random.picks(("hit", "hit", "hit", "drain", "refill", "unprotect"), 4):
                self.make_call(random, name)
            self.pair.call("tick")
            self.pair.check()

    @rule(random=seeded, name=st.sampled_from((*TWINS, "team")), length=st.integers(0, 12))
    def batch(self, random, name, length):
        parameters = (CALLS | READS)[name].split()
        self.pair.batch(name, *[self.column(random, what, length) for what in parameters])

    @rule(ticks=st.integers(1, 8))
    def tick(self, ticks):
        for _ in range(ticks):
            self.pair.call("tick")

    @precondition(lambda self: self.pair.free_rows())
    @rule(random=seeded)
    def spawn(self, random):
        team, kind = self.value(random, "team"), self.value(random, "kind")
        self.issued.append(self.pair.call("spawn", team, kind))
        assert (
            self.pair.roster.kind(self.issued[-1])
            == self.pair.reference.actors[self.issued[-1]].kind
        )

    @precondition(lambda self: self.pair.free_rows())
    @rule(random=seeded)
    def spawn_batch(self, random):
        count = 1 + random.below(self.pair.free_rows())
        teams, kinds = self.column(random, "team", count), self.column(random, "kind", count)
        self.issued += self.pair.batch("spawn", count, teams, kinds)

    @precondition(lambda self: self.pair.per_actor)
    @rule(random=seeded)
    def set_maximum(self, random):
        actor, maximum = self.value(random, "actor"), self.value(random, "amount") or 1
        self.pair.call("set_maximum", actor, random.pick(self.pair.per_actor), maximum)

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


TestPlay = Play.TestCase
TestPlay.settings = settings(max_examples=120, stateful_step_count=30)
