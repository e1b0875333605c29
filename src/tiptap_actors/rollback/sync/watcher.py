"""A watcher looks for one sort of fault that comparing states would miss, or could not explain.

For each stretch of ticks, `sync_test` calls every watcher's methods in this order:

    before_baseline
    check_step          after each step of the baseline
    check_baseline
    after_drawing       only if the game gave its `draw`
    before_rollbacks
    check_rollbacks

A watcher overrides those that it needs. Each `check_` method returns a `Fault` or None, and
`sync_test` raises a `DesyncError` for the first fault.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tiptap_actors.rollback.objects.search import Path
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.state.part_list import PartList
from tiptap_actors.rollback.state.reach import Reach
from tiptap_actors.rollback.step.events import Step
from tiptap_actors.rollback.sync.baseline import Baseline


@dataclass(frozen=True)
class GameUnderTest:
    """What every watcher may look at. `allowed_names` are the texts in `sync_test`'s `allow`."""

    step: Step
    parts: PartList
    reach: Reach
    baseline: Baseline
    allowed_names: list[str]

    def is_allowed(self, name: str) -> bool:
        """Return whether `allow` lists this name, or any whole piece of it.

        For example "scores" allows `scores[0]` and `Game.scores`, but not `high_scores`.
        """
        for allowed in self.allowed_names:
            if re.search(rf"(^|\.){re.escape(allowed)}($|[.\[])", name):
                return True
        return False


class Fault(NamedTuple):
    """What goes into a `DesyncError`: the differences, and a hint with the cause and the remedy."""

    differences: list[Difference]
    hint: str = ""
    lists_unsaved: bool = True
    """Whether a further hint should list all that the step has changed outside the state.

    That list suggests causes, so a fault that names its own cause may leave it out.
    """


def changed_fault(names: list[str], hint: str, lists_unsaved: bool = True) -> Fault | None:
    """Return a fault that says that these things have changed, or None if there are none.

    The first name is put into `hint` with `format`.
    """
    if not names:
        return None
    differences = [Difference(name, "", None, "unchanged", "changed") for name in names]
    return Fault(differences, hint.format(names[0]), lists_unsaved)


class Watcher:
    """The base of all watchers, which finds nothing. One instance serves a whole test."""

    def __init__(self, game: GameUnderTest) -> None:
        self.game = game

    def before_baseline(self, tick: int, reached: dict[Path, object]) -> None:
        """Take note of the game at a stretch's first tick. `reached` is what the step can reach."""

    def check_step(self, tick: int) -> Fault | None:
        """Check the game after a step of the baseline, which has just saved the state `tick`."""
        return None

    def check_baseline(self) -> Fault | None:
        """Check the game once the baseline has run to the end of the stretch."""
        return None

    def after_drawing(self) -> None:
        """Forget any change that `draw` has made, since the step is not to blame for it."""

    def before_rollbacks(self) -> None:
        """Take note of the game at the stretch's last tick, before any step has run twice."""

    def check_rollbacks(self) -> Fault | None:
        """Check the game once the rollbacks have brought it to the stretch's last tick again."""
        return None
