"""The program: it turns the command line into a match and a front end, plays, and reports."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, closing

from tiptap_actors import Rules, RulesError, SnapshotError
from tiptap_actors.net import InternetLink, Link
from tiptap_actors.rollback import Replay

from . import StartError, online, print_message
from .front_ends import FrontEnd, Headless
from .matches import Match, ReplayedMatch, SoloMatch
from .online import OnlineMatch
from .options import Address, parse_options
from .poor_networks import PoorUdp, SimulatedMatch
from .recording import Recording
from .scores import print_summary
from .settings import TICKS_PER_SECOND
from .world import World

EXIT_SUCCESS = 0
EXIT_FAILURE = 1  # a desync, a kick, a lost host or a closed stdout
EXIT_CANNOT_START = 2
EXIT_INTERRUPTED = 130  # what a shell reports after Ctrl-C

MAX_TICK_RATE = 1000  # the most that a `Host` accepts


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the game with these command-line arguments, and return the exit status."""
    try:
        with ExitStack() as cleanup:
            return _run(parse_options(arguments), cleanup)
    except (StartError, RulesError, SnapshotError) as error:
        print_message(str(error))
        return EXIT_CANNOT_START
    except BrokenPipeError:
        # The reader has gone, as in `| head`. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_FAILURE
    except OSError as error:
        print_message(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return EXIT_CANNOT_START
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def _run(options: Namespace, cleanup: ExitStack) -> int:
    """Set up a match, play it, report its result, and return the exit status."""
    # Whatever can be wrong with the command is found before a window opens or anyone plays.
    candidates = [Rules.load(path) for path in options.rule_files]
    recording = None if options.record is None else Recording(options.record)
    if options.is_online:
        match = _make_online_match(options, candidates)
    elif options.replay is not None:
        match = _make_replayed_match(options.replay, candidates)
    else:
        match = _make_offline_match(options, candidates[0])

    front_end: FrontEnd
    if options.headless:
        front_end = Headless(options.speed)
    else:
        front_end = _open_window(options.speed, cleanup)

    try:
        _play(match, front_end, recording)
    finally:  # Ctrl-C keeps the recording too
        match.close()
        if match.started:
            _save_and_report(match, recording, options.json)
    front_end.show_result(match)
    return EXIT_FAILURE if match.failure else EXIT_SUCCESS


def _play(match: Match, front_end: FrontEnd, recording: Recording | None) -> None:
    """Run the game's loop, until the match finishes or the player quits."""
    for controls in front_end.controls(match):
        report = match.frame(*controls)
        front_end.handle_report(report)
        if recording and match.started and match.timeline:
            recording.save_if_due(match.timeline)


def _save_and_report(match: Match, recording: Recording | None, as_json: bool) -> None:
    """Save the recording for the last time, and print the result even if that fails."""
    try:
        if recording and match.timeline:
            recording.save(match.timeline)
    finally:
        if match.failure:
            print_message(match.failure)
        print_summary(match, as_json)


def _make_replayed_match(path: str, candidates: list[Rules]) -> Match:
    """Load a recording, and return a match that plays it. Raises StartError for a foreign one."""
    replay = Replay.load(path)
    try:
        world = World.from_first_state(candidates, replay.first_state)
        return ReplayedMatch(world, replay)
    except ValueError as error:
        raise StartError(f"cannot play {path}: {error}") from None


def _make_offline_match(options: Namespace, rules: Rules) -> Match:
    """Return a match in this process. Bots fill any spare seats, over a simulated network."""
    settings = options.settings
    if settings.seats == options.local_players:
        return SoloMatch(World(rules, settings))
    return SimulatedMatch(rules, settings, options.latency, options.loss, options.local_players)


def _make_online_match(options: Namespace, candidates: list[Rules]) -> Match:
    """Open a link, and return a guest's or a host's match on it. Raises StartError if it fails."""
    host_address = options.join or options.code
    try:
        link = _open_link(options)
        if options.is_guest:
            return _join_match(options, candidates, link, host_address)
    except ModuleNotFoundError as error:  # invitations need an extra, which the message names
        raise StartError(str(error)) from None
    except (OSError, ValueError) as error:
        attempt = f"host on {options.host}" if options.host else f"join {host_address}"
        reason = getattr(error, "strerror", None) or error
        raise StartError(f"cannot {attempt}: {reason}") from None
    return _host_match(options, candidates[0], link)


def _open_link(options: Namespace) -> InternetLink | PoorUdp:
    if options.servers:
        return InternetLink(options.servers)
    return PoorUdp(options.host, options.latency, options.loss)


def _join_match(
    options: Namespace, candidates: list[Rules], link: Link, host_address: Address | str
) -> Match:
    """Return a guest's match. `host_address` is an address or an invitation's code."""
    guest = online.make_guest(
        candidates,
        link,
        host_address,
        password=options.password,
        timeout=options.timeout,
        local_players=options.local_players,
        ticket=options.ticket,
        spectate=options.spectate,
        reconnect=options.reconnect,
    )
    return OnlineMatch(guest, str(host_address), options.local_players)


def _host_match(options: Namespace, rules: Rules, link: InternetLink | PoorUdp) -> Match:
    host = online.make_host(
        rules,
        options.settings,
        link,
        password=options.password,
        timeout=options.timeout,
        local_players=options.local_players,
        plays=not options.spectate,
        tick_rate=min(TICKS_PER_SECOND * options.speed, MAX_TICK_RATE),
    )
    if isinstance(link, InternetLink):
        host_label = "an invitation"
    else:
        bound_address = link.address or options.host  # the link knows which port "0" became
        host_label = str(Address(*bound_address))
    return OnlineMatch(host, host_label, options.local_players)


def _open_window(speed: float, cleanup: ExitStack) -> FrontEnd:
    """Open a window, which `cleanup` closes. Raises StartError without pygame or a display."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would land in the JSON
    try:
        from .window import Window  # imported here, so that --headless needs no pygame
    except ModuleNotFoundError as error:
        if error.name != "pygame":
            raise
        install = 'in the source folder, run pip install ".[arena]"'
        raise StartError(f"the window needs pygame-ce: {install}, or use --headless") from None
    return cleanup.enter_context(closing(Window(speed)))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # `kill` acts as Ctrl-C
    sys.exit(main())
