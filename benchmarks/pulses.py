"""A `tick` in which every actor has a pulse, against making as many named tuples in Python."""

import numpy as np

from benchmarks.measuring import LIBRARY, Row, check_equal, medians, timed
from tiptap_actors import Pulse, Roster, Rules

RULES = Rules.loads("""
resources.health.max = 60000
effects.burn = { ticks = "forever", pulse = { every_ticks = 1, hit = 1 } }
""")


def pulses_row(count):
    random = np.random.default_rng(3)
    roster = Roster(RULES, count)
    targets = roster.batch.spawn(count)
    sources = random.permutation(targets)
    amounts = random.integers(1, 1000, count)
    roster.batch.apply(sources, targets, "burn", amount=amounts)

    def by_hand():
        fields = zip(sources.tolist(), targets.tolist(), amounts.tolist(), strict=True)
        return [Pulse("burn", source, target, amount, False) for source, target, amount in fields]

    calls = {LIBRARY: lambda: roster.tick().pulses, "named tuples": by_hand}
    check_equal("pulses", {name: call() for name, call in calls.items()})
    times = medians({name: timed(call) for name, call in calls.items()}, 5)
    work = f"tick with {count:,} pulses"
    return Row(work, times[LIBRARY], "as many named tuples", times["named tuples"], 1)


def rows(sizes=(1_000, 1_000_000)):
    return map(pulses_row, sizes)
