"""Saving a game of sprites as bytes and opening it again, against pickle, which checks nothing.
The sprites are the game's originals, or were all made after its State.
"""

import gc
import io
import pickle

from benchmarks.measuring import LIBRARY, Row, check_equal, medians, timed
from benchmarks.objects import Alien, Swarm
from tiptap_actors.rollback import Objects, State


def _image():
    return Alien.IMAGE


class _Pickler(pickle.Pickler):
    """A surface cannot be pickled, so this gives the one image by reference."""

    dispatch_table = {type(Alien.IMAGE): lambda image: (_image, ())}  # noqa: RUF012


def dumps(game):
    _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(game)
    return file.getvalue()


def compared(work, game, state):
    game.step(1)
    data, pickled, checksum = state.snapshot(), dumps(game), state.checksum()
    for call, ours, peer, theirs, target in (
        ("snapshot", state.snapshot, "pickle.dumps", lambda: dumps(game), 0.334),
        (
            "restore",
            lambda: state.restore(data),
            "pickle.loads",
            lambda: pickle.loads(pickled),
            0.1,
        ),
    ):
        times = medians({LIBRARY: timed(ours, gc.collect), peer: timed(theirs, gc.collect)}, 21)
        aim = target if len(game.mobs) == 2_000 else None
        yield Row(f"{call}, {work}", times[LIBRARY], peer, times[peer], aim)
    check_equal(work, {"saved": checksum, "restored": state.checksum()})


def rows(sizes=(100, 2_000, 20_000)):
    for count in sizes:
        game = Swarm(Alien, count)
        yield from compared(f"{count:,} original sprites", game, State(game=game))
        state = State(game=Objects(game := Swarm(Alien, 0), types=[Alien]))
        game.mobs.add(Alien(number, number, 0) for number in range(count))
        yield from compared(f"{count:,} new sprites", game, state)
