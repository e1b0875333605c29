"""This module tells the game's own modules from those of Python and of installed libraries.

A constant may lie in any of the game's own modules, and a save may hold any class of theirs. Only
modules that are already loaded count, so nothing here imports anything.
"""

import sys
from collections.abc import Container, Iterable, Iterator, Mapping
from types import FrameType, ModuleType

from tiptap_actors.rollback.objects.adapters.registry import is_the_games_module


def packages_of(classes: Iterable[type]) -> set[str]:
    """Return the names of the top-level packages that define these classes."""
    return {cls.__module__.partition(".")[0] for cls in classes}


def is_own_module(module: object, packages: Container[str]) -> bool:
    """Return whether a module is the game's own.

    A module that pip installed is a library's, unless it is in one of `packages`, which are those
    of the game's classes. So a game may itself be installed.
    """
    return is_own_namespace(getattr(module, "__dict__", {}), packages)


def is_own_namespace(variables: Mapping[str, object], packages: Container[str]) -> bool:
    """Return whether these are the globals of one of the game's own modules."""
    name = str(variables.get("__name__"))
    if not is_the_games_module(name):
        return False
    is_installed = "-packages" in str(variables.get("__file__"))
    return not is_installed or name.partition(".")[0] in packages


def own_modules(packages: Container[str]) -> list[ModuleType]:
    """Return the game's loaded modules, each after those that it imports.

    Python moves a module to the end of `sys.modules` once it has loaded. The script that was run
    never finishes loading, so it is put last here. The game's tests are no part of the game.
    """
    loaded = sys.modules.copy()
    # Most modules belong to a few large libraries, which are ruled out a whole package at a time.
    libraries = {
        name
        for name, module in loaded.items()
        if "." not in name and not is_own_module(module, packages) and name not in packages
    }
    modules = [
        module
        for name, module in loaded.items()
        if name.partition(".")[0] not in libraries
        and type(module) is ModuleType
        and is_own_module(module, packages)
        and not _is_test(name)
    ]
    modules.sort(key=lambda module: vars(module).get("__name__") == "__main__")
    return list(dict.fromkeys(modules))


def _is_test(module_name: str) -> bool:
    return module_name.rpartition(".")[2].startswith("test_")


def calling_frames() -> Iterator[FrameType]:
    """Yield the running functions and modules that are not the library's, the innermost first."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if is_the_games_module(str(frame.f_globals.get("__name__"))):
            yield frame
        frame = frame.f_back


def calling_module() -> ModuleType | None:
    """Return the module whose code has called into the library."""
    frame = next(calling_frames(), None)
    return sys.modules.get(str(frame.f_globals.get("__name__"))) if frame else None


def local_variables(packages: Container[str]) -> dict[str, object]:
    """Return the local variables of the game's running functions.

    Where two functions use one name, the innermost has it.
    """
    variables: dict[str, object] = {}
    for frame in calling_frames():
        module = sys.modules.get(str(frame.f_globals.get("__name__")))
        if frame.f_code.co_flags & _IS_FUNCTION and is_own_module(module, packages):
            variables = _variables_of(frame) | variables
    return variables


_IS_FUNCTION = 0x1  # `inspect.CO_OPTIMIZED`


def _variables_of(frame: FrameType) -> dict[str, object]:
    view = frame.f_locals
    variables = dict(view)
    # Before Python 3.13, the view is a copy that stays on the frame, where it would keep alive
    # whatever the function goes on to drop. It is left alone while a debugger is using it.
    if type(view) is dict and frame.f_trace is None:
        view.clear()
    return variables
