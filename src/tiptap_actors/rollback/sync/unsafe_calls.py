"""Some calls desync only on a second machine, so `sync_test` looks for the calls themselves.

A step must not read the controls or a clock, play a sound, or use a float function that rounds
differently elsewhere. `_TABLE` lists those functions, each with the reason and the remedy. A
function is listed by name, under the module or class that defines it, so that no library has to be
imported.

Python tells a profiler of each call that Python code makes. `UnsafeCallFinder` acts as the profiler
while a step runs, so nothing has to be patched. Only calls from the game's own code count, since a
logger, for example, may read the clock.
"""

import sys
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, FrameType, ModuleType
from typing import Any, NamedTuple

from tiptap_actors.errors import escape_controls, short_repr
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games_module
from tiptap_actors.rollback.parts.differences import DesyncError
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.state.part_list import PartList
from tiptap_actors.rollback.step import events
from tiptap_actors.rollback.step.commands import Inputs

# Each reason is the end of the sentence "the step calls this function, which ...".
_INPUT = "reads this machine's controls; pass them to the step in its inputs, as with Controls"
_CLOCK = "goes by this machine's clock; count ticks in the game instead"
_SOUND = "a rollback would repeat; return an event from the step, and play the sound outside it"


def _use_portable(replacement: str) -> str:
    return f"rounds differently on other machines; use portable.{replacement} from tiptap_actors"


_VECTOR = "pygame.math.Vector2"

# Each row has a reason, a module or a class, and the names of functions in that. The module must be
# the one that defines the function, which may not be the one that a game imports. For example,
# `os.urandom` is `posix.urandom`, or `nt.urandom` on Windows. `_full_names_of(function)` yields the
# names that would match. A test imports every name here, so give such a module as `os.name`.
_TABLE = [
    (_INPUT, "pygame.key", "get_pressed get_just_pressed get_just_released get_mods get_focused"),
    (_INPUT, "pygame.mouse", "get_pos get_rel get_pressed get_just_pressed get_just_released"),
    (_INPUT, "pygame.event", "get poll peek wait"),
    (_INPUT, "pygame.joystick.Joystick", "get_axis get_ball get_button get_hat"),
    (_INPUT, "pyglet.window.key.KeyStateHandler", "__getitem__"),
    (_INPUT, "pyglet.window.mouse.MouseStateHandler", "__getitem__ __getattr__"),
    (_CLOCK, "time", "time monotonic perf_counter process_time thread_time"),
    (_CLOCK, "time", "time_ns monotonic_ns perf_counter_ns process_time_ns thread_time_ns"),
    (_CLOCK, "datetime.datetime", "now utcnow"),
    (_CLOCK, "datetime.date", "today"),
    (_CLOCK, "pygame.time", "get_ticks set_timer"),
    (_CLOCK, "pygame.time.Clock", "tick tick_busy_loop get_time get_rawtime get_fps"),
    (_CLOCK, "arcade.application.Window", "time fixed_time delta_time"),
    (_CLOCK, "arcade.clock.Clock", "time t delta_time dt ticks tick_count"),
    (_CLOCK, "arcade.clock.Clock", "time_since ticks_since"),
    (_CLOCK, "arcade.window_commands", "schedule schedule_once"),
    (_CLOCK, "pyglet.clock", "schedule schedule_once schedule_interval"),
    (_SOUND, "pygame.mixer.Sound", "play"),
    (_SOUND, "pygame.mixer.Channel", "play queue"),
    (_SOUND, "pygame.mixer_music", "play"),
    (_SOUND, "arcade.sound", "play_sound"),
    (_SOUND, "arcade.sound.Sound", "play"),
    (_SOUND, "pyglet.media.codecs.base.Source", "play"),
    (_SOUND, "pyglet.media.player.Player", "play"),
    (_use_portable("sin"), "math", "sin"),
    (_use_portable("cos"), "math", "cos"),
    (_use_portable("tan"), "math", "tan"),
    (_use_portable("asin"), "math", "asin"),
    (_use_portable("acos"), "math", "acos"),
    (_use_portable("atan"), "math", "atan"),
    (_use_portable("atan2"), "math", "atan2"),
    (_use_portable("exp"), "math", "exp"),
    (_use_portable("log"), "math", "log"),
    (_use_portable("pow"), "math", "pow"),
    (_use_portable("gauss"), "random.Random", "gauss"),
    (_use_portable("length"), _VECTOR, "length magnitude"),
    (_use_portable("distance"), _VECTOR, "distance_to"),
    (_use_portable("normalize"), _VECTOR, "normalize normalize_ip"),
    (_use_portable("rotate"), _VECTOR, "rotate rotate_ip rotate_rad rotate_rad_ip rotate_ip_rad"),
    (_use_portable("angle_to"), _VECTOR, "angle_to"),
    (_use_portable("lerp"), _VECTOR, "lerp"),
    (_use_portable("move_towards"), _VECTOR, "move_towards move_towards_ip"),
    (_use_portable("scale_to_length"), _VECTOR, "scale_to_length"),
    (_use_portable("clamp_magnitude"), _VECTOR, "clamp_magnitude clamp_magnitude_ip"),
    (_use_portable("reflect"), _VECTOR, "reflect reflect_ip"),
    (_use_portable("dot"), _VECTOR, "dot"),
    (_use_portable("as_polar"), _VECTOR, "as_polar"),
    (_use_portable("from_polar"), _VECTOR, "from_polar"),
]

REASONS = {f"{owner}.{name}": reason for reason, owner, names in _TABLE for name in names.split()}
"""Why a step must not call each function, by the function's full name."""

