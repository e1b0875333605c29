"""A host's or a guest's match, on `tiptap_actors.net`.

The library does the networking, the prediction and the rollbacks. The game gives it one function,
`build_game`, which every peer calls with the host's *setup*: a few bytes that hold the settings and
name the rules. So all peers begin with the same world, and then exchange their controls.

`OnlineMatch` wraps a peer. In each frame it passes the local controls on, and turns the peer's
status and notices into text for the player. Notices reach each peer at a different tick, so nothing
here changes the world because of one.
"""

import struct
from collections import deque
from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

from tiptap_actors import Rules
from tiptap_actors.net import Guest, Host, InternetLink, Link, Notice, Peer, Udp
from tiptap_actors.rollback import Report, State

from . import VERSION, StartError, print_message
from .actions import Controls, Ended, Event
from .chat import Chat
from .invitations import Invitations
from .matches import Match
from .settings import NAMES, TICKS_PER_SECOND, Settings
from .simulation import step
from .world import World

SETUP = struct.Struct("<Q5I")  # the rules' fingerprint, and then the five fields of `Settings`
NEWS_LINES = 3
NEWS_FRAMES = 5 * TICKS_PER_SECOND  # how long the news stays on the screen after its latest line

# How to finish the sentence "the host at ...", by the reason for which a guest could not join.
REFUSAL_TEXTS = {
    "full": "has a match that is full; --spectate watches it, and --ticket gets a seat back",
    "reserved": "has reserved the seat; give its --ticket, or have the host type /reopen NAME",
    "password": "has another password; give the same --password",
    "version": f"does not run version {VERSION} of arena2d",
    "state": "has other rules; give the same --rules",
    "ticket": "keeps another number of seats for this ticket; give --pair as you did before",
    "kicked": "kicked you",
    "timeout": "gives no answer; is it hosting?",
}


def build_game(
    candidates: Sequence[Rules], setup: bytes
) -> tuple[State, partial[list[Event]], World]:
    """Build the match that the host's `setup` describes, and return its state, step and world.

    The peer keeps the world as `peer.game`. Raises StartError if the setup is impossible.
    """
    try:
        fingerprint, *settings_fields = SETUP.unpack(setup)
        settings = Settings(*settings_fields)
    except (struct.error, ValueError) as error:
        raise StartError(f"the host's match is impossible: {error}") from None

    world = World(_choose_rules(candidates, fingerprint), settings)
    return world.state, partial(step, world), world


def _choose_rules(candidates: Sequence[Rules], fingerprint: int) -> Rules:
    """Return the candidate with this fingerprint, or else the first, which the host will refuse."""
    for rules in candidates:
        if rules.fingerprint == fingerprint:
            return rules
    return candidates[0]


def make_host(rules: Rules, settings: Settings, link: Link, **options: Any) -> Host:
    """Return a host for a new match. The `options` are those of `Host`."""
    setup = SETUP.pack(rules.fingerprint, *astuple(settings))
    start = partial(build_game, [rules])
    return Host(start, link, settings.seats, setup=setup, version=_version_text(), **options)


def make_guest(candidates: Sequence[Rules], link: Link, address: Any, **options: Any) -> Guest:
    """Return a guest that calls the host at `address`. The `options` are those of `Guest`."""
    start = partial(build_game, candidates)
    return Guest(start, link, address, version=_version_text(), **options)


def _version_text() -> str:
    return f"arena2d {VERSION}"


