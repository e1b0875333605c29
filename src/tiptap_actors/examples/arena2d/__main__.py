"""Turns the command line into a match, plays it and reports."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tiptap_actors import Rules, RulesError, SnapshotError
from tiptap_actors.rollback import Replay

from . import Mistake, tell
from .links import Connection, Wait
from .matches import Headless, Match, NetworkMatch, ReplayedMatch, SimulatedMatch, SoloMatch
from .options import parse
from .scores import print_summary
from .world import World

if TYPE_CHECKING:
    from .window import Window


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit code is 1 after a desync or disconnect, 2 for a mistake and 130 for Ctrl-C."""
    try:
        with ExitStack() as cleanup:
            return _run(parse(arguments), cleanup)
    except (Mistake, RulesError, SnapshotError) as error:
        tell(str(error))
        return 2
    except BrokenPipeError:  # as in `| head`; Python would fail again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2
    except KeyboardInterrupt:
        return 130


def _run(options: Namespace, cleanup: ExitStack) -> int:
    # Whatever can be wrong with the command is found before a window opens or anyone plays.
    rules = Rules.load(options.rules)
    if options.record is not None:
        cleanup.enter_context(_reserved(Path(options.record)))
    address = options.host or options.join
    if address:
        connection = cleanup.enter_context(closing(Connection(address, bool(options.host))))
    else:
        match = _local_match(options, rules)
    front = Headless(options.speed) if options.headless else _open_window(options.speed, cleanup)
    if address:
        match = _network_match(options, rules, connection, front.wait)
    try:
        front.play(match)
    finally:  # Ctrl-C keeps the recording too
        _finish(match, options)
    front.linger(match)
    return 1 if match.failure else 0


def _finish(match: Match, options: Namespace) -> None:
    match.close()
    if match.failure:
        tell(match.failure)
    try:
        if options.record is not None and match.timeline:
            match.timeline.replay().save(options.record)
    finally:
        print_summary(match, options.json)


def _local_match(options: Namespace, rules: Rules) -> Match:
    if options.replay is not None:
        replay = Replay.load(options.replay)
        try:
            return ReplayedMatch(World.from_first_state(rules, replay.first_state), replay)
        except ValueError as error:
            advice = "it needs the game and the --rules that recorded it"
            reason = str(error).partition(";")[0]  # what follows is advice for a programmer
            raise Mistake(f"cannot play {options.replay}; {advice}: {reason}") from None
    world = World(rules, options.settings)
    if options.settings.seats == 1:
        return SoloMatch(world)
    return SimulatedMatch(world, options.latency_ms, options.loss)


def _network_match(options: Namespace, rules: Rules, connection: Connection, wait: Wait) -> Match:
    settings = options.settings
    if connection.hosting:
        connection.host(rules, settings, wait)
    else:
        settings = connection.join(rules, options.timeout, wait)
    tell("connected")
    world = World(rules, settings)
    return NetworkMatch(world, connection, options.latency_ms, options.loss, options.timeout)


@contextmanager
def _reserved(path: Path) -> Iterator[None]:
    """Hold a new file's name for the match, so that the replay can replace nobody's work."""
    try:
        path.touch(exist_ok=False)
    except OSError as error:
        raise Mistake(f"cannot record to {path}: {error.strerror}") from None
    try:
        yield
    finally:
        if path.is_file() and path.stat().st_size == 0:  # no match was played
            path.unlink()


def _open_window(speed: float, cleanup: ExitStack) -> "Window":
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would land in the JSON
    try:
        from .window import Window
    except ModuleNotFoundError as error:
        if error.name != "pygame":
            raise
        install = 'in the source folder, run pip install ".[arena]"'
        raise Mistake(f"the window needs pygame-ce: {install}, or use --headless") from None
    return cleanup.enter_context(closing(Window(speed)))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # `kill` acts as Ctrl-C
    sys.exit(main())
