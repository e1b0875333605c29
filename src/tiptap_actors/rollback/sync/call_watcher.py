"""`sync_test` watches what a step calls, since some calls desync only on a second machine.

Python tells a profiler of each call that Python code makes, so nothing has to be patched. Only
calls from the game's own code count: a logger may read the clock.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from types import BuiltinFunctionType, FrameType, ModuleType
from typing import Any

from tiptap_actors.errors import printable, short_repr
from tiptap_actors.rollback.objects.adapters.registry import is_the_games_module
from tiptap_actors.rollback.parts.differences import DesyncError
from tiptap_actors.rollback.parts.part import PartList
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.step import events
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.sync.unsafe_calls import REASONS

_LAST_NAMES = frozenset(name.rpartition(".")[2] for name in REASONS)
_GENERATED = "<string>", "<attrs generated"


class UnsafeCallError(DesyncError):
    """No states differ yet, so the hints are the whole message."""

    def __str__(self) -> str:
        return "\n".join(self.hints)


class CallWatcher:
    def __init__(
        self, step: events.Step, parts: PartList, allow: Iterable[Callable[..., object] | property]
    ) -> None:
        self._step, self._parts, self._allowed = step, parts, _allowed_names(allow)
        self._tick = 0
        self._first_ticks: dict[tuple[str, int, str], int] = {}  # by file, line and function

    def watched(self, tick: int) -> events.Step:
        """The step, for running this tick."""
        self._tick = tick
        return self._run

    def check(self) -> None:
        """Raises with all the calls that it has seen, so that one run shows all there is to do."""
        if self._first_ticks:
            lines = [
                printable(f"tick {tick}: {file}:{line} calls {name}, which {REASONS[name]}")
                for (file, line, name), tick in self._first_ticks.items()
            ]
            lines.append("if a call is harmless, give its function in allow=")
            raise UnsafeCallError(min(self._first_ticks.values()), (), lines)

    def _run(self, inputs: Inputs) -> events.Events:
        earlier: Any = sys.getprofile()
        sys.setprofile(self._on_event)
        try:
            return events.run(self._step, inputs)  # which also runs a step that yields
        finally:
            if earlier is None or callable(earlier):
                sys.setprofile(earlier)
            else:  # cProfile, before Python 3.12
                earlier.enable()

    def _on_event(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            if function.__name__ in _LAST_NAMES:
                self._note(_names_of(function), frame)
        elif event == "call" and frame.f_code.co_name in _LAST_NAMES and frame.f_back:
            module = frame.f_globals.get("__name__")
            self._note([f"{module}.{frame.f_code.co_qualname}"], frame.f_back)

    def _note(self, names: Iterable[str], caller: FrameType) -> None:
        name = next(filter(REASONS.__contains__, names), None)
        if name and name not in self._allowed and self._is_the_games(caller):
            code = caller.f_code
            if code.co_name == "__init__" and code.co_filename.startswith(_GENERATED):
                caller = caller.f_back or caller  # a dataclass's has no file to look in
            place = caller.f_code.co_filename, caller.f_lineno, name
            self._first_ticks.setdefault(place, self._tick)

    def _is_the_games(self, frame: FrameType) -> bool:
        """An installed package is the game's only if the step or a saved class comes from it."""
        module = str(frame.f_globals.get("__name__"))
        if not is_the_games_module(module):
            return False
        if "-packages" not in str(frame.f_globals.get("__file__")):
            return True
        own = reach.function_of(self._step), *reach.classes_of(self._parts)
        return module.partition(".")[0] in map(reach.package_of, own)


def _names_of(function: Any) -> Iterator[str]:
    """Those that the table could have for it. A method in C has one for each class of its owner."""
    if isinstance(function, BuiltinFunctionType):
        owner = function.__self__
    else:
        owner = getattr(function, "__objclass__", None)
    if owner is None:
        yield f"{function.__module__}.{function.__qualname__}"
    elif isinstance(owner, ModuleType):
        yield f"{owner.__name__}.{function.__name__}"
    else:
        for cls in (owner if isinstance(owner, type) else type(owner)).__mro__:
            yield f"{cls.__module__}.{cls.__name__}.{function.__name__}"


def _allowed_names(allow: Any) -> set[str]:
    listed = list(allow) if isinstance(allow, Iterable) else [None]
    functions = [each.fget if isinstance(each, property) else each for each in listed]
    if not all(callable(each) and hasattr(each, "__qualname__") for each in functions):
        raise TypeError(
            f"allow is {short_repr(allow)}; it must be a list of functions, such as [math.sin]"
        )
    return {name for each in functions for name in _names_of(each)}
