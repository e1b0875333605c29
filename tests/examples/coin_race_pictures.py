"""Draws the coin race after rollbacks and after a restore, and compares that with a straight run.

`test_coin_race` runs it, so that the suite's own process never has a window.
"""

import sys

import arcade

from tiptap_actors.examples import coin_race
from tiptap_actors.rollback import State, Timeline

LATE = 8
pack = coin_race.CONTROLS.pack
# The second runner stops short of a coin, which the guess that it runs on will take.
ROWS = [(pack(run=1), pack(run=-1))] * 14 + [(pack(run=-1, jump=True), pack(run=1))] * 16


def picture(game):
    window.game = game
    window.on_draw()
    return arcade.get_image().tobytes()


def check_rollbacks():
    straight_state, straight_step, straight = coin_race.start(b"1")
    state, step, game = coin_race.start(b"1")
    timeline, pictures, cancelled = Timeline(state, step, players=2), set(), []
    for rows in (ROWS[start : start + LATE - 1] for start in range(0, len(ROWS), LATE - 1)):
        first = timeline.tick
        for row in rows:
            straight_step(row)
            timeline.advance()
        guessed = picture(game)
        for tick, row in enumerate(rows, first):
            timeline.add_input(0, tick, row[0])
            timeline.add_input(1, tick, row[1])
        cancelled += timeline.settle().cancelled
        assert picture(game) == picture(straight)
        assert state.checksum() == straight_state.checksum()
        pictures |= {guessed, picture(game)}
    assert len(pictures) > 6 and "coin" in dict(cancelled).values()
    other_state, _, other = coin_race.start(b"1")
    picture(other)
    other_state.restore(state.snapshot())
    assert picture(other) == picture(straight)


def check_the_window_as_the_game():
    """It has text and a sound, and is given cameras; none of them needs skipping."""
    window.game, window.cameras = coin_race.Game(1), [arcade.Camera2D(), window.ctx.default_atlas]
    state, before = State(game=window), picture(window.game)
    checkpoint, checksum = state.save(), state.checksum()
    window.dispatch_events()
    window.cameras[0].use()
    window.flip()
    assert state.checksum() == checksum
    window.on_key_press(arcade.key.RIGHT, 0)
    window.on_fixed_update(1 / 60)
    assert picture(window.game) != before
    state.load(checkpoint)
    assert not window.held and picture(window.game) == before


try:
    window = coin_race.Window(coin_race.Game(1))
except Exception:  # each platform has errors of its own
    try:
        arcade.Window()
    except Exception:
        sys.exit(77)
    raise
check_rollbacks()
check_the_window_as_the_game()
print("the pictures are equal")
