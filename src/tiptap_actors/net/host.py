"""The host is the peer that every guest talks to. It alone decides what each seat's input is.

It has three statuses:

- "waiting": until every seat has a guest that has built the same first state.
- "playing": a seat's inputs are those that its guest sends, in order. While it has no guest they
  are 0, from the first tick that the host lacks. Nobody has heard anything else from the host, so
  nobody can disagree.
- "ended": after `close`. The game stands still, and guests are served until they have gone.
"""

import secrets
import time
from collections.abc import Callable, Hashable
from functools import partial
from operator import attrgetter
from typing import SupportsIndex

from tiptap_actors.net import limits, roaming
from tiptap_actors.net.channel import Channel
from tiptap_actors.net.chat import ChatRelay
from tiptap_actors.net.dispatch import Dispatcher
from tiptap_actors.net.handshake import MAGIC, Applicant, Credentials, HostHandshake
from tiptap_actors.net.links import Link
from tiptap_actors.net.log import Log
from tiptap_actors.net.match import Match, Start, started
from tiptap_actors.net.members import Members
from tiptap_actors.net.messages import Announcement, Chat, Welcome
from tiptap_actors.net.pacing import Lead
from tiptap_actors.net.peer import Peer
from tiptap_actors.net.reports import FrameReport, Notice
from tiptap_actors.rollback import Timeline

_MAX_VERDICTS_A_FRAME = 8  # which also limits guesses at the password


