"""`sync_test` finds what a game forgets to save, on one machine and without a network.

The inputs are taken a stretch at a time. A stretch first runs straight through, as for a player
with no lag, and then again with every rollback that lag could cause. The straight run has to come
first: wrong inputs can put off a timer for ever, and all the runs after them would agree.

If the game gives its drawing, that runs on each state between the two. So what it changes is never
blamed on the step, and a step that reads what drawing has left behind goes another way afterwards.
"""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from operator import length_hint
from typing import Any, SupportsIndex

from tiptap_actors._arguments import integer
from tiptap_actors._compiled import COMPILED
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.search import Path
from tiptap_actors.rollback.parts.differences import DesyncError, Difference
from tiptap_actors.rollback.state import reach
from tiptap_actors.rollback.state.comparing import diff
from tiptap_actors.rollback.state.state import State, live_snapshot, parts_of
from tiptap_actors.rollback.step import events
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.step.input_queues import checked
from tiptap_actors.rollback.sync import unsaved_globals
from tiptap_actors.rollback.sync.baseline import StraightRun
from tiptap_actors.rollback.sync.call_watcher import CallWatcher
from tiptap_actors.rollback.sync.enum_watcher import EnumWatcher
from tiptap_actors.rollback.sync.image_watcher import ImageWatcher, Sighting
from tiptap_actors.rollback.sync.scenery_watcher import CHANGED, SceneryWatcher
from tiptap_actors.rollback.sync.unsaved_globals import UnsavedGlobals

MAX_DEPTH = 1024
STRETCH_TICKS, STRETCH_BYTES = 3600, 256 << 20
_NAMES_SHOWN = 10
_UNCOMPILED = (
    "tiptap-actors is running uncompiled. Its results are the same, but this test and the game's "
    "rollbacks take many times as long. docs/installing.md says how to get the compiled build"
)
_REPLACED = (
    "the step replaced {}, so the part {!r} is an object that the game no longer uses; "
    "change it in place, or give the State the object that holds it"
)
_ENUM_CHANGED = (
    "the step changed {}, but an enum member is saved by its name alone; "
    "keep what changes in the game's own objects"
)
_GLOBAL_CHANGED = (
    "{0} is a global or a class attribute, which no rollback puts back; keep it in the game's own "
    "objects, or if it does no harm, give allow=[{0!r}]"
)
_PAINTED = (
    "by this tick the step had painted on {0}, but pixels do not roll back. Keep the marks in the "
    "game as data and draw them outside the step, or paint on a copy and put that in the image's "
    "place. If it does no harm, give allow=[{0!r}]"
)
_DRAWN = (
    'draw changed the state, from "here" to "there", and only the step may do that. Move the '
    "change into the step, or keep what it changes out of the state, as Objects(game, skip=) does"
)


