"""Matches on `tiptap_actors.net`: over UDP, by invitation, or among bots on a simulated network."""

import math
import random
import struct
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

from tiptap_actors import Rules
from tiptap_actors.net import Guest, Host, InternetLink, Link, Notice, Peer, SimulatedNetwork, Udp
from tiptap_actors.rollback import Report, State

from . import VERSION, Mistake, tell
from .actions import Controls, Ended, Event
from .bots import Autopilot
from .chat import Chat
from .invitations import Invitations
from .matches import Match
from .settings import NAMES, TICKS_PER_SECOND, Settings
from .simulation import step
from .world import World

SETUP = struct.Struct("<Q5I")  # the rules' fingerprint, and the settings
NEWS_FRAMES = 5 * TICKS_PER_SECOND
REFUSALS = {
    "full": "has a match that is full; --spectate watches it, and --ticket gets a seat back",
    "reserved": "has reserved the seat; give its --ticket, or have the host type /reopen NAME",
    "password": "has another password; give the same --password",
    "version": f"does not run version {VERSION} of arena2d",
    "state": "has other rules; give the same --rules",
    "ticket": "keeps another number of seats for this ticket; give --pair as you did before",
    "kicked": "kicked you",
    "timeout": "gives no answer; is it hosting?",
}


def start(candidates: Sequence[Rules], setup: bytes) -> tuple[State, partial[list[Event]], World]:
    """Builds the host's match. If no candidate is its rules, the host will refuse the result."""
    try:
        fingerprint, *numbers = SETUP.unpack(setup)
        settings = Settings(*numbers)
    except (struct.error, ValueError) as error:
        raise Mistake(f"the host's match is impossible: {error}") from None
    rules = next((each for each in candidates if each.fingerprint == fingerprint), candidates[0])
    world = World(rules, settings)
    return world.state, partial(step, world), world


def host(rules: Rules, settings: Settings, link: Link, **options: Any) -> Host:
    setup = SETUP.pack(rules.fingerprint, *astuple(settings))
    build, version = partial(start, [rules]), f"arena2d {VERSION}"
    return Host(build, link, settings.seats, setup=setup, version=version, **options)


def join(candidates: Sequence[Rules], link: Link, address: Any, **options: Any) -> Guest:
    return Guest(partial(start, candidates), link, address, version=f"arena2d {VERSION}", **options)


