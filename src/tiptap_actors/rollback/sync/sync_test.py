"""This module has `sync_test`, and runs each stretch: the baseline, the drawing, the rollbacks."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from operator import length_hint
from typing import Any, SupportsIndex

from tiptap_actors._arguments import check_integer
from tiptap_actors._compiled import COMPILED
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.parts.differences import DesyncError, Difference
from tiptap_actors.rollback.state.reach import Reach
from tiptap_actors.rollback.state.state import State, live_snapshot, parts_of
from tiptap_actors.rollback.step import events, input_queues
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.rollback.sync.baseline import Baseline
from tiptap_actors.rollback.sync.enum_watcher import EnumWatcher
from tiptap_actors.rollback.sync.globals_watcher import GlobalsWatcher
from tiptap_actors.rollback.sync.image_watcher import ImageWatcher
from tiptap_actors.rollback.sync.part_watcher import PartWatcher
from tiptap_actors.rollback.sync.scenery_watcher import SceneryWatcher
from tiptap_actors.rollback.sync.summaries import Summaries, changed_names, summarize
from tiptap_actors.rollback.sync.unsafe_calls import UnsafeCallFinder
from tiptap_actors.rollback.sync.watcher import Fault, GameUnderTest, Watcher

MAX_DEPTH = 1024
# A stretch ends at whichever of these limits it reaches first.
STRETCH_TICKS = 3600
STRETCH_BYTES = 256 << 20

_NAMES_SHOWN = 10
_UNCOMPILED = (
    "tiptap-actors is running uncompiled. Its results are the same, but this test and the game's "
    "rollbacks take many times as long. docs/installing.md says how to get the compiled build"
)
_DRAW_HINT = (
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
    """Check that a game gives the same states with rollbacks as it does without them.

    It first runs the inputs straight through. Then, from each tick, it runs `depth` steps on wrong
    inputs, rolls back, and runs those steps again on the real inputs.

    A step must not read the real controls or the clock, play a sound, or call a function that
    rounds differently on other machines. Nor may it paint on a surface or a mask. Running it again
    must not change a number, bool or text in a global or a class attribute. `allow` lists the
    functions to let pass, and the names of such variables and images. `draw()` is called on each
    state, and must not change it.

    Raises DesyncError at the first state that differs, the first step whose events do, or the
    first that replaces a part. "Here" is the baseline, which runs without rollbacks, and "there" is
    the run after a rollback. If all is well, the state is left at the end of the inputs. To give a
    tick commands, make its row an `Inputs`.

    The wrong steps repeat the previous tick's inputs without commands, as a timeline would guess.
    Long inputs are taken a stretch at a time: 3,600 ticks, or as many states as fit in 256 MiB, and
    at least `depth`. An unsaved timer longer than that can go unnoticed. For its hints it follows
    the step's object, closure and globals through up to 200,000 values.

    `allow` also takes methods such as `pygame.mixer.Sound.play`, and properties. A name may be any
    whole part of the one in the error: "scores" allows `scores[0]` and `Game.scores`. Calls are
    watched with `sys.setprofile`, so a profiler that is running misses the steps of the baseline.

    On the uncompiled build it gives a RuntimeWarning, because pip hides that nothing was compiled.
    """
    depth = check_integer(depth, "depth")
    if not 1 <= depth <= MAX_DEPTH:
        raise ValueError(f"depth is {short_repr(depth)}; it must be 1 to {MAX_DEPTH}")
    stretch_length = _stretch_length(state, inputs, depth)
    if draw is not None and not callable(draw):
        raise TypeError(f"draw must be callable, not {type(draw).__name__}")
    allowed_functions, allowed_names = _split_allowed(allow)

    parts = parts_of(state)
    unsafe_calls = UnsafeCallFinder(step, parts, allowed_functions)
    baseline = Baseline(state, stretch_length + 1)
    game = GameUnderTest(step, parts, Reach(step), baseline, allowed_names)
    tester = _Tester(state, game, unsafe_calls)
    if not COMPILED:
        warnings.warn(_UNCOMPILED, RuntimeWarning, stacklevel=2)

    for rows in _split_into_stretches(_checked_rows(inputs), stretch_length):
        try:
            tester.run_baseline(rows)
        except Exception:
            # An unsafe call is the likely cause, as when pygame has no window to read keys from.
            unsafe_calls.raise_if_found()
            raise
        unsafe_calls.raise_if_found()
        if draw is not None:
            tester.draw_each_state(draw)
        tester.run_with_rollbacks(depth)


def _stretch_length(state: State, inputs: Iterable[object], depth: int) -> int:
    """Return how many ticks to test at a time. Memory for that many states is taken at once."""
    length = min(STRETCH_TICKS, STRETCH_BYTES // len(live_snapshot(state)))
    row_count = length_hint(inputs)  # 0 if it is not known
    if row_count:
        length = min(length, row_count)
    return max(length, depth)


def _split_allowed(allow: Any) -> tuple[list[Any], list[str]]:
    """Return the functions in `allow`, and then the names. Raises TypeError if it is no list."""
    if isinstance(allow, str) or not isinstance(allow, Iterable):
        wanted = "a list of functions and names, such as [math.sin, 'frames']"
        raise TypeError(f"allow is {short_repr(allow)}; it must be {wanted}")
    entries = list(allow)
    functions = [entry for entry in entries if not isinstance(entry, str)]
    names = [entry for entry in entries if isinstance(entry, str)]
    return functions, names


def _checked_rows(inputs: Iterable[Iterable[SupportsIndex]]) -> Iterator[Inputs]:
    """Yield each tick's row of inputs as `Inputs`, or raise TypeError or ValueError."""
    for tick, row in enumerate(inputs):
        if not isinstance(row, Iterable):
            raise TypeError(
                f"inputs[{tick}] is {short_repr(row)}; it must be a tuple, one input a player"
            )
        values = [input_queues.checked_input(value, f"an input of tick {tick}") for value in row]
        yield Inputs(values, getattr(row, "commands", ()))


