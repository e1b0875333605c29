"""The host is the peer that every guest talks to. It alone decides what each seat's input is.

It has three statuses:

- "waiting": until every seat has a guest that has built the same first state.
- "playing": a seat's inputs are those that its guest sends, in order. While it has no guest they
  are 0, from the first tick that the host lacks. Nobody has heard anything else from the host, so
  nobody can disagree.
- "ended": after `close`. The game stands still, and guests are served until they have gone.
"""

import time
from collections.abc import Callable, Hashable
from functools import partial
from operator import attrgetter
from typing import SupportsIndex

from tiptap_actors.net import limits
from tiptap_actors.net.channel import Channel
from tiptap_actors.net.handshake import MAGIC, Applicant, Credentials, HostHandshake
from tiptap_actors.net.links import Link
from tiptap_actors.net.match import Match, Start
from tiptap_actors.net.members import Members
from tiptap_actors.net.messages import Announcement, Welcome
from tiptap_actors.net.pacing import Lead, Pacer
from tiptap_actors.net.peer import Peer
from tiptap_actors.net.reports import FrameReport, Notice
from tiptap_actors.net.seating import Seating
from tiptap_actors.rollback import Timeline

_MAX_VERDICTS_A_FRAME = 8  # which also limits guesses at the password


class Host(Peer):
    """Holds a match for `players` seats, and has seat 0 if it `plays`.

    `start(setup)` builds the game on every machine, and returns `(state, step)` or
    `(state, step, game)`. Guests must have the same `version` and `password`. Up to `window` steps
    run on predicted inputs. `tick_rate` is how often a second `frame` is called, and `timeout` is
    in seconds of `clock`.
    """

    _match: Match
    timeline: Timeline

    def __init__(
        self,
        start: Start,
        link: Link,
        players: SupportsIndex = 2,
        *,
        setup: bytes = b"",
        version: str = "",
        password: str | None = None,
        plays: bool = True,
        input_delay: SupportsIndex = 2,
        window: SupportsIndex = 12,
        tick_rate: float = 60,
        timeout: float = 5.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__(start, link, timeout, clock)
        if not isinstance(setup, bytes):
            raise TypeError(f"setup must be bytes, not {type(setup).__name__}")
        if len(setup) > limits.MAX_SETUP_BYTES:
            raise ValueError(f"setup has {len(setup)} bytes; the limit is {limits.MAX_SETUP_BYTES}")
        seats = limits.count(players, "players", 2, limits.MAX_PLAYERS)
        ahead = limits.count(window, "window", 0, limits.MAX_WINDOW_TICKS)
        rate = limits.number(tick_rate, "tick_rate", 1, limits.MAX_TICK_RATE)
        self.input_delay, self.player = input_delay, 0 if plays else None
        credentials = Credentials(version, password)
        welcome = Welcome(setup, seats, bool(plays), self.input_delay, ahead, rate)
        self._match = Match(start, setup, seats, ahead)
        self.seats = ["taken" if seat == self.player else "empty" for seat in range(seats)]
        self._seating = Seating(self._match, bool(plays), self._notices)
        self._members = Members(self._match, self._seating, welcome, self._timeout)
        self._handshake = HostHandshake(credentials, self._seating.has_room)
        self._pacer = Pacer()

    @property
    def guests(self) -> int:
        """How many guests are connected. After `close`, those that have yet to reach the end."""
        return len(self._members.by_address)

    def close(self) -> None:
        """End the match for everyone, and put the game back to the confirmed tick.

        The link stays open. The goodbye is sent several times. To reach a guest that is far behind
        or cut off just now, keep calling `frame` while there are `guests`.
        """
        if self.status == "ended":
            return
        self.status, self.reason = "ended", "closed"
        for member in self._members.by_address.values():
            self._members.send_end(member, "closed")
        for _ in range(limits.GOODBYE_PACKETS):
            self._flush(self._clock())
        self._match.end()

    def _frame(self, value: int, report: FrameReport) -> None:
        now, seating = self._clock(), self._seating
        self._receive(now)
        self._members.poll(now)
        if self.status == "waiting" and len(seating.seated) == len(seating.guest_seats):
            self.status, seating.started = "playing", True
            seating.announce(Announcement("started", self.player, 0))
        if self.status == "playing":
            self._play(value, report)
        self._flush(now)

    def _receive(self, now: float) -> None:
        verdicts = 0
        for packet, sender in self._traffic.packets():
            if not packet.startswith(MAGIC):
                if member := self._members.by_address.get(sender):
                    self._traffic.deliver(packet, member.channel, now)
            elif self.status != "ended" and verdicts < _MAX_VERDICTS_A_FRAME:
                verdicts += self._answer_handshake(packet, sender, now)

    def _answer_handshake(self, packet: bytes, sender: Hashable, now: float) -> bool:
        send = partial(self._traffic.send, sender)
        reply, verdict = self._handshake.answer(packet, sender, now, self._seating.tickets)
        if reply:
            send(reply)
        if isinstance(verdict, Applicant):
            self._members.connect(sender, verdict, Channel(send, verdict.key, True, now))
        elif verdict:
            self._notices.append(Notice("refused", reason=verdict))
        return verdict is not None

    def _play(self, value: int, report: FrameReport) -> None:
        match, seating, tick = self._match, self._seating, self._match.timeline.tick
        players, leads = seating.players(), []
        for seat, member in players.items():
            if match.counts[seat] > member.first_tick and not member.interrupted:
                if member.channel.heard_since_flush:
                    member.lead.measure(tick, member.channel.progress)
                leads.append(member.lead.ticks)
        may_step = not self._pacer.should_wait(max(leads, default=0.0))
        if may_step and self.player is not None:
            for change in match.due_changes(self.player, self.input_delay, value, report):
                seating.add_input(self.player, change)
        for seat in seating.guest_seats:
            if seat not in players:
                seating.fill(seat, tick + self.input_delay + 1)
        match.run(report, may_step)

    def _flush(self, now: float) -> None:
        """Each guest may have one packet of backlog, and they take turns at a few more."""
        spare = limits.BACKLOG_PACKETS_A_FRAME
        for member in sorted(self._members.by_address.values(), key=attrgetter("last_turn_at")):
            self._seating.feed(member)
            progress = member.last_progress or self._match.progress(member.lead.advantage)
            if sent := member.channel.flush(progress, now, 1 + spare, self.status == "ended"):
                spare -= sent - 1
                if sent > 1:
                    member.last_turn_at = now

    def _connections(self, player: int | None) -> list[tuple[Channel, Lead]]:
        seated = self._seating.players().items()
        return [(each.channel, each.lead) for seat, each in seated if player in (None, seat)]