class OnlineMatch(Match):
    """A match as one peer sees it. `host_label` is what messages call the host's address."""

    real_time = True
    news: deque[str]

    def __init__(self, peer: Peer, host_label: str, local_players: int = 1) -> None:
        self.peer = peer
        self.host_label = host_label
        self.local_players = local_players
        self.started = False
        self.news = deque(maxlen=NEWS_LINES)
        self._news_frames_left = 0
        self._silent_names: set[str] = set()  # of those whose connection is interrupted
        self._end_is_confirmed = False

        self._invitations: Invitations | None = None
        if isinstance(peer, Host) and isinstance(peer.link, InternetLink):
            self._invitations = Invitations(peer, peer.link)
        # A `SimulatedMatch` is not in real time, and has only bots to talk to.
        self.chat = Chat(peer, self._invitations) if self.real_time else None

        self._update_from_peer()
        if isinstance(peer, Host) and not self._invitations:
            self._announce(f"waiting for players on {host_label}")

    def frame(self, *controls: Controls) -> Report:
        """Play one frame. Raises StartError if it turns out that the match can never start."""
        inputs = [player_controls.pack() for player_controls in controls]
        report = self.peer.frame(*inputs)
        self._count_rollback(report)
        self._update_from_peer()
        if not self.started:
            self._check_can_start(report.notices)

        self._update_news(report.notices)
        if self.chat:
            self.chat.update(report.notices)

        # `world.over` would not do, because a predicted end may yet be cancelled.
        if any(isinstance(event, Ended) for _tick, event in report.confirmed):
            self._end_is_confirmed = True
        if isinstance(self.peer, Host):
            self._finish_as_host(self.peer)
        elif self.peer.status == "ended":
            self._finish_as_guest(report.notices)
        return report

    def close(self) -> None:
        """Say goodbye to the other peers, close the link, and undo any prediction."""
        self.peer.close()
        if isinstance(self.peer.link, Udp | InternetLink):
            self.peer.link.close()
        super().close()

    def _count_rollback(self, report: Report) -> None:
        if report.resimulated > 0:
            self.rollbacks += 1
            self.resimulated += report.resimulated

    def _update_from_peer(self) -> None:
        """Copy what the peer has learnt. A guest has no world until the host admits it."""
        peer = self.peer
        self.world = peer.game
        self.timeline = peer.timeline
        self.local_seats = peer.local_seats

        has_run_a_tick = peer.game is not None and peer.game.tick > 0
        if has_run_a_tick or peer.status in ("catching up", "playing"):
            self.started = True
        self.waiting_for = self._describe_wait()

    def _describe_wait(self) -> str | None:
        """Return a banner's text for whatever is holding the match up, or None if nothing is."""
        peer = self.peer
        if peer.status == "waiting":
            return self._describe_lobby()
        if peer.status == "reconnecting":
            return "Reconnecting"
        if isinstance(peer, Guest) and peer.status == "catching up":
            return f"Catching up with the match: {peer.progress:.0%}"
        if self._silent_names:
            return "No word from " + " or ".join(sorted(self._silent_names))
        return None

    def _describe_lobby(self) -> str:
        """Return a banner's text for the time before every seat is taken."""
        if self._invitations:
            codes = self._invitations.unused_codes
            return f"The code is {codes[0]}" if codes else "For a code, chat /invite"
        if self.peer.game is None:
            return f"Calling {self.host_label}"
        seats = self.peer.seats
        return f"{seats.count('empty')} of {len(seats)} seats free on {self.host_label}"

    def _check_can_start(self, notices: list[Notice]) -> None:
        """Raise StartError if this peer was refused, or cannot reach the host or the mailbox."""
        end_reason = self.peer.reason
        invitation_failed = end_reason in ("code", "route")
        for notice in notices:
            # Of a link's failures only the mailbox stops a host, which can otherwise invite again.
            if invitation_failed or notice.reason == "mailbox":
                raise StartError(str(notice))
        if end_reason:
            explanation = REFUSAL_TEXTS.get(end_reason, "has left")
            raise StartError(f"the host at {self.host_label} {explanation}")

    def _finish_as_host(self, host: Host) -> None:
        """Close the host once the end is confirmed, and finish when every guest has reached it."""
        if self._end_is_confirmed:
            host.close()
        self.finished = self._end_is_confirmed and not host.guests

    def _finish_as_guest(self, notices: list[Notice]) -> None:
        """Finish the match of a guest that has ended, as a failure if it was cut short.

        `notices` are those of the frame in which the guest ended, and the last of them says why it
        ended. A failure that is already known, which is a desync, is kept unless the guest was
        kicked. The messages give the replay's length, which counts only the confirmed ticks.
        """
        self.finished = True
        if self.peer.reason == "kicked":
            self.failure = f"kicked by the host at tick {self.peer.replay().ticks}"
        elif not self._end_is_confirmed and not self.failure:
            self.failure = f"disconnected at tick {self.peer.replay().ticks}: {notices[-1]}"

    def _update_news(self, notices: list[Notice]) -> None:
        """Let old news expire, and announce this frame's notices and changed invitations."""
        self._news_frames_left -= 1
        if self._news_frames_left == 0:
            self.news.clear()

        for notice in notices:
            if notice.kind != "message":  # messages go to the chat
                self._handle_notice(notice)
        if self._invitations:
            for line in self._invitations.take_news():
                self._announce(line)

    def _handle_notice(self, notice: Notice) -> None:
        """Tell the player of a notice, and keep track of desyncs and of who is silent."""
        peer = self.peer
        seat = notice.player
        name = "the host" if notice.about_host or seat is None else NAMES[seat]
        # The library's text calls players by number, and may have several lines.
        text = str(notice).replace(f"player {seat}", name).replace("\n", "; ")

        if notice.kind == "desync":
            self.desyncs += 1
            self.failure = text
        elif not self._end_is_confirmed and peer.status != "ended":
            self._announce(text)

        if notice.kind == "started" and isinstance(peer, Guest) and peer.ticket:
            own_names = " and ".join(NAMES[own_seat] for own_seat in peer.local_seats)
            print_message(
                f"you are {own_names}; to come back after leaving, add --ticket {peer.ticket}"
            )

        is_about_someone = seat is not None or notice.about_host
        if is_about_someone:
            if notice.kind == "interrupted":
                self._silent_names.add(name)
            else:
                self._silent_names.discard(name)

    def _announce(self, text: str) -> None:
        """Print a line and put it in the news, unless the other peers are only simulated."""
        if self.real_time:
            print_message(text)
            self.news.append(text)
            self._news_frames_left = NEWS_FRAMES