def _split_into_stretches(rows: Iterator[Inputs], length: int) -> Iterator[Iterator[Inputs]]:
    """Yield the rows, up to `length` at a time. Use up each stretch before asking for the next.

    A row is read only when its step is due, so inputs may come from a bot that watches the game.
    """
    for first_row in rows:
        yield chain([first_row], islice(rows, length - 1))


def _make_watchers(game: GameUnderTest) -> list[Watcher]:
    """Return all the watchers. If a step has several faults, the earliest watcher's is raised."""
    scenery = SceneryWatcher(game)
    return [
        PartWatcher(game),
        EnumWatcher(game),
        scenery,
        ImageWatcher(game, scenery),
        GlobalsWatcher(game),
    ]


class _Tester:
    """Tests one stretch after another. The current one has the steps from `_start` up to `_end`."""

    def __init__(self, state: State, game: GameUnderTest, unsafe_calls: UnsafeCallFinder) -> None:
        self._state = state
        self._game = game
        self._baseline = game.baseline
        self._unsafe_calls = unsafe_calls
        self._watchers = _make_watchers(game)

        self._start = 0
        self._end = 0
        # The baseline's inputs and events, by tick.
        self._inputs: dict[int, Inputs] = {}
        self._events: dict[int, events.Events] = {}

        # All that the step can reach, saved or not, as it was at the start of the stretch.
        self._summaries_at_start: Summaries = {}
        # The names of what the step has changed outside the state. The keys are an ordered set.
        self._unsaved_names: dict[str, None] = {}

    def run_baseline(self, rows: Iterable[Inputs]) -> None:
        """Run the next stretch without rollbacks, and keep its inputs, events and states."""
        self._begin_stretch()
        for inputs in rows:
            tick = self._end
            self._inputs[tick] = inputs
            step = self._unsafe_calls.profiled_step(tick)
            with self._baseline.after_running(step, inputs) as step_events:
                self._events[tick] = step_events
                self._end = tick + 1
                self._baseline.save(self._end)
            for watcher in self._watchers:
                self._raise_if_fault(watcher.check_step(self._end))

        for watcher in self._watchers:
            self._raise_if_fault(watcher.check_baseline())

    def draw_each_state(self, draw: Callable[[], object]) -> None:
        """Call `draw` on each state of the stretch, and raise DesyncError if that changes one."""
        self._note_unsaved_changes()
        for tick in range(self._start, self._end + 1):
            self._load_and_check(tick)  # so that a faulty load is not blamed on drawing
            draw()
            if not self._baseline.matches(tick):
                raise DesyncError(tick, self._baseline.differences(tick), [_DRAW_HINT])

        # What drawing has changed outside the state is not the step's doing, so forget it.
        for watcher in self._watchers:
            watcher.after_drawing()
        self._baseline.load(self._start)
        self._summaries_at_start = summarize(self._game.reach.values())
        self._baseline.load(self._end)

    def run_with_rollbacks(self, depth: int) -> None:
        """Test a rollback of `depth` steps from each tick, or of fewer near the stretch's end."""
        for watcher in self._watchers:
            watcher.before_rollbacks()
        self._note_unsaved_changes()

        try:
            for first_tick in range(self._start, self._end):
                self._test_rollback(range(first_tick, min(first_tick + depth, self._end)))
        except DesyncError:
            raise
        except Exception as error:
            error.add_note("\n".join(["raised only after a rollback", *self._unsaved_hints()]))
            raise

        for watcher in self._watchers:
            self._raise_if_fault(watcher.check_rollbacks())

    def _begin_stretch(self) -> None:
        """Start a stretch where the last one ended, and forget what is no longer needed."""
        self._start = self._end
        self._events = {}
        previous_tick = self._start - 1  # whose inputs are the first prediction
        self._inputs = {previous_tick: self._inputs[previous_tick]} if self._start else {}
        self._baseline.save(self._start)

        reached = self._game.reach.values()
        self._summaries_at_start = summarize(reached)
        for watcher in self._watchers:
            watcher.before_baseline(self._start, reached)

    def _test_rollback(self, ticks: range) -> None:
        """Run these steps on predicted inputs, roll back, and compare a rerun with the baseline."""
        self._run_mispredicted(ticks)
        self._load_and_check(ticks.start)
        for tick in ticks:
            with self._baseline.after_running(self._game.step, self._inputs[tick]) as step_events:
                matches_baseline = self._baseline.matches(tick + 1)
            if not matches_baseline:
                raise self._error(tick + 1, Fault(self._baseline.differences(tick + 1)))
            self._check_events(tick, step_events)

    def _run_mispredicted(self, ticks: range) -> None:
        """Run these steps on the inputs that a timeline would predict, if any of those is wrong.

        As in `InputQueue.value_at`, the prediction is that no input changes. It has no commands.
        Tick 0 has no earlier inputs, so steps from there are run, on zeros, only if there are
        commands to leave out.
        """
        real_rows = [self._inputs[tick] for tick in ticks]
        previous_row = self._inputs.get(ticks.start - 1)
        if previous_row is None:
            prediction = Inputs([0] * len(real_rows[0]))
            has_other_values = False
        else:
            prediction = Inputs(previous_row)  # which drops its commands
            has_other_values = any(row != prediction for row in real_rows)

        if has_other_values or any(row.commands for row in real_rows):
            self._baseline.load(ticks.start)
            for _ in ticks:
                self._game.parts.run_one_step(self._game.step, prediction)

    def _load_and_check(self, tick: int) -> None:
        """Load a state, and raise DesyncError if a part's own `restore` has forgotten something."""
        self._baseline.load(tick)
        if not self._baseline.matches(tick):
            raise self._error(tick, Fault(self._baseline.differences(tick)))

    def _check_events(self, tick: int, rerun_events: events.Events) -> None:
        """Raise DesyncError unless a step that ran again gave the same events, in order."""
        baseline_events = self._events[tick]
        if not events.are_same(baseline_events, rerun_events):
            difference = Difference("events", "", None, baseline_events, rerun_events)
            hint = events.why_never_equal(baseline_events, rerun_events)
            raise self._error(tick, Fault([difference], hint))

    def _raise_if_fault(self, fault: Fault | None) -> None:
        """Raise the error for a watcher's fault, at the latest tick of the baseline."""
        if fault is not None:
            raise self._error(self._end, fault)

    def _error(self, tick: int, fault: Fault) -> DesyncError:
        """Return the error for a fault. The game is left as it is, for its author to inspect."""
        hints = [fault.hint] if fault.hint else []
        if fault.lists_unsaved:
            failed_state = self._state.save()
            self._note_unsaved_changes()
            self._state.load(failed_state)
            hints += self._unsaved_hints()
        return DesyncError(tick, fault.differences, hints)

    def _note_unsaved_changes(self) -> None:
        """Roll back to the start of the stretch, and note the name of all that has not gone back.

        Whatever still differs was changed by the step, and is not in the state.
        """
        self._baseline.load(self._start)
        summaries = summarize(self._game.reach.values())
        self._unsaved_names |= dict.fromkeys(changed_names(self._summaries_at_start, summaries))

    def _unsaved_hints(self) -> list[str]:
        """Return a hint that lists what the step has changed outside the state, if there is any."""
        names = list(self._unsaved_names)
        if not names:
            return []
        listed = ", ".join(names[:_NAMES_SHOWN])
        if len(names) > _NAMES_SHOWN:
            listed += f" and {len(names) - _NAMES_SHOWN} more"
        return [f"the step changed what the state lacks: {listed}"]
