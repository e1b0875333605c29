"""No rollback puts back a global or a class attribute, so a step must not change one.

A step that adds to a global score and never reads it leaves every state right, so no checksum shows
the fault. The score itself shows it, because each tick that runs again adds to it again. So this
watcher reads the game's globals at the end of the baseline, and again when the rollbacks have
reached the same tick.

The search begins at the game's functions and classes that the step can reach. It follows the
globals that each function mentions, the attributes of each class, and what lies in those. It leaves
out what the state holds or skips, and the code of libraries. Its paths are like those of `reach`.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from types import FunctionType, MethodType, ModuleType, SimpleNamespace

import numpy as np

from tiptap_actors.rollback.objects.introspection.own_modules import is_own_namespace
from tiptap_actors.rollback.objects.search import Labelled, Path, members_of, reachable
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.sync.watcher import Fault, GameUnderTest, Watcher

_HINT = (
    "{0} is a global or a class attribute, which no rollback puts back; keep it in the game's own "
    "objects, or if it does no harm, give allow=[{0!r}]"
)
_COMPARED_TYPES = int, float, str, np.number, np.bool_, type(None)
_CODE_TYPES = FunctionType, type


class GlobalsWatcher(Watcher):
    """Finds a global whose number, bool or text is different once the steps have run again."""

    _search: "GlobalsSearch"
    _values_after_baseline: dict[Path, object]

    def before_rollbacks(self) -> None:
        """Read the globals as the baseline has left them."""
        reached = self.game.reach.values()
        self._search = GlobalsSearch(self.game, reached.values())
        self._values_after_baseline = self._search.values()

    def check_rollbacks(self) -> Fault | None:
        """Return a fault for the globals that the rollbacks changed, unless they are allowed.

        The game is at the same tick as in `before_rollbacks`, so each global should be as it was.
        """
        changes = _compare(self._values_after_baseline, self._search.values())
        changes = [change for change in changes if not self.game.is_allowed(change.part)]
        if not changes:
            return None
        return Fault(changes, _HINT.format(changes[0].part), lists_unsaved=False)


def _compare(before: dict[Path, object], after: dict[Path, object]) -> list[Difference]:
    """Return the numbers, bools and texts that differ between two results of a search.

    The `part` of each difference is the variable's name, such as `Game.score`. A value that only
    one side has does not count, since a log or a cache may grow and do no harm.
    """
    by_name: dict[str, Difference] = {}
    for path, old in before.items():
        new = after.get(path, old)
        if old is new or not isinstance(old, _COMPARED_TYPES):
            continue
        if not isinstance(new, _COMPARED_TYPES):
            continue
        are_both_nan = old != old and new != new
        if old != new and not are_both_nan:
            name = reach.format_path(path)
            by_name.setdefault(name, Difference(name, "", None, old, new))
    return list(by_name.values())


class GlobalsSearch:
    """A search of the game's globals and class attributes.

    `reached` is what the step can reach. The functions and classes among those, and the classes of
    the state's objects, are where every call of `values` begins.
    """

    def __init__(self, game: GameUnderTest, reached: Iterable[object]) -> None:
        own_code = [reach.underlying_function(game.step), *reach.saved_classes(game.parts)]
        self._game_packages = {reach.package_of(code) for code in own_code}

        candidates = [*own_code, *reached]
        code_by_id = {id(code): code for code in candidates if isinstance(code, _CODE_TYPES)}
        self._starting_code = list(code_by_id.values())

        self._part_ids = set(reach.part_names_by_id(game.parts))
        self._objects_part = game.parts.objects
        self._skipped_types: tuple[type, ...] = ()
        if self._objects_part is not None:
            for root in self._objects_part.distinct_roots:
                self._skipped_types += tuple(root.info.catalog.skipped_types)

        # The state's objects at the latest search, by `id`. Holding them keeps the ids valid.
        self._saved_objects: dict[int, object] = {}

    def values(self) -> dict[Path, object]:
        """Search the game as it is at this moment, and return each value by its path."""
        if self._objects_part is not None:
            nodes = self._objects_part.current().nodes
            self._saved_objects = {id(node.live): node.live for node in nodes}

        # The label `#3` only keeps the paths distinct. A name is shown from its last variable on.
        starts = [(f"#{number}", code) for number, code in enumerate(self._starting_code)]
        paths_and_values = reachable(starts, lambda _path, holder: self._contents(holder))
        return dict(islice(paths_and_values, reach.MAX_VALUES))

    def is_unsaved(self, live: object) -> bool:
        """Return whether the state neither holds nor skips an object. Call `values` first."""
        if id(live) in self._saved_objects or id(live) in self._part_ids:
            return False
        cls = type(live)
        skips_itself = getattr(cls, "__rollback_skip__", False)
        return not skips_itself and not issubclass(cls, self._skipped_types)

    def _contents(self, holder: object) -> Iterator[tuple[str, object]]:
        """Yield the label and the value of all that the search follows from an object."""
        if isinstance(holder, FunctionType):
            yield from self._used_by_function(holder)
        elif isinstance(holder, type):
            yield from self._class_attributes(holder)
        elif isinstance(holder, (MethodType, staticmethod, classmethod)):
            yield ".__func__", holder.__func__
        elif isinstance(holder, property):
            yield ".fget", holder.fget
            yield ".fset", holder.fset
        elif self._holds_unsaved_data(holder):
            yield from members_of(holder)
            yield ".__class__", type(holder)

    def _holds_unsaved_data(self, holder: object) -> bool:
        """Return whether an object is unsaved, and is a container or of a class of the game's."""
        if isinstance(holder, ModuleType) or not self.is_unsaved(holder):
            return False
        if isinstance(holder, (dict, list, tuple)) or type(holder) is SimpleNamespace:
            return True
        return self._is_games_class(type(holder))

    def _used_by_function(self, function: FunctionType) -> Iterator[tuple[str, object]]:
        """Yield the globals that a function mentions, and any code in its closure.

        A decorator's closure is where the function that it wraps is found.
        """
        for label, value in reach.closure_variables(function):
            if isinstance(value, _CODE_TYPES):
                yield label, value
        if self._is_games_module(function.__globals__):
            names = reach.names_mentioned_by(function)
            yield from self._variables(function.__globals__, names, via_modules=[])

    def _variables(
        self, namespace: dict[str, object], names: list[str], via_modules: list[str]
    ) -> Labelled:
        """Yield those of a module's variables that have one of these names.

        A function that says `settings.score` mentions both names. So where a variable is another of
        the game's modules, the same names are looked up in that. `via_modules` has the names that
        have led to this namespace, such as `["settings"]`.
        """
        module = sys.modules.get(str(namespace.get("__name__")))
        module_is_saved = id(module) in self._part_ids  # then only its code is of interest
        for name in names:
            if name not in namespace:
                continue
            value = namespace[name]
            if isinstance(value, ModuleType):
                if name not in via_modules and self._is_games_module(vars(value)):
                    yield from self._variables(vars(value), names, [*via_modules, name])
            elif isinstance(value, _CODE_TYPES) or not module_is_saved:
                yield ":" + ".".join([*via_modules, name]), value

    def _class_attributes(self, cls: type) -> Iterator[tuple[str, object]]:
        """Yield a class's bases and, if it is the game's, its methods and unsaved attributes."""
        for index, base in enumerate(cls.__bases__):
            yield f".__bases__[{index}]", base
        if not self._is_games_class(cls):
            return

        class_is_saved = id(cls) in self._part_ids
        for name, value in vars(cls).items():
            is_unsaved_attribute = not class_is_saved and not name.startswith("__")
            if is_unsaved_attribute or isinstance(value, FunctionType):
                yield f":{cls.__name__}.{name}", value

    def _is_games_class(self, cls: type) -> bool:
        module = sys.modules.get(cls.__module__)
        return self._is_games_module(vars(module) if module else {"__name__": cls.__module__})

    def _is_games_module(self, namespace: dict[str, object]) -> bool:
        """Return whether a module's globals are the game's own, and not a library's.

        An installed package is the game's only if the step or a saved class comes from it.
        """
        return is_own_namespace(namespace, self._game_packages)
