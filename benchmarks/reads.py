"""Batch forms that read, against NumPy columns indexed by bare rows, which nothing checks."""

import numpy as np

from benchmarks.battle import WARM_UP_TICKS, Battle
from benchmarks.effects import ByLibrary, random_casts
from benchmarks.measuring import LIBRARY, against_fastest, check_equal, medians, timed
from tiptap_actors import EVERY_ROW

ELEMENTS = 10_000
READERS = {
    "level": ["shield"],
    "maximum": ["health"],
    "is_alive": [],
    "team": [],
    "countdown": [],
    "protection": [],
    "remaining": ["poison"],
    "stacks": ["poison"],
    "kind": [],
    "row": [],
}
RELATIONS = np.array(["enemy", "ally", "self"])


def _compared(work, ours, peer, theirs, target):
    check_equal(work, {LIBRARY: ours().tolist(), peer: theirs().tolist()})
    times = medians({LIBRARY: timed(ours, ours, 5), peer: timed(theirs, theirs, 5)}, 41)
    return against_fastest(work, times, [peer], target)


def _gathered(roster, name, rows):
    batch_form, arguments, actors = getattr(roster.batch, name), READERS[name], roster.ids()[rows]
    column = batch_form(EVERY_ROW, *arguments)
    if column.dtype == np.int32:
        column = column.astype(np.uint16)  # as the rivals in the battle keep it
    work = f"batch.{name}, {len(rows):,} of {len(roster):,} actors"
    return _compared(
        work, lambda: batch_form(actors, *arguments), "column[rows]", lambda: column[rows], 1
    )


def _relations(roster, sources, targets):
    team, ids = roster.batch.team(EVERY_ROW).astype(np.uint8), roster.ids()
    by_id = ids[sources], ids[targets]

    def by_hand():
        side = team[targets]
        return RELATIONS[np.where(sources == targets, 2, (side != 0) & (side == team[sources]))]

    work = f"batch.relation, {len(targets):,} of {len(roster):,} actors"
    return _compared(work, lambda: roster.batch.relation(*by_id), "NumPy", by_hand, 1)


def _whole_column(roster):
    level, work = roster.batch.level, f"batch.level(EVERY_ROW), {len(roster):,} actors"
    column = level(EVERY_ROW, "health").astype(np.uint16)
    ours, theirs = np.empty((2, len(roster)), np.float32)

    def copy_by_hand():
        theirs[:] = column
        return theirs

    yield _compared(
        work, lambda: level(EVERY_ROW, "health"), "astype", lambda: column.astype(np.int32), 0.8
    )
    yield _compared(
        f"{work}, into float32",
        lambda: level(EVERY_ROW, "health", out=ours),
        "out[:] = column",
        copy_by_hand,
        0.8,
    )


def rows(sizes=(10_000, 100_000)):
    for actors in sizes:
        game = ByLibrary(Battle(actors), random_casts(actors))
        for _ in range(WARM_UP_TICKS):
            game.step()
        sources, targets = np.random.default_rng(actors).integers(0, actors, (2, ELEMENTS))
        yield from _whole_column(game.roster)
        for name in READERS:
            yield _gathered(game.roster, name, targets)
        yield _relations(game.roster, sources, targets)