class OnlineMatch(Match):
    """A host's or a guest's side. `where` names the host. `frame` raises Mistake if refused."""

    real_time = True
    news: deque[str]

    def __init__(self, peer: Peer, where: str, people: int = 1) -> None:
        self.peer, self.where, self.people, self.started = peer, where, people, False
        self._invitations = None
        if isinstance(peer, Host) and isinstance(peer.link, InternetLink):
            self._invitations = Invitations(peer, peer.link)
        self.chat = Chat(peer, self._invitations) if self.real_time else None
        self.news = deque(maxlen=3)
        self._news_frames_left = 0
        self._silent: set[str] = set()
        self._decided = False
        self._follow()
        if isinstance(peer, Host) and not self._invitations:
            self._tell(f"waiting for players on {where}")

    def frame(self, *controls: Controls) -> Report:
        peer, report = self.peer, self.peer.frame(*map(Controls.pack, controls))
        self._count(report)
        self._follow()
        if not self.started:
            self._check_can_start(report.notices)
        self._news_frames_left -= 1
        if self._news_frames_left == 0:
            self.news.clear()
        for notice in report.notices:
            if notice.kind != "message":
                self._note(notice)
        for line in self._invitations.news() if self._invitations else ():
            self._tell(line)
        if self.chat:
            self.chat.note(report.notices)
        # A predicted end may yet be cancelled.
        self._decided |= any(isinstance(event, Ended) for _, event in report.confirmed)
        if isinstance(peer, Host):
            if self._decided:
                peer.close()
            self.finished = self._decided and not peer.guests  # each first gets to the end
        elif peer.status == "ended":
            self.finished = True
            if peer.reason == "kicked":
                self.failure = f"kicked by the host at tick {peer.replay().ticks}"
            elif not self._decided and not self.failure:
                self.failure = f"disconnected at tick {peer.replay().ticks}: {report.notices[-1]}"
        return report

    def close(self) -> None:
        self.peer.close()
        if isinstance(self.peer.link, Udp | InternetLink):
            self.peer.link.close()
        super().close()

    def _check_can_start(self, notices: list[Notice]) -> None:
        reason = self.peer.reason
        for notice in notices:
            # A host can invite again after the link's other failures.
            if notice.reason == "mailbox" or reason in ("code", "route"):
                raise Mistake(str(notice))
        if reason:
            raise Mistake(f"the host at {self.where} {REFUSALS.get(reason, 'has left')}")

    def _count(self, report: Report) -> None:
        self.rollbacks += report.resimulated > 0
        self.resimulated += report.resimulated

    def _follow(self) -> None:
        """Take over what the peer has learnt. A guest has no world until the host answers."""
        peer = self.peer
        self.world, self.timeline, self.seats = peer.game, peer.timeline, peer.local_seats
        self.started |= peer.status in ("catching up", "playing") or bool(
            peer.game and peer.game.tick
        )
        if peer.status == "waiting" and self._invitations:
            codes = self._invitations.codes
            self.waiting_for = f"The code is {codes[0]}" if codes else "For a code, chat /invite"
        elif peer.status == "waiting" and peer.game:
            free = peer.seats.count("empty")
            self.waiting_for = f"{free} of {len(peer.seats)} seats free on {self.where}"
        elif peer.status == "waiting":
            self.waiting_for = f"Calling {self.where}"
        elif peer.status == "reconnecting":
            self.waiting_for = "Reconnecting"
        elif isinstance(peer, Guest) and peer.status == "catching up":
            self.waiting_for = f"Catching up with the match: {peer.progress:.0%}"
        else:
            silent = " or ".join(sorted(self._silent))
            self.waiting_for = f"No word from {silent}" if silent else None

    def _note(self, notice: Notice) -> None:
        peer, seat = self.peer, notice.player
        name = "the host" if notice.about_host or seat is None else NAMES[seat]
        text = str(notice).replace(f"player {seat}", name).replace("\n", "; ")
        if notice.kind == "desync":
            self.desyncs += 1
            self.failure = text
        elif not self._decided and peer.status != "ended":
            self._tell(text)
        if notice.kind == "started" and isinstance(peer, Guest) and peer.ticket:
            names = " and ".join(NAMES[each] for each in peer.local_seats)
            tell(f"you are {names}; to come back after leaving, add --ticket {peer.ticket}")
        if seat is not None or notice.about_host:
            (self._silent.add if notice.kind == "interrupted" else self._silent.discard)(name)

    def _tell(self, text: str) -> None:
        if self.real_time:
            tell(text)
            self.news.append(text)
            self._news_frames_left = NEWS_FRAMES


class SimulatedMatch(OnlineMatch):
    """A host and its guests in one process, each with a world of its own. Bots are the guests."""

    real_time = False

    def __init__(
        self, rules: Rules, settings: Settings, latency: float, loss: float, people: int = 1
    ) -> None:
        network = SimulatedNetwork(settings.seed, latency=latency, jitter=latency / 4, loss=loss)
        patient: dict[str, Any] = {"clock": network.clock, "timeout": 3600}
        peer = host(rules, settings, network.link(0), local_players=people, **patient)
        super().__init__(peer, "a simulated network", people)
        seats = range(people, settings.seats)
        self.guests = [join([rules], network.link(seat), 0, **patient) for seat in seats]
        self._network, self._bots = network, [Autopilot() for _ in seats]

    def frame(self, *controls: Controls) -> Report:
        report = super().frame(*controls)
        for guest, bot in zip(self.guests, self._bots, strict=True):
            self._count(guest.frame(bot.controls(guest.game, guest.player).pack()))
        self._network.advance(1 / TICKS_PER_SECOND)
        self.finished = self._decided and all(guest.status == "ended" for guest in self.guests)
        return report


class BadUdp(Udp):
    """Delays and loses what it sends, to show how the game feels on a worse connection."""

    def __init__(self, address: tuple[str, int] | None, latency: float, loss: float) -> None:
        self._latency, self._loss = latency, loss
        self._held: deque[tuple[float, bytes, Any]] = deque()
        super().__init__(address)

    def send(self, data: bytes, to: Any) -> None:
        if random.random() >= self._loss:
            self._held.append((time.perf_counter() + self._latency, data, to))
        self._release(time.perf_counter())

    def receive(self) -> Iterator[tuple[bytes, Any]]:
        self._release(time.perf_counter())
        return super().receive()

    def close(self) -> None:
        self._release(math.inf)  # the goodbye is among them
        super().close()

    def _release(self, now: float) -> None:
        while self._held and self._held[0][0] <= now:
            super().send(*self._held.popleft()[1:])
