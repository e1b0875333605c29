"""Turns the command line into a match, plays it and reports."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from tiptap_actors import Rules, RulesError, SnapshotError
from tiptap_actors.net import InternetLink
from tiptap_actors.rollback import Replay

from . import Mistake, online, tell
from .matches import Headless, Match, ReplayedMatch, SoloMatch
from .options import Address, parse
from .recording import Recording
from .scores import print_summary
from .settings import TICKS_PER_SECOND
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
    candidates = [Rules.load(path) for path in options.rule_files]
    recording = None if options.record is None else Recording(options.record)
    if options.is_online:
        match = _online_match(options, candidates)
    else:
        match = _local_match(options, candidates)
    front = Headless(options.speed) if options.headless else _open_window(options.speed, cleanup)
    try:
        for controls in front.controls(match):
            front.note(match.frame(*controls))
            if recording and match.started and match.timeline:
                recording.keep_up(match.timeline)
    finally:  # Ctrl-C keeps the recording too
        match.close()
        if match.started:
            _report(match, recording, options.json)
    front.linger(match)
    return 1 if match.failure else 0


def _report(match: Match, recording: Recording | None, as_json: bool) -> None:
    try:
        if recording and match.timeline:
            recording.save(match.timeline)
    finally:
        if match.failure:
            tell(match.failure)
        print_summary(match, as_json)


def _local_match(options: Namespace, candidates: list[Rules]) -> Match:
    if options.replay is not None:
        replay = Replay.load(options.replay)
        try:
            return ReplayedMatch(World.from_first_state(candidates, replay.first_state), replay)
        except ValueError as error:
            raise Mistake(f"cannot play {options.replay}: {error}") from None
    if options.settings.seats == options.local_players:
        return SoloMatch(World(candidates[0], options.settings))
    link = options.latency, options.loss
    return online.SimulatedMatch(candidates[0], options.settings, *link, options.local_players)


def _online_match(options: Namespace, candidates: list[Rules]) -> Match:
    people = options.local_players
    shared = {"password": options.password, "timeout": options.timeout, "local_players": people}
    address = options.join or options.code
    try:
        link = _open_link(options)
        if options.is_guest:
            shared |= {"spectate": options.spectate, "reconnect": options.reconnect}
            guest = online.join(candidates, link, address, ticket=options.ticket, **shared)
            return online.OnlineMatch(guest, str(address), people)
    except ModuleNotFoundError as error:
        raise Mistake(str(error)) from None
    except (OSError, ValueError) as error:
        what = f"host on {options.host}" if options.host else f"join {address}"
        raise Mistake(f"cannot {what}: {getattr(error, 'strerror', None) or error}") from None
    role = {"plays": not options.spectate, "tick_rate": min(TICKS_PER_SECOND * options.speed, 1000)}
    host = online.host(candidates[0], options.settings, link, **role, **shared)
    if isinstance(link, InternetLink):
        return online.OnlineMatch(host, "an invitation", people)
    return online.OnlineMatch(host, str(Address(*link.address or options.host)), people)


def _open_link(options: Namespace) -> InternetLink | online.BadUdp:
    if options.servers:
        return InternetLink(options.servers)
    return online.BadUdp(options.host, options.latency, options.loss)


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
