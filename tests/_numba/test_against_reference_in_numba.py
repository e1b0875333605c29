"""The reference model's random play, with every call that Numba has made in Numba."""

import functools
import inspect

import pytest
from _numba.support import ONE_BUILD, every_call, tick_in_numba
from fuzz.support.cases import SCALE
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test
from roster import test_against_reference as play
from roster.support import pair
from roster.support.lcg import Lcg

from tiptap_actors import Rules
from tiptap_actors._numba.calls import CALLS
from tiptap_actors.roster.tables.rulebook import rulebook_of

pytestmark = ONE_BUILD
NAMES = {"resource": "resources", "kind": "kinds", "damage_type": "damage_types"}
NAMES |= {"effect": "effects", "stat": "stats", "clock": "clocks"}


class InNumba:
    """Stands in for a roster."""

    def __init__(self, roster):
        self.roster = roster

    def __getattr__(self, name):
        return functools.partial(self.call, name) if name in CALLS else getattr(self.roster, name)

    def call(self, name, *arguments):
        bound = inspect.signature(getattr(self.roster, name)).bind(*arguments)
        bound.apply_defaults()
        numbers = [
            getattr(self.roster.rules, NAMES[key]).index(value) if isinstance(value, str) else value
            for key, value in bound.arguments.items()
        ]
        if name == "tick":
            return tick_in_numba(self.roster, *numbers)
        return every_call(name, self.roster)(self.roster, *numbers)


class PairInNumba(pair.Pair):
    def tick(self, batch=False, actors=None, clock=None):
        return self.through_numba(super().tick, False, actors, clock)

    def call(self, name, *arguments):
        return self.through_numba(super().call, name, *arguments)

    def through_numba(self, method, *arguments):
        roster = self.roster
        self.roster = roster if isinstance(roster, InNumba) else InNumba(roster)
        try:
            return method(*arguments)
        finally:
            self.roster = roster


def rich_rules(make_rules, bits):
    random = Lcg(1)
    while True:
        file = make_rules(random.pick)
        has_all = len(file["effects"]) > 3 and file["kinds"] and {"teams", "attackers"} <= {*file}
        if has_all and file.get("bits", 16) == bits and ("clocks" not in file or suits_turns(file)):
            return file


def suits_turns(file):
    totals = rulebook_of(Rules.from_dict(file)).arrays["totals"][0]
    has_all = totals["has_rivals"] and totals["remainders"] and totals["has_wide_carries"]
    return has_all and not totals["has_steps_by_elapsed"]


@pytest.mark.parametrize(("machine", "bits"), [(play.Combat, 16), (play.Turns, 32)])
def test_random_play_agrees_with_the_reference(machine, bits, monkeypatch):
    file = rich_rules(machine.make_rules, bits)

    class UnderFixedRules(machine):
        # Each patch would need a compile of its own.
        migrate = migrate_with_every_effect_running = None

        def make_rules(self, pick):
            return file

    monkeypatch.setattr(play, "Pair", PairInNumba)
    run_state_machine_as_test(
        UnderFixedRules, settings=settings(play.UNSHRUNK, max_examples=30 * SCALE)
    )
