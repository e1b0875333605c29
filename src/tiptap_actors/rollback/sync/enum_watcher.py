"""An enum member is saved by its name alone, so a step must never change its attributes.

This watcher summarizes the members of each of the game's enums when it first meets that enum. After
each step, it compares them with those summaries.
"""

from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property
from itertools import islice

from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games
from tiptap_actors.rollback.objects.search import Labelled, Path, members_of, reachable
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.sync.summaries import Summaries, changed_names, summarize
from tiptap_actors.rollback.sync.watcher import Fault, GameUnderTest, Watcher, changed_fault

_HINT = (
    "the step changed {}, but an enum member is saved by its name alone; "
    "keep what changes in the game's own objects"
)


class EnumWatcher(Watcher):
    """Finds a step that changes the value or an attribute of an enum member."""

    def __init__(self, game: GameUnderTest) -> None:
        super().__init__(game)
        self._first_summaries: dict[type[Enum], Summaries] = {}

    def before_baseline(self, tick: int, reached: dict[Path, object]) -> None:
        self._watch_enums_among([*reached.values(), *reach.saved_classes(self.game.parts)])

    def check_step(self, tick: int) -> Fault | None:
        """Return a fault if any enum has changed. Then begin to watch those that are new."""
        names = []
        for cls, first_summaries in self._first_summaries.items():
            names += _changed_or_deleted_names(first_summaries, _summarize_enum(cls))
        self._watch_enums_among(reach.saved_classes(self.game.parts))
        return changed_fault(names, _HINT)

    def after_drawing(self) -> None:
        self._first_summaries = {cls: _summarize_enum(cls) for cls in self._first_summaries}

    def _watch_enums_among(self, candidates: Iterable[object]) -> None:
        """Begin to watch each of the game's enums that is among these, or has a member that is."""
        for candidate in candidates:
            cls = candidate if isinstance(candidate, type) else type(candidate)
            if issubclass(cls, Enum) and cls not in self._first_summaries and is_the_games(cls):
                self._first_summaries[cls] = _summarize_enum(cls)


def _changed_or_deleted_names(before: Summaries, after: Summaries) -> list[str]:
    """Return the name of each value that is new, has changed or has been deleted.

    `changed_names` leaves out what has been deleted, but finds it when the two are swapped.
    """
    names = changed_names(before, after) + changed_names(after, before)
    return list(dict.fromkeys(names))


def _summarize_enum(cls: type[Enum]) -> Summaries:
    """Return summaries of all that the members of an enum hold, at any depth."""
    paths_and_values = reachable(_member_attributes(cls), _contents_unless_enum)
    return summarize(dict(islice(paths_and_values, reach.MAX_VALUES)))


def _contents_unless_enum(_path: Path, holder: object) -> Labelled:
    """Return what an object contains, but stop the search at a reference to an enum member."""
    return () if isinstance(holder, Enum) else members_of(holder)


def _member_attributes(cls: type[Enum]) -> Iterator[tuple[str, object]]:
    """Yield each member's value and attributes, with labels such as `Weapon.SWORD.damage`.

    It leaves out `Enum`'s own attributes, such as `_name_`, and the results of a `cached_property`.
    """
    for member_name, member in cls.__members__.items():
        prefix = f"{cls.__name__}.{member_name}"
        yield f"{prefix}.value", member._value_
        for name, value in vars(member).items():
            is_enums_own = name.startswith("_") and name.endswith("_")
            is_cached = isinstance(vars(cls).get(name), cached_property)
            if not is_enums_own and not is_cached:
                yield f"{prefix}.{name}", value