class Host(Peer):
    """Holds a match for `players` seats, and has the first `local_players` if it `plays`.

    `start(setup)` builds the game on every machine, and returns `(state, step)` or
    `(state, step, game)`. Guests must have the same `version` and `password`. Up to `window` steps
    run on predicted inputs. `tick_rate` is how often a second `frame` is called, and `timeout` is
    in seconds of `clock`. Up to `max_spectators` more guests may watch.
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
        local_players: SupportsIndex = 1,
        input_delay: SupportsIndex = 2,
        window: SupportsIndex = 12,
        tick_rate: float = 60,
        max_spectators: SupportsIndex = limits.MAX_SPECTATORS,
        timeout: float = limits.DEFAULT_TIMEOUT_SECONDS,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        super().__init__(start, link, local_players, timeout, clock)
        if not isinstance(setup, bytes):
            raise TypeError(f"setup must be bytes, not {type(setup).__name__}")
        if len(setup) > limits.MAX_SETUP_BYTES:
            raise ValueError(f"setup has {len(setup)} bytes; the limit is {limits.MAX_SETUP_BYTES}")
        seats = limits.count(players, "players", 2, limits.MAX_PLAYERS)
        ahead = limits.count(window, "window", 0, limits.MAX_WINDOW_TICKS)
        rate = limits.number(tick_rate, "tick_rate", 1, limits.MAX_TICK_RATE)
        if not plays and self._local_players > 1:
            raise ValueError("a host with plays=False has no seat, so it takes no local_players")
        self._host_seats = limits.count(local_players, "local_players", 1, seats) if plays else 0
        self.input_delay, self._local.seats = input_delay, tuple(range(self._host_seats))
        credentials = Credentials(version, password)
        match_id = secrets.token_bytes(8)
        welcome = Welcome(
            setup, seats, self._host_seats, self.input_delay, ahead, rate, self._timeout, match_id
        )
        self._match = Match(started(start, setup), seats, ahead)
        self.seats = ["taken" if seat < self._host_seats else "empty" for seat in range(seats)]
        self._log = Log(self._match, self._notices)
        self._members = Members(self._match, self._log, welcome, self._timeout)
        self._seating, self._relay = self._members.seating, ChatRelay(self._log)
        self._dispatcher = Dispatcher(self._match, self._log, self._members, self._relay, clock)
        self._roaming = roaming.Roaming(self._members.by_address, self._traffic)
        self._handshake = HostHandshake(credentials, self._seating.why_no_room)
        self.max_spectators = max_spectators
        self._failed_addresses = set(self._traffic.failures())  # those of an earlier match

    @property
    def guests(self) -> int:
        """How many guests are connected. After `close`, those that have yet to reach the end."""
        return len(self._members.by_address)

    @property
    def max_spectators(self) -> int:
        """How many guests may watch, from 0 to 64. Lowering it removes the newest of them."""
        return self._seating.max_spectators

    @max_spectators.setter
    def max_spectators(self, most: SupportsIndex) -> None:
        checked = limits.count(most, "max_spectators", 0, limits.MAX_SPECTATORS)
        self._members.limit_spectators(checked)

    def kick(self, player: SupportsIndex) -> None:
        """Remove the guest that has this seat, with all its seats, and make its ticket void.

        Before the start the seats are free again, and after it they stay closed. It does nothing
        if no guest has or keeps the seat. Raises ValueError for a seat of the host's own.
        """
        seat = self._guest_seat(player)
        if self.status != "ended":
            self._members.kick(seat)

    def reopen(self, player: SupportsIndex) -> bool:
        """Give a seat that is reserved or closed to the next guest that comes, with no ticket.

        The seat's ticket becomes void, and that ticket's other seats are reopened too. A guest that
        still has the seat, but is silent, is given up at once. Returns False, and does nothing, if
        that guest is answering or the match has ended. Raises ValueError for the host's own seat.
        """
        seat = self._guest_seat(player)
        return self.status != "ended" and self._members.reopen(seat)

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

    def _guest_seat(self, player: SupportsIndex) -> int:
        seat = limits.count(player, "player", 0, len(self.seats) - 1)
        if seat < self._host_seats:
            raise ValueError(f"player is {seat}, which is the host's own seat")
        return seat

    def _is_playing(self) -> bool:
        return self.status == "playing"

    def _send_chat(self, data: bytes) -> bool:
        if self.status == "ended" or not self._relay.has_room(None):
            return False
        self._relay.pass_on(Chat(self.player, data), None, self._members.by_address.values())
        return True

    def _frame(self, report: FrameReport) -> None:
        now, seating = self._clock(), self._seating
        self._receive(now)
        self._note_link_failures()
        self._dispatcher.poll(now)
        if self.status == "waiting" and len(seating.seated) == len(seating.guest_seats):
            self.status, seating.started = "playing", True
            self._log.announce(Announcement("started", self.player, 0))
        if self.status == "playing":
            self._play(report)
        self._flush(now)

    def _receive(self, now: float) -> None:
        verdicts = 0
        self._roaming.begin_frame()
        for packet, sender in self._traffic.packets():
            if not packet.startswith(MAGIC):
                self._roaming.deliver(packet, sender, now)
            elif packet.startswith(roaming.ANSWER):
                self._roaming.take_answer(packet, sender)
            elif self.status != "ended" and verdicts < _MAX_VERDICTS_A_FRAME:
                verdicts += self._answer_handshake(packet, sender, now)

    def _note_link_failures(self) -> None:
        for address, failure in self._traffic.failures().items():
            if address not in self._failed_addresses:
                self._failed_addresses.add(address)
                self._notices.append(failure.notice())

    def _answer_handshake(self, packet: bytes, sender: Hashable, now: float) -> bool:
        reply, verdict = self._handshake.answer(packet, sender, now, self._seating.tickets)
        if reply:
            self._traffic.send(sender, reply)
        if isinstance(verdict, Applicant):
            self._connect(verdict, sender, now)
        elif verdict:
            self._notices.append(Notice("refused", reason=verdict))
        return verdict is not None

    def _connect(self, applicant: Applicant, address: Hashable, now: float) -> None:
        """A guest answers two challenges if it is slow, or if its address changes meanwhile."""
        known = self._members.with_key(applicant.key)
        if known is None:
            channel = Channel(partial(self._traffic.send, address), applicant.key, True, now)
            self._members.connect(address, applicant, channel)
        elif not known.channel.connected and address not in self._members.by_address:
            self._roaming.move(known, address)  # its cookie has proved the address

    def _play(self, report: FrameReport) -> None:
        match, log, tick = self._match, self._log, self._match.timeline.tick
        players, leads = self._seating.players(), []
        for seat, member in players.items():
            is_giving_inputs = match.counts[seat] > member.first_tick and not member.interrupted
            if is_giving_inputs and seat == member.seats[0]:
                if member.channel.heard_since_flush:
                    member.lead.measure(tick, member.channel.progress)
                leads.append(member.lead.ticks)
        may_step = not self._pacer.should_wait(max(leads, default=0.0))
        if may_step:
            for given in self._local.take(match, report):
                log.add_input(given)
        for seat in self._seating.guest_seats:
            if seat not in players:
                log.fill(seat, tick + self.input_delay + 1)
        match.run(report, may_step)
        log.bookmark()

    def _flush(self, now: float) -> None:
        """Each guest may have one packet of backlog, and they take turns at a few more."""
        spare = limits.BACKLOG_PACKETS_A_FRAME
        for member in sorted(self._members.by_address.values(), key=attrgetter("last_turn_at")):
            if member.kicked and not member.channel.heard_since_flush:  # it is only answered
                continue
            self._log.feed(member)
            progress = member.last_progress or self._match.progress(member.lead.advantage)
            if sent := member.channel.flush(progress, now, 1 + spare, self.status == "ended"):
                spare -= sent - 1
                if sent > 1:
                    member.last_turn_at = now

    def _connections(self, player: int | None) -> list[tuple[Channel, Lead]]:
        seated = self._seating.players().items()
        return [(each.channel, each.lead) for seat, each in seated if player in (None, seat)]