def sync_test(
    state: State,
    step: events.Step,
    inputs: Iterable[Iterable[SupportsIndex]],
    depth: SupportsIndex = 8,
    *,
    allow: Iterable[Callable[..., object] | property | str] = (),
    draw: Callable[[], object] | None = None,
) -> None:
    """Run the inputs, then from each tick run `depth` wrong steps, roll back, and run it again.

    A step must not read the real controls or the clock, play a sound, or call a function that
    rounds differently on other machines. Nor may it paint on a surface or a mask, or leave another
    number, bool or text in a global or a class attribute when it runs again. `allow` lists the
    functions to let pass, and the names of such variables and images. `draw()` is called on each
    state, and must not change it.

    Raises DesyncError at the first state that differs, the first step whose events do, or the
    first that replaces a part. "Here" is the straight run and "there" the one after a rollback.
    If there is none, the state is left at the end of the inputs. A row with commands is an
    `Inputs`.

    The wrong steps repeat the previous tick's inputs without commands, as a timeline would guess.
    Long inputs are taken a stretch at a time: 3,600 ticks, or as many states as fit in 256 MiB, and
    at least `depth`. An unsaved timer longer than that can go unnoticed. For its hints it follows
    the step's object, closure and globals through up to 200,000 values.

    `allow` also takes methods such as `pygame.mixer.Sound.play`, and properties. A name may be any
    whole part of the one in the error: "scores" allows `scores[0]` and `Game.scores`. Calls are
    watched with `sys.setprofile`, so a profiler that is running misses the steps of the straight
    run.

    On the uncompiled build it gives a RuntimeWarning, because pip hides that nothing was compiled.
    """
    depth = integer(depth, "depth")
    if not 1 <= depth <= MAX_DEPTH:
        raise ValueError(f"depth is {short_repr(depth)}; it must be 1 to {MAX_DEPTH}")
    fitting = min(STRETCH_TICKS, STRETCH_BYTES // len(live_snapshot(state)))
    length = max(depth, min(fitting, length_hint(inputs) or fitting))
    if draw is not None and not callable(draw):
        raise TypeError(f"draw must be callable, not {type(draw).__name__}")
    functions, names = _split_allowed(allow)
    calls = CallWatcher(step, parts_of(state), functions)
    stretch = _Stretch(state, step, length, calls, names)
    if not COMPILED:
        warnings.warn(_UNCOMPILED, RuntimeWarning, stacklevel=2)
    rows = _checked_rows(inputs)
    for first in rows:
        try:
            stretch.run_straight(chain([first], islice(rows, length - 1)))
        except Exception:
            calls.check()  # the likely cause, as when pygame has no window to read keys from
            raise
        calls.check()
        if draw is not None:
            stretch.draw_each_state(draw)
        stretch.run_with_rollbacks(depth)


def _split_allowed(allow: Any) -> tuple[list[Any], list[str]]:
    """Return the functions in `allow`, and the names."""
    if isinstance(allow, str) or not isinstance(allow, Iterable):
        wanted = "a list of functions and names, such as [math.sin, 'frames']"
        raise TypeError(f"allow is {short_repr(allow)}; it must be {wanted}")
    listed = list(allow)
    names = [each for each in listed if isinstance(each, str)]
    return [each for each in listed if not isinstance(each, str)], names


def _checked_rows(inputs: Iterable[Iterable[SupportsIndex]]) -> Iterator[Inputs]:
    for tick, row in enumerate(inputs):
        if not isinstance(row, Iterable):
            raise TypeError(
                f"inputs[{tick}] is {short_repr(row)}; it must be a tuple, one input a player"
            )
        values = [checked(value, f"an input of tick {tick}") for value in row]
        yield Inputs(values, getattr(row, "commands", ()))


class _Stretch:
    """The steps from `start` to `end`, as they went in the straight run."""

    def __init__(
        self, state: State, step: events.Step, length: int, calls: CallWatcher, allowed: list[str]
    ) -> None:
        self.allowed_names = allowed
        self.state, self.parts, self.step = state, parts_of(state), step
        self.straight, self.calls = StraightRun(state, length + 1), calls
        self.ring, self.reach = self.straight.ring, reach.Reach(step)
        self.start = self.end = 0
        self.rows: dict[int, Inputs] = {}
        self.events: dict[int, events.Events] = {}
        self.unsaved: dict[str, None] = {}
        self.enums, self.scenery = EnumWatcher(), SceneryWatcher(self.parts)

    def run_straight(self, rows: Iterable[Inputs]) -> None:
        """Go on from the end of the last stretch."""
        self.start = self.end
        self.rows = {tick: row for tick, row in self.rows.items() if tick == self.start - 1}
        self.straight.save(self.end)
        self.events, values = {}, self.reach.values()
        self.first_picture, self.homes = reach.picture_of(values), self._homes(values)
        self.enums.watch([*values.values(), *reach.classes_of(self.parts)])
        images = ImageWatcher(self._lasting_objects(values))
        images.follow(self._saved_values())
        for row in rows:
            self.rows[self.end] = row
            with self.straight.stepped(self.calls.watched(self.end), row) as emitted:
                self.events[self.end] = emitted
                self.end += 1
                self.straight.save(self.end)
            if self.reach.ids_at(self.homes) != self.homes:
                self._check_none_replaced()
            self._check_enums()
            if found := self.scenery.differences():
                raise self._failure(self.end, found, CHANGED.format(found[0].part))
            self._check_unpainted(images.follow(self._saved_values()))
        self._check_unpainted(images.painted())

    def draw_each_state(self, draw: Callable[[], object]) -> None:
        self._note_unsaved()
        for tick in range(self.start, self.end + 1):
            self.ring.load(tick)
            if not self.straight.matches(tick):  # then drawing is not to blame
                raise self._state_failure(tick)
            draw()
            if not self.straight.matches(tick):
                changes = diff(self.ring.snapshot(tick), live_snapshot(self.state))
                raise DesyncError(tick, changes, [_DRAWN])
        # What drawing has changed outside the state is not the step's doing.
        self.scenery.differences()
        self.ring.load(self.start)
        self.first_picture = self.reach.picture()
        self.ring.load(self.end)

    def run_with_rollbacks(self, depth: int) -> None:
        variables = UnsavedGlobals(self.step, self.parts, self.reach.values().values())
        straight_values = variables.values()
        self._note_unsaved()
        try:
            for first in range(self.start, self.end):
                self._run_again(range(first, min(first + depth, self.end)))
        except Exception as error:
            if not isinstance(error, DesyncError):
                error.add_note("\n".join(["raised only after a rollback", *self._unsaved_hint()]))
            raise
        found = unsaved_globals.differences(straight_values, variables.values())
        if found := [each for each in found if not self._is_allowed(each.part)]:
            raise DesyncError(self.end, found, [_GLOBAL_CHANGED.format(found[0].part)])

    def _is_allowed(self, name: str) -> bool:
        patterns = (rf"(^|\.){re.escape(each)}($|[.\[])" for each in self.allowed_names)
        return any(re.search(pattern, name) for pattern in patterns)

    def _saved_values(self) -> Iterable[tuple[object, object]]:
        return zip(self.parts.parts, self.ring.values(self.end), strict=True)

    def _lasting_objects(self, reached: dict[Path, object]) -> Iterator[Sighting]:
        """Yield what the step can reach besides the state: scenery, globals and its own object."""
        yield from self.scenery.contents()
        variables = UnsavedGlobals(self.step, self.parts, reached.values())
        for path, value in variables.values().items():
            yield value, partial(reach.named, path)
        unsaved: set[Path] = {()}
        for path, value in reached.items():
            if path[:-1] in unsaved and variables.is_unsaved(value):
                unsaved.add(path)
                yield value, partial(reach.named, path)

    def _check_unpainted(self, painted: list[str]) -> None:
        if names := [name for name in painted if not self._is_allowed(name)]:
            differences = [Difference(name, "", None, "unchanged", "changed") for name in names]
            raise DesyncError(self.end, differences, [_PAINTED.format(names[0])])

    def _run_again(self, ticks: range) -> None:
        # A timeline guesses that no input changes, and that there are no commands.
        before, real = self.rows.get(ticks.start - 1), [self.rows[tick] for tick in ticks]
        guess = Inputs([0] * len(real[0]) if before is None else before)
        if any(row.commands or (before is not None and row != guess) for row in real):
            self.ring.load(ticks.start)
            for _ in ticks:
                events.run_alone(self.parts, self.step, guess)
        self.ring.load(ticks.start)
        if not self.straight.matches(ticks.start):  # a part's restore() may forget something
            raise self._state_failure(ticks.start)
        for tick in ticks:
            with self.straight.stepped(self.step, self.rows[tick]) as again:
                is_same = self.straight.matches(tick + 1)
            if not is_same:
                raise self._state_failure(tick + 1)
            self._compare_events(tick, again)

    def _state_failure(self, tick: int) -> DesyncError:
        return self._failure(tick, diff(self.ring.snapshot(tick), live_snapshot(self.state)))

    def _compare_events(self, tick: int, again: events.Events) -> None:
        first = self.events[tick]
        if not events.same(first, again):
            difference = Difference("events", "", None, first, again)
            raise self._failure(tick, [difference], events.why_never_equal(first, again))

    def _homes(self, values: dict[Path, object]) -> dict[Path, int]:
        """Where the game keeps the objects that the state's parts hold, with their ids."""
        held = reach.held_by(self.parts)
        return {path: id(each) for path, each in values.items() if id(each) in held}

    def _check_none_replaced(self) -> None:
        """A second name for a part may come and go, and a rollback may bring the old one back."""
        self.ring.load(self.end - 1)
        names, still_held = (
            reach.held_by(self.parts),
            set(self._homes(self.reach.values()).values()),
        )
        for path, now in self.reach.ids_at(self.homes).items():
            held, home = self.homes[path], reach.named(path)
            if now != held and (name := names.get(held)):
                is_namesake = home.rpartition(".")[2] == name.rpartition(".")[2]
                if is_namesake or held not in still_held:
                    difference = Difference(name, "", None, "in use", "replaced")
                    raise self._failure(self.end, [difference], _REPLACED.format(home, name))
        self.ring.load(self.end)
        self.homes = self._homes(self.reach.values())

    def _check_enums(self) -> None:
        if names := self.enums.changed():
            differences = [Difference(name, "", None, "unchanged", "changed") for name in names]
            raise self._failure(self.end, differences, _ENUM_CHANGED.format(names[0]))
        self.enums.watch(reach.classes_of(self.parts))

    def _note_unsaved(self) -> None:
        """What the step changed and the state lacks is what a rollback does not put back."""
        self.ring.load(self.start)
        self.unsaved |= dict.fromkeys(reach.changes(self.first_picture, self.reach.picture()))

    def _unsaved_hint(self) -> list[str]:
        names = list(self.unsaved)
        listed = ", ".join(names[:_NAMES_SHOWN])
        if len(names) > _NAMES_SHOWN:
            listed += f" and {len(names) - _NAMES_SHOWN} more"
        return [f"the step changed what the state lacks: {listed}"] if names else []

    def _failure(self, tick: int, differences: list[Difference], cause: str = "") -> DesyncError:
        failed = self.state.save()
        self._note_unsaved()
        self.state.load(failed)
        return DesyncError(tick, differences, ([cause] if cause else []) + self._unsaved_hint())
