"""The host is the peer that every guest talks to. It alone decides what each seat's input is.

It has three statuses:

- "waiting": until every seat has a guest that has built the same first state.
- "playing": a seat's inputs are those that its guest sends, in order. While a seat has no guest,
  its inputs are 0, from the first tick for which the host has none. Guests hear of each other's
  inputs only from the host, so none of them can have heard anything else.
- "ended": after `close`. The game stands still, and guests are served until they have gone.
"""

import secrets
import time
from collections.abc import Callable, Hashable
from functools import partial
from operator import attrgetter
from typing import SupportsIndex

from tiptap_actors.net import limits
from tiptap_actors.net.host.chat import ChatRelay
from tiptap_actors.net.host.dispatch import Dispatcher
from tiptap_actors.net.host.guest_list import GuestList
from tiptap_actors.net.host.guest_record import GuestRecord
from tiptap_actors.net.host.match_log import MatchLog
from tiptap_actors.net.limits import checked_integer, checked_number
from tiptap_actors.net.match import Match, Start, build_game
from tiptap_actors.net.messages import Announcement, Chat, Welcome
from tiptap_actors.net.peer import Connection, Peer
from tiptap_actors.net.reports import FrameReport, Notice
from tiptap_actors.net.transport import roaming
from tiptap_actors.net.transport.channel import Channel
from tiptap_actors.net.transport.handshake import MAGIC, Applicant, Credentials, HostHandshake
from tiptap_actors.net.transport.links import Link
from tiptap_actors.rollback import Timeline

# A verdict is the handshake's decision to accept or refuse a guest. Limiting the verdicts also
# limits guesses at the password.
_MAX_VERDICTS_A_FRAME = 8
_MATCH_ID_BYTES = 8


