"""Runs a small program twice: one launch plays and saves, and the next continues from that save.

A program sees `LAUNCH`, which is 0 and then 1, so that it can start otherwise or be patched. It
ends by calling `run(state, play, view)`. The first launch calls `play`, and both call `view`.
"""

import textwrap
import warnings
from types import SimpleNamespace

from rollback.support.programs import program

from tiptap_actors import SnapshotError

PRELUDE = """
import dataclasses, enum, functools, random
from tiptap_actors.rollback import Objects, State

dice = random.Random(LAUNCH)
def roll():
    return dice.randrange(10**6)

class Thing:
    def __init__(self, **attributes):
        vars(self).update(attributes)
class Game(Thing): ...
class Hero(Thing): ...
class Breed(Thing): ...

def painted(shade, size=2):
    import pygame
    image = pygame.Surface((size, size))
    image.fill((shade, 0, 0))
    return image
def shade(image):
    return image.get_at((0, 0)).r
"""


def continued(monkeypatch, source, **options):
    """Launch the program twice, and return the outcome. The options go to `State.restore`.

    The outcome has the snapshot as `data`, and the two views as `saved` and `restored`. It also has
    the text of any `warnings`, or of the `refusal`, in which case `restored` is None.
    """
    outcome = SimpleNamespace(restored=None, warnings="", refusal="")

    def save(state, play, view, before_restore=None):
        play()
        outcome.data = state.snapshot()
        outcome.saved = view()

    def restore(state, play, view, before_restore=None):
        if before_restore:
            before_restore()
        before = state.snapshot()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                state.restore(outcome.data, **options)
            except SnapshotError as error:
                assert state.snapshot() == before
                outcome.refusal = str(error)
                return
        outcome.warnings = "\n".join(str(warning.message) for warning in caught)
        outcome.restored = view()

    for launch, run in enumerate((save, restore)):
        program(monkeypatch, PRELUDE + textwrap.dedent(source), LAUNCH=launch, run=run)
    return outcome


def assert_continues(monkeypatch, source, **options):
    """Assert that both launches see the same, with no warning, and return that view."""
    outcome = continued(monkeypatch, source, **options)
    assert not outcome.refusal, outcome.refusal
    assert not outcome.warnings, outcome.warnings
    assert outcome.restored == outcome.saved, f"{outcome.restored} is not {outcome.saved}"
    return outcome.restored
