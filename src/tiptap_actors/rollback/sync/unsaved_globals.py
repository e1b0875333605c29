"""`sync_test` looks here at the game's globals and class attributes, which no rollback puts back.

A step that adds to a global score and never reads it leaves every state right, so no checksum shows
the fault. The score itself shows it, because each tick that runs again adds to it again.

The search begins at the game's code that the step can reach. It follows the globals that each
function mentions, the attributes of each class, and what lies in those. It leaves out what the
state holds or skips, and the code of libraries.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from types import FunctionType, MethodType, ModuleType, SimpleNamespace

import numpy as np

from tiptap_actors.rollback.objects.adapters.fingerprints import code_within
from tiptap_actors.rollback.objects.adapters.own_modules import is_own_namespace
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.objects.search import Labelled, Path, members_of, reachable
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.parts.part import PartList
from tiptap_actors.rollback.state import reach

_SIMPLE = int, float, str, np.number, np.bool_, type(None)
_CODE = FunctionType, type


class UnsavedGlobals:
    """Make one for the game as it is now. `reached` is what its step can reach."""

    def __init__(self, step: object, parts: PartList, reached: Iterable[object]) -> None:
        saved_classes = reach.classes_of(parts)
        self._own_packages = set(map(reach.package_of, [reach.function_of(step), *saved_classes]))
        code = [reach.function_of(step), *saved_classes, *reached]
        self._starts = list({id(each): each for each in code if isinstance(each, _CODE)}.values())
        self._part_ids = set(reach.held_by(parts))
        self._objects_parts = [part for part in parts.parts if isinstance(part, ObjectsPart)]
        catalogs = (
            root.info.catalog for part in self._objects_parts for root in part.distinct_roots
        )
        self._skipped_types = tuple(cls for catalog in catalogs for cls in catalog.skipped_types)
        self._saved: dict[int, object] = {}

    def values(self) -> dict[Path, object]:
        """Return each value by its path. In a path, a label such as `:score` is a variable."""
        nodes = (node for part in self._objects_parts for node in part.current().nodes)
        self._saved = {id(node.live): node.live for node in nodes}
        starts = ((f"#{number}", code) for number, code in enumerate(self._starts))
        found = reachable(starts, lambda _, holder: self._members(holder))
        return dict(islice(found, reach.MAX_VALUES))

    def is_unsaved(self, holder: object) -> bool:
        """Whether the state neither holds nor skips an object that `values` has met."""
        if id(holder) in self._saved or id(holder) in self._part_ids:
            return False
        cls = type(holder)
        return not issubclass(cls, self._skipped_types) and not hasattr(cls, "__rollback_skip__")

    def _members(self, holder: object) -> Iterator[tuple[str, object]]:
        if isinstance(holder, FunctionType):
            yield from self._mentioned_by(holder)
        elif isinstance(holder, type):
            yield from self._class_attributes(holder)
        elif isinstance(holder, (MethodType, staticmethod, classmethod)):
            yield ".__func__", holder.__func__
        elif isinstance(holder, property):
            yield from ((".fget", holder.fget), (".fset", holder.fset))
        elif not isinstance(holder, ModuleType) and self.is_unsaved(holder):
            is_container = isinstance(holder, (dict, list, tuple))
            if (
                is_container
                or self._is_games_class(type(holder))
                or type(holder) is SimpleNamespace
            ):
                yield from members_of(holder)
                yield ".__class__", type(holder)

    def _mentioned_by(self, function: FunctionType) -> Iterator[tuple[str, object]]:
        """Yield the globals that it names, and the code in its closure, as a decorator has."""
        for name, value in reach.variables_of(function, with_globals=False):
            if isinstance(value, _CODE):
                yield name, value
        if self._is_games_module(function.__globals__):
            names = [name for code in code_within(function.__code__) for name in code.co_names]
            yield from self._variables(function.__globals__, list(dict.fromkeys(names)), [])

    def _variables(
        self, namespace: dict[str, object], names: list[str], modules: list[str]
    ) -> Labelled:
        """Yield a namespace's variables of these names, and those of the game's modules in it."""
        is_a_part = id(sys.modules.get(str(namespace.get("__name__")))) in self._part_ids
        for name in names:
            value = namespace.get(name)
            if isinstance(value, ModuleType):
                if name not in modules and self._is_games_module(vars(value)):
                    yield from self._variables(vars(value), names, [*modules, name])
            elif name in namespace and (isinstance(value, _CODE) or not is_a_part):
                yield ":" + ".".join([*modules, name]), value

    def _class_attributes(self, cls: type) -> Iterator[tuple[str, object]]:
        yield from ((f".__bases__[{at}]", base) for at, base in enumerate(cls.__bases__))
        if self._is_games_class(cls):
            for name, value in vars(cls).items():
                is_data = not name.startswith("__") and id(cls) not in self._part_ids
                if is_data or isinstance(value, FunctionType):
                    yield f":{cls.__name__}.{name}", value

    def _is_games_class(self, cls: type) -> bool:
        module = sys.modules.get(cls.__module__)
        return self._is_games_module(vars(module) if module else {"__name__": cls.__module__})

    def _is_games_module(self, namespace: dict[str, object]) -> bool:
        """An installed package is the game's only if the step or a saved class comes from it."""
        return is_own_namespace(namespace, self._own_packages)


def differences(before: dict[Path, object], after: dict[Path, object]) -> list[Difference]:
    """Return the numbers, bools and texts that differ between two results of `values`.

    One that only one side has does not count, since a log or a cache may grow and do no harm.
    """
    found: dict[str, Difference] = {}
    for path, old in before.items():
        new = after.get(path, old)
        if old is new or not (isinstance(old, _SIMPLE) and isinstance(new, _SIMPLE)):
            continue
        are_both_nan = old != old and new != new
        if old != new and not are_both_nan:
            name = reach.named(path)
            found.setdefault(name, Difference(name, "", None, old, new))
    return list(found.values())
