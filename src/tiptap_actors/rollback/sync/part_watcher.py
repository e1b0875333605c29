"""Parts are restored in place, so a step must never replace one.

After `State(x=self.x)`, a step that runs `self.x = self.x + 1` leaves the state with an array that
the game no longer uses. This watcher notes each path by which the step reaches a part's object.
After each step, it checks that those paths still lead to the same objects.
"""

from tiptap_actors.rollback.objects.search import Path
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.sync.watcher import Fault, GameUnderTest, Watcher

_HINT = (
    "the step replaced {}, so the part {!r} is an object that the game no longer uses; "
    "change it in place, or give the State the object that holds it"
)


class PartWatcher(Watcher):
    """Finds a step that puts another object in the place of one that the state was given."""

    def __init__(self, game: GameUnderTest) -> None:
        super().__init__(game)
        # Each path that leads to a part's object, with that object's `id`.
        self._part_ids: dict[Path, int] = {}

    def before_baseline(self, tick: int, reached: dict[Path, object]) -> None:
        self._part_ids = self._find_parts(reached)

    def check_step(self, tick: int) -> Fault | None:
        """Return a fault if the step has replaced a part, and a rollback does not bring it back."""
        if self.game.reach.ids_at(self._part_ids) == self._part_ids:
            return None

        # If the state also saves whatever holds the part, then a rollback undoes the replacement.
        self.game.baseline.load(tick - 1)
        fault = self._find_replaced_part()
        if fault is None:
            self.game.baseline.load(tick)
            self._part_ids = self._find_parts(self.game.reach.values())
        return fault

    def _find_replaced_part(self) -> Fault | None:
        """Return a fault for the first noted path that has lost its part, if that loss matters.

        A second reference to a part, such as `self.target`, may come and go. So the loss matters
        only if the path ends in the part's own name, or if no path leads to the part any more.
        """
        part_names = reach.part_names_by_id(self.game.parts)
        ids_in_use = set(self._find_parts(self.game.reach.values()).values())

        for path, current_id in self.game.reach.ids_at(self._part_ids).items():
            part_id = self._part_ids[path]
            if current_id == part_id or part_id not in part_names:
                continue
            part_name = part_names[part_id]
            place = reach.format_path(path)
            if _last_name(place) == _last_name(part_name) or part_id not in ids_in_use:
                difference = Difference(part_name, "", None, "in use", "replaced")
                return Fault([difference], _HINT.format(place, part_name))
        return None

    def _find_parts(self, reached: dict[Path, object]) -> dict[Path, int]:
        """Return the paths that lead to the objects of parts, each with its object's `id`."""
        part_names = reach.part_names_by_id(self.game.parts)
        return {path: id(value) for path, value in reached.items() if id(value) in part_names}


def _last_name(dotted_name: str) -> str:
    return dotted_name.rpartition(".")[2]
