"""This module tells the game's own code from that of Python and of libraries.

There are two tests. The loose one, `is_the_games`, goes by a module's name alone. It accepts all
but the standard library, this library and the few others that it has adapters for. The strict one,
`is_own_module`, also rules out whatever pip installed, unless the game's classes are there.

A constant may lie in any of the game's own modules, and a save may hold any class of theirs. Only
modules that are already loaded count, so nothing here imports anything.
"""

import inspect
import sys
from collections.abc import Container, Iterable, Iterator, Mapping
from types import FrameType, ModuleType

_KNOWN_LIBRARIES = sys.stdlib_module_names.union(
    ["arcade", "numpy", "pygame", "pyglet", "pytiled_parser", "tiptap_actors"]
)


def is_the_games(definition: object) -> bool:
    """Return whether a class or a function comes from outside Python and the known libraries."""
    return is_the_games_module(str(getattr(definition, "__module__", None) or "builtins"))


def is_the_games_module(module_name: str) -> bool:
    """Return whether a module is outside the known libraries, or is one of their example games."""
    return module_name.partition(".")[0] not in _KNOWN_LIBRARIES or ".examples." in module_name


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
    is_installed = "-packages" in str(variables.get("__file__"))  # site-packages or dist-packages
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
    return list(dict.fromkeys(modules))  # one module may be loaded under two names


def _is_test(module_name: str) -> bool:
    return module_name.rpartition(".")[2].startswith("test_")


def calling_module() -> ModuleType | None:
    """Return the module whose code has called into the library."""
    stack_frame = next(_game_stack_frames(), None)
    return _module_running_in(stack_frame) if stack_frame else None


def local_variables(packages: Container[str]) -> dict[str, object]:
    """Return the local variables of the game's running functions.

    Where two functions use one name, the innermost has it.
    """
    variables: dict[str, object] = {}
    for stack_frame in _game_stack_frames():
        is_function = stack_frame.f_code.co_flags & inspect.CO_OPTIMIZED  # not a module or a class
        if is_function and is_own_module(_module_running_in(stack_frame), packages):
            variables = _variables_of(stack_frame) | variables
    return variables


def _game_stack_frames() -> Iterator[FrameType]:
    """Yield the stack frames that are not those of a known library, the innermost first."""
    stack_frame: FrameType | None = sys._getframe()
    while stack_frame is not None:
        if is_the_games_module(str(stack_frame.f_globals.get("__name__"))):
            yield stack_frame
        stack_frame = stack_frame.f_back


def _module_running_in(stack_frame: FrameType) -> ModuleType | None:
    return sys.modules.get(str(stack_frame.f_globals.get("__name__")))


def _variables_of(stack_frame: FrameType) -> dict[str, object]:
    """Return a copy of a running function's local variables."""
    f_locals = stack_frame.f_locals
    variables = dict(f_locals)
    # Before Python 3.13, `f_locals` is a copy that stays on the stack frame, where it would keep
    # alive whatever the function goes on to drop. It is left alone while a debugger is using it.
    if type(f_locals) is dict and stack_frame.f_trace is None:
        f_locals.clear()
    return variables