# The profiler is told of every call, and the bare name rules out nearly all of them quickly.
_BARE_NAMES = frozenset(full_name.rpartition(".")[2] for full_name in REASONS)
# A method that dataclasses or attrs has generated has a file name that begins with one of these.
_GENERATED_FILES = "<string>", "<attrs generated"


class UnsafeCallError(DesyncError):
    """A step called an unsafe function. No states differ, so the hints are the whole message."""

    def __str__(self) -> str:
        return "\n".join(self.hints)


class _CallSite(NamedTuple):
    """A line of the game's code, and the full name of an unsafe function that it calls."""

    file: str
    line: int
    function: str


class UnsafeCallFinder:
    """Runs a game's step under a profiler, and collects the unsafe calls that it makes.

    Unlike a `Watcher`, it does not stop at the first fault, so one run shows all there is to do.
    """

    def __init__(
        self, step: events.Step, parts: PartList, allowed: list[Callable[..., object] | property]
    ) -> None:
        self._step = step
        self._parts = parts
        self._allowed_names = _full_names_of_allowed(allowed)
        self._tick = 0
        self._first_ticks: dict[_CallSite, int] = {}  # when each call was first seen

    def profiled_step(self, tick: int) -> events.Step:
        """Return a step that runs the game's own, and notes its unsafe calls under this tick."""
        self._tick = tick
        return self._run_with_profiler

    def raise_if_found(self) -> None:
        """Raise an UnsafeCallError that lists every unsafe call so far, if there has been any."""
        if not self._first_ticks:
            return
        lines = [
            escape_controls(
                f"tick {tick}: {file}:{line} calls {function}, which {REASONS[function]}"
            )
            for (file, line, function), tick in self._first_ticks.items()
        ]
        lines.append("if a call is harmless, give its function in allow=")
        raise UnsafeCallError(min(self._first_ticks.values()), (), lines)

    def _run_with_profiler(self, inputs: Inputs) -> events.Events:
        """Run the step with `_on_profiler_event` in the place of any profiler that is running."""
        earlier_profiler: Any = sys.getprofile()
        sys.setprofile(self._on_profiler_event)
        try:
            # A step that yields runs only as its events are read, so they must be read here.
            return events.run_step(self._step, inputs)
        finally:
            if earlier_profiler is None or callable(earlier_profiler):
                sys.setprofile(earlier_profiler)
            else:  # it is cProfile, before Python 3.12
                earlier_profiler.enable()

    def _on_profiler_event(self, stack_frame: FrameType, event: str, c_function: Any) -> None:
        """Pass on each call that may be unsafe, judging by the function's bare name.

        For a function in C, `stack_frame` is the caller's. For one in Python it is the callee's.
        """
        if event == "c_call":
            if c_function.__name__ in _BARE_NAMES:
                self._note_if_unsafe(list(_full_names_of(c_function)), stack_frame)
        elif event == "call" and stack_frame.f_code.co_name in _BARE_NAMES:
            caller = stack_frame.f_back
            if caller is not None:
                module = stack_frame.f_globals.get("__name__")
                self._note_if_unsafe([f"{module}.{stack_frame.f_code.co_qualname}"], caller)

    def _note_if_unsafe(self, full_names: list[str], caller: FrameType) -> None:
        """Note a call if the table has one of the function's names, and the game's code made it."""
        function = next((name for name in full_names if name in REASONS), None)
        if function is None or function in self._allowed_names or not self._is_games_code(caller):
            return

        # A dataclass calls a default factory from an `__init__` that has no file to look in. The
        # line that made the instance is named instead.
        code = caller.f_code
        if code.co_name == "__init__" and code.co_filename.startswith(_GENERATED_FILES):
            caller = caller.f_back or caller

        site = _CallSite(caller.f_code.co_filename, caller.f_lineno, function)
        self._first_ticks.setdefault(site, self._tick)

    def _is_games_code(self, stack_frame: FrameType) -> bool:
        """Return whether a stack frame runs the game's own code, and not a library's.

        An installed package is the game's only if the step or a saved class comes from it.
        """
        module = str(stack_frame.f_globals.get("__name__"))
        if not is_the_games_module(module):
            return False

        file = str(stack_frame.f_globals.get("__file__"))
        is_installed = "-packages" in file  # site-packages or dist-packages
        if not is_installed:
            return True
        own_code = [reach.underlying_function(self._step), *reach.saved_classes(self._parts)]
        package = module.partition(".")[0]
        return package in map(reach.package_of, own_code)


def _full_names_of(function: Any) -> Iterator[str]:
    """Yield each name under which the table could list a function.

    A method in C does not say which class defines it, so it gets a name for each base of its owner.
    """
    if isinstance(function, BuiltinFunctionType):
        owner = function.__self__  # a module, a class or an instance
    else:
        owner = getattr(function, "__objclass__", None)  # only an unbound method in C has one

    if owner is None:
        yield f"{function.__module__}.{function.__qualname__}"
    elif isinstance(owner, ModuleType):
        yield f"{owner.__name__}.{function.__name__}"
    else:
        owner_class = owner if isinstance(owner, type) else type(owner)
        for cls in owner_class.__mro__:
            yield f"{cls.__module__}.{cls.__name__}.{function.__name__}"


def _full_names_of_allowed(allowed: list[Any]) -> set[str]:
    """Return all names of the functions and properties in `allow`. Raises TypeError for others."""
    full_names: set[str] = set()
    for entry in allowed:
        function = entry.fget if isinstance(entry, property) else entry
        if not callable(function) or not hasattr(function, "__qualname__"):
            raise TypeError(
                f"allow is {short_repr(allowed)}; "
                "it must be a list of functions, such as [math.sin]"
            )
        full_names.update(_full_names_of(function))
    return full_names