class Host(Peer):
    """The peer that holds a match of `players` seats. If it `plays`, it has the first of them.

    `start(setup)` builds the game on every machine, and returns `(state, step)` or
    `(state, step, game)`. Guests must have the same `version` and `password`. Up to `window` steps
    run on predicted inputs. `tick_rate` is how often a second `frame` is called, and `timeout` is
    in seconds of `clock`. Up to `max_spectators` more guests may watch, and `local_players` is how
    many seats the host itself has.
    """

    # Unlike a guest, a host has these from the beginning.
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
        _check_setup(setup)
        players = checked_integer(players, "players", 2, limits.MAX_PLAYERS)
        window = checked_integer(window, "window", 0, limits.MAX_WINDOW_TICKS)
        tick_rate = checked_number(tick_rate, "tick_rate", 1, limits.MAX_TICK_RATE)
        if plays:
            self._host_seats = checked_integer(local_players, "local_players", 1, players)
        elif self._local_players > 1:
            raise ValueError("a host with plays=False has no seat, so it takes no local_players")
        self.input_delay = input_delay
        credentials = Credentials(version, password)

        self._local_inputs.seats = tuple(range(self._host_seats))
        self.seats = ["taken" if seat < self._host_seats else "empty" for seat in range(players)]
        welcome = Welcome(
            setup=setup,
            players=players,
            host_seats=self._host_seats,
            input_delay=self.input_delay,
            window=window,
            tick_rate=tick_rate,
            timeout=self._timeout,
            match_id=secrets.token_bytes(_MATCH_ID_BYTES),
        )

        self._match = Match(build_game(start, setup), players, window)
        self._log = MatchLog(self._match, self._notices)
        self._guests = GuestList(self._match, self._log, welcome)
        self._seating = self._guests.seating
        self._chat = ChatRelay(self._log)
        self._dispatcher = Dispatcher(self._match, self._log, self._guests, self._chat, clock)
        self._roaming = roaming.HostRoaming(self._guests.by_address, self._traffic)
        self._handshake = HostHandshake(credentials, self._seating.why_no_room)
        self.max_spectators = max_spectators
        # Failures that the link already has are from an earlier match, and get no notice.
        self._failed_addresses = set(self._traffic.failures())

    @property
    def guests(self) -> int:
        """How many guests are connected. After `close`, those that have yet to reach the end."""
        return len(self._guests.by_address)

    @property
    def max_spectators(self) -> int:
        """How many guests may watch, from 0 to 64. Lowering it removes the newest of them."""
        return self._seating.max_spectators

    @max_spectators.setter
    def max_spectators(self, limit: SupportsIndex) -> None:
        limit = checked_integer(limit, "max_spectators", 0, limits.MAX_SPECTATORS)
        self._guests.limit_spectators(limit)

    def kick(self, player: SupportsIndex) -> None:
        """Remove the guest that has this seat, with all its seats, and make its ticket void.

        Before the start the seats are free again, and after it they stay closed. It does nothing
        if no guest has or keeps the seat. Raises ValueError for a seat of the host's own.
        """
        seat = self._checked_guest_seat(player)
        if self.status != "ended":
            self._guests.kick(seat)

    def reopen(self, player: SupportsIndex) -> bool:
        """Give a seat that is reserved or closed to the next guest that comes, with no ticket.

        The seat's ticket becomes void, and that ticket's other seats are reopened too. A guest that
        still has the seat, but is silent, is given up at once. Returns False, and does nothing, if
        that guest is answering or the match has ended. Raises ValueError for the host's own seat.
        """
        seat = self._checked_guest_seat(player)
        if self.status == "ended":
            return False
        return self._guests.reopen(seat)

    def close(self) -> None:
        """End the match for everyone, and put the game back to the confirmed tick.

        The link stays open. The goodbye is sent several times. To reach a guest that is far behind
        or cut off just now, keep calling `frame` while there are `guests`.
        """
        if self.status == "ended":
            return
        self.status = "ended"
        self.reason = "closed"
        for guest in self._guests.by_address.values():
            self._guests.send_end(guest, "closed")
        for _ in range(limits.GOODBYE_PACKETS):
            self._send_packets(self._clock())
        self._match.end()

    def _checked_guest_seat(self, player: SupportsIndex) -> int:
        """Return the argument `player` as a seat. Raises ValueError unless it is a guest's."""
        seat = checked_integer(player, "player", 0, len(self.seats) - 1)
        if seat < self._host_seats:
            raise ValueError(f"player is {seat}, which is the host's own seat")
        return seat

    def _is_playing(self) -> bool:
        return self.status == "playing"

    def _send_chat(self, data: bytes) -> bool:
        """Send every guest a chat message, unless the match has ended or too many are pending."""
        if self.status == "ended" or not self._chat.has_room(sender=None):
            return False
        chat = Chat(self.player, data)
        self._chat.pass_on(chat, sender=None, guests=self._guests.by_address.values())
        return True

    def _connections(self, player: int | None) -> list[Connection]:
        """Return the connection of each guest's seat that is being played, or only of `player`."""
        return [
            Connection(guest.channel, guest.lead)
            for seat, guest in self._seating.playing_guests().items()
            if player is None or player == seat
        ]

    def _frame(self, report: FrameReport) -> None:
        """Receive packets, serve the guests, start or run the game, and send."""
        now = self._clock()
        self._receive_packets(now)
        self._note_link_failures()
        self._dispatcher.serve_guests(now)

        if self.status == "waiting" and self._seating.is_full:
            self.status = "playing"
            self._seating.has_started = True
            self._log.announce(Announcement("started", self.player, tick=0))
        if self.status == "playing":
            self._play(report)

        self._send_packets(now)

    def _receive_packets(self, now: float) -> None:
        """Give each packet that has come to a guest's channel, to roaming or to the handshake."""
        self._roaming.begin_frame()
        verdicts = 0
        for packet, sender in self._traffic.receive():
            if not packet.startswith(MAGIC):
                self._roaming.deliver(packet, sender, now)
            elif packet.startswith(roaming.ANSWER_PREFIX):
                self._roaming.take_answer(packet, sender)
            elif self.status != "ended" and verdicts < _MAX_VERDICTS_A_FRAME:
                gave_verdict = self._answer_handshake(packet, sender, now)
                if gave_verdict:
                    verdicts += 1

    def _answer_handshake(self, packet: bytes, sender: Hashable, now: float) -> bool:
        """Answer a packet of the handshake. Returns whether that accepted or refused a guest."""
        reply, verdict = self._handshake.answer(packet, sender, now, self._seating.seats_by_ticket)
        if reply:
            self._traffic.send(sender, reply)
        if verdict is None:
            return False

        if isinstance(verdict, Applicant):
            self._connect(verdict, sender, now)
        else:
            self._notices.append(Notice("refused", reason=verdict))
        return True

    def _connect(self, applicant: Applicant, address: Hashable, now: float) -> None:
        """Open a channel to a guest that the handshake has accepted, unless it has one.

        The handshake accepts a guest twice if the guest answers two Challenges, as it does if it is
        slow or if its address changes meanwhile. The session key is the same both times.
        """
        known_guest = self._guests.find_by_session_key(applicant.session_key)
        if known_guest is None:
            send_packet = partial(self._traffic.send, address)
            channel = Channel(send_packet, applicant.session_key, now, is_host=True)
            self._guests.connect(address, applicant, channel)
        elif not known_guest.channel.is_connected and address not in self._guests.by_address:
            self._roaming.move(known_guest, address)  # its cookie has proved the new address

    def _note_link_failures(self) -> None:
        """Give the game a notice for each address that the link has newly given up."""
        for address, failure in self._traffic.failures().items():
            if address not in self._failed_addresses:
                self._failed_addresses.add(address)
                self._notices.append(failure.notice())

    def _play(self, report: FrameReport) -> None:
        """Add the inputs of the host's own seats and of the empty ones, and run the game."""
        playing_guests = self._seating.playing_guests()
        lead_ticks = self._measure_greatest_lead(playing_guests)
        may_step = not self._pacer.should_wait(lead_ticks)

        if may_step:
            for message in self._local_inputs.take_due(self._match, report):
                self._log.add_input(message)

        # A seat that nobody is playing gets its inputs as far ahead as the host's own do.
        delayed_tick = self._match.timeline.tick + self.input_delay
        for seat in self._seating.guest_seats:
            if seat not in playing_guests:
                self._log.fill_with_zeros(seat, stop_tick=delayed_tick + 1)

        self._match.run(report, may_step)
        self._log.add_bookmark_if_due()

    def _measure_greatest_lead(self, playing_guests: dict[int, GuestRecord]) -> float:
        """Update the host's lead over each player, and return the greatest, in ticks.

        The host waits for some frames if that lead is too great (see `pacing`). Two kinds of player
        do not count, so that the others are not slowed for them. The lead over an interrupted
        player is out of date. A player who has not yet given an input may still be catching up.
        """
        tick = self._match.timeline.tick
        leads = []
        for seat, guest in playing_guests.items():
            if seat != guest.seats[0]:  # a guest with several seats is measured once
                continue
            has_given_input = self._match.input_counts[seat] > guest.first_input_tick
            if guest.is_interrupted or not has_given_input:
                continue
            if guest.channel.heard_since_flush:  # an older packet would make the lead seem greater
                guest.lead.measure(tick, guest.channel.remote_progress)
            leads.append(guest.lead.ticks)
        return max(leads, default=0.0)

    def _send_packets(self, now: float) -> None:
        """Send each guest this frame's packet, and some more if it has a backlog.

        Each guest may have one extra packet. The guests share a few spare ones beyond that, and the
        guest that has waited longest for its turn at them comes first.
        """
        is_closing = self.status == "ended"
        spare_packets = limits.BACKLOG_PACKETS_A_FRAME
        guests = sorted(self._guests.by_address.values(), key=attrgetter("last_backlog_turn_at"))
        for guest in guests:
            # A kicked guest is sent a packet only in answer to one of its own.
            if guest.is_kicked and not guest.channel.heard_since_flush:
                continue
            self._log.feed(guest)
            progress = guest.progress_at_end or self._match.progress(guest.lead.advantage)
            used_packets = guest.channel.flush(progress, now, 1 + spare_packets, closing=is_closing)
            if used_packets > 1:
                spare_packets -= used_packets - 1
                guest.last_backlog_turn_at = now


def _check_setup(setup: object) -> None:
    if not isinstance(setup, bytes):
        raise TypeError(f"setup must be bytes, not {type(setup).__name__}")
    if len(setup) > limits.MAX_SETUP_BYTES:
        raise ValueError(f"setup has {len(setup)} bytes; the limit is {limits.MAX_SETUP_BYTES}")
