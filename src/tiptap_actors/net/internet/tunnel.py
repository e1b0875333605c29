"""A tunnel joins the host to one guest, from the invitation until either closes its link.

- The two ends meet at the mailbox, and keep it, and their keys, for as long as the tunnel lasts.
- To find a route, both ends make an *attempt* with the same number, and send each other an *offer*
  of their addresses for it. An end that gets an offer with a higher number than its own attempt has
  gives its own up, and joins the later one.
- An end sends an empty packet when the game has sent nothing lately. So silence means that the
  route is broken, and not that the other game is paused or loading.
- After a second of silence, an end makes new attempts until it hears something. It keeps using the
  old route meanwhile, since most outages end by themselves.
- Only the first connection can fail. Later, it is for the match to decide how long to wait.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec

from tiptap_actors.net.internet.cipher import Cipher
from tiptap_actors.net.internet.invitation import Invitation
from tiptap_actors.net.internet.mailbox import Keys, Mailbox, MailboxError
from tiptap_actors.net.internet.routes import Offer, Route
from tiptap_actors.net.internet.servers import Servers
from tiptap_actors.net.reports import LinkFailure

# The limits on making the first connection. They add up to less than `MAX_CONNECTING_SECONDS`, so a
# guest learns why its link has failed before it gives up by itself.
MAILBOX_SECONDS = 8.0  # for the mailbox server to answer
MEETING_SECONDS = 8.0  # for the two ends to agree on a key
ROUTE_SECONDS = 12.0  # for all the attempts at a first route

# The limits on one attempt.
FIRST_GATHERING_SECONDS = 1.0  # for the STUN server and the relay to answer, in the first attempt
LATER_GATHERING_SECONDS = 1.5  # for the same in later attempts
OFFER_SECONDS = 2.5  # for the other end's offer, which must allow for that end's gathering
CHECKING_SECONDS = 4.0  # for a pair of addresses to work

KEEP_ALIVE_SECONDS = 0.2  # an end that has sent nothing for this long sends an empty packet
SILENT_SECONDS = 1.0  # an end that has heard nothing for this long looks for a new route
ABANDON_SECONDS = 600.0  # and after this long it stops, as the server forgets a mailbox about then
CLOSING_SECONDS = 1.0  # for the mailbox to close, and again for the routes

_POLL_SECONDS = 0.1
_MAX_UNSENT_PACKETS = 256
_MAX_DETAIL_CHARACTERS = 200


class Goodbye(msgspec.Struct, frozen=True, array_like=True, tag="goodbye"):
    """The mailbox message of an end that has closed, so that the other stops looking for it."""


_decode_message = msgspec.msgpack.Decoder(Offer | Goodbye).decode


class _ConnectingError(Exception):
    """The first connection has failed, for the reason in `failure`."""

    def __init__(self, failure: LinkFailure) -> None:
        self.failure = failure


class Tunnel:
    """One end of a tunnel. It is the host's end if the invitation has no code yet.

    The tunnel keeps `invitation` up to date, and calls `deliver` with each packet that comes from
    the other game. Its methods must be called in the link's thread.
    """

    # `run` sets the first of these, and the second is set when the two ends have met.
    _mailbox: Mailbox
    _cipher: Cipher

    def __init__(
        self, servers: Servers, invitation: Invitation, deliver: Callable[[bytes], None]
    ) -> None:
        self.invitation = invitation
        self._servers = servers
        self._deliver = deliver
        self._is_host = invitation.code is None

        # The route in use, and its packets.
        self._route: Route | None = None
        self._unsent_packets: asyncio.Queue[bytes] = asyncio.Queue(_MAX_UNSENT_PACKETS)
        self._sent_at = time.monotonic()
        self._heard_at = time.monotonic()

        # The latest attempt at a route.
        self._attempt_number = 0
        self._attempt_task: asyncio.Task[None] | None = None
        self._has_relay = False  # whether this end's offer had an address on the relay

        # What the other end has said through the mailbox.
        self._remote_offer: Offer | None = None
        self._offer_came = asyncio.Event()
        self._remote_has_left = False

        # When the tunnel closes, it cancels the first of these and waits for the second.
        self._tasks: set[asyncio.Task[None]] = set()
        self._discard_tasks: set[asyncio.Task[None]] = set()

    def send(self, data: bytes) -> None:
        """Send a packet, or lose it if there is no route or too many are waiting."""
        if self._route and not self._unsent_packets.full():
            self._unsent_packets.put_nowait(data)
            self._sent_at = time.monotonic()

    async def run(self) -> None:
        """Make the tunnel and keep it up, until it fails, the other end goes or it is cancelled."""
        self._mailbox = Mailbox(self._servers.mailbox, self.invitation.code)
        try:
            await self._meet_at_mailbox()
            self._start_task(self._read_mailbox())
            self._start_task(self._send_packets())
            await self._find_first_route()
            await self._keep_route()
        except _ConnectingError as error:
            self.invitation.failure = error.failure
            self.invitation.status = "failed"
        finally:
            await self._close()

    async def _meet_at_mailbox(self) -> None:
        """Meet the other end, and make the cipher. Raises _ConnectingError if that fails."""
        try:
            self.invitation.code = await self._wait_for_code()
            keys = await self._wait_for_keys()
        except MailboxError as error:
            if error.is_about_the_code:
                raise _ConnectingError(LinkFailure("code")) from None
            detail = str(error)[:_MAX_DETAIL_CHARACTERS]
            raise _ConnectingError(LinkFailure("mailbox", detail)) from None

        if self._is_host:
            self._cipher = Cipher(sending_key=keys.to_guest, receiving_key=keys.to_host)
        else:
            self._cipher = Cipher(sending_key=keys.to_host, receiving_key=keys.to_guest)
        self.invitation.status = "connecting"

    async def _wait_for_code(self) -> str:
        """Wait for the mailbox server to answer, and return the code, which for a host is new."""
        mailbox = self._mailbox
        try:
            async with asyncio.timeout(MAILBOX_SECONDS):
                await mailbox.wait_for(mailbox.welcomed)
                await mailbox.wait_for(mailbox.code)
        except TimeoutError:
            raise _ConnectingError(LinkFailure("mailbox")) from None
        return mailbox.code.result()

    async def _wait_for_keys(self) -> Keys:
        """Wait for the other end to come with the same code, and return the keys made from it."""
        mailbox = self._mailbox
        if self._is_host:  # a host waits for its guest for as long as it takes
            await mailbox.wait_for(mailbox.met)
        try:
            # With a wrong number or a used code, a guest waits in a mailbox that has no host.
            async with asyncio.timeout(MEETING_SECONDS):
                await mailbox.wait_for(mailbox.keys)
        except TimeoutError:
            raise _ConnectingError(LinkFailure("code")) from None
        return mailbox.keys.result()

    async def _find_first_route(self) -> None:
        """Make attempts until one finds a route. Raises _ConnectingError if none does in time."""
        deadline = time.monotonic() + ROUTE_SECONDS
        while not self._route:
            if self._remote_has_left or time.monotonic() > deadline:
                raise _ConnectingError(LinkFailure("route", self._why_no_route()))
            self._join_later_attempt()
            if not self._is_attempting():
                self._begin_attempt(self._attempt_number + 1)
            await asyncio.sleep(_POLL_SECONDS)

    def _why_no_route(self) -> str:
        """Return the likeliest cause of finding no route, as the detail of a `LinkFailure`."""
        if self._servers.turn is None:
            return "these two networks need a relay, and the game names none"
        if not self._has_relay:
            return "the relay does not answer, or refuses the login"
        return "the relay answers, so check that it is set up to pass packets on"

    async def _keep_route(self) -> None:
        """Keep the route alive, and replace it if it falls silent, until the other end is gone."""
        while not self._remote_has_left and self._silent_seconds() < ABANDON_SECONDS:
            if time.monotonic() - self._sent_at > KEEP_ALIVE_SECONDS:
                self.send(b"")
            self._join_later_attempt()
            if self._silent_seconds() > SILENT_SECONDS and not self._is_attempting():
                self._mailbox.redial()
                self._begin_attempt(self._attempt_number + 1)
            await asyncio.sleep(_POLL_SECONDS)

    def _silent_seconds(self) -> float:
        """Return how long it is since a packet came from the other end, or a route was found."""
        return time.monotonic() - self._heard_at

    async def _read_mailbox(self) -> None:
        """Note each offer or goodbye from the other end, and skip any malformed message."""
        while True:
            try:
                message = _decode_message(await self._mailbox.messages.get())
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue
            if isinstance(message, Goodbye):
                self._remote_has_left = True
            elif message.attempt >= self._attempt_number:
                self._remote_offer = message
                self._offer_came.set()

    def _join_later_attempt(self) -> None:
        """Join the other end's attempt, if it is later than this end's.

        This is polled, and not done as each offer comes, so that a flood of offers opens few
        routes.
        """
        if self._remote_offer and self._remote_offer.attempt > self._attempt_number:
            self._begin_attempt(self._remote_offer.attempt)

    def _is_attempting(self) -> bool:
        return self._attempt_task is not None and not self._attempt_task.done()

    def _begin_attempt(self, number: int) -> None:
        """Begin an attempt in the background, and cancel any that is still going on."""
        if self._attempt_task:
            self._attempt_task.cancel()
        self._attempt_number = number
        self._attempt_task = self._start_task(self._attempt_route(number))

    async def _attempt_route(self, number: int) -> None:
        """Make one attempt: exchange offers, try the addresses, and use the route if it works."""
        gathering_seconds = FIRST_GATHERING_SECONDS if number == 1 else LATER_GATHERING_SECONDS
        route = Route(self._servers, self._is_host, gathering_seconds)

        offer_seconds = OFFER_SECONDS
        if self._route:
            # Wait a tenth as long as the silence has lasted, so that attempts become rarer the
            # longer the other end is gone. Each attempt makes work for the servers.
            offer_seconds = max(OFFER_SECONDS, self._silent_seconds() / 10)

        try:
            with contextlib.suppress(TimeoutError):
                own_offer = await route.make_offer(number)
                candidates = own_offer.candidates
                self._has_relay = any(candidate.kind == "relay" for candidate in candidates)
                self._mailbox.send(msgspec.msgpack.encode(own_offer))

                async with asyncio.timeout(offer_seconds):
                    remote_offer = await self._wait_for_offer(number)
                async with asyncio.timeout(CHECKING_SECONDS):
                    await route.connect_to(remote_offer)
                self._use_route(route)
        finally:
            if route is not self._route:
                self._discard_route(route)

    async def _wait_for_offer(self, number: int) -> Offer:
        """Return the other end's offer for an attempt, once it has come."""
        while self._remote_offer is None or self._remote_offer.attempt != number:
            self._offer_came.clear()
            await self._offer_came.wait()
        return self._remote_offer

    def _use_route(self, route: Route) -> None:
        """Send and receive by a new route from now on, and discard the old one."""
        if self._route:
            self._discard_route(self._route)
        self._route = route
        self._heard_at = time.monotonic()
        self._start_task(self._receive_packets(route))
        self.invitation.relayed = route.is_relayed
        self.invitation.status = "connected"

    async def _send_packets(self) -> None:
        """Encrypt each packet that `send` has queued, and send it by the route that is in use."""
        while True:
            data = await self._unsent_packets.get()
            assert self._route is not None
            with contextlib.suppress(ConnectionError):  # aioice closes a route that stays silent
                await self._route.send(self._cipher.encrypt(data))

    async def _receive_packets(self, route: Route) -> None:
        """Decrypt and deliver the packets that come by one route, until that route is closed."""
        with contextlib.suppress(ConnectionError):  # the route has been closed
            while True:
                data = self._cipher.decrypt(await route.recv())
                if data is None:
                    continue
                self._heard_at = time.monotonic()
                if data:  # an empty packet only keeps the route alive
                    self._deliver(data)

    def _start_task(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        """Run a coroutine in the background, until it ends or the tunnel closes."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _discard_route(self, route: Route) -> None:
        """Close a route in the background, since a relay that is out of reach makes that slow."""
        task = asyncio.create_task(route.discard())
        self._discard_tasks.add(task)
        task.add_done_callback(self._discard_tasks.discard)

    async def _close(self) -> None:
        """Send `Goodbye`, stop the tasks, and wait a little for the mailbox and routes to close."""
        # The game's last packets, which say that its peer has closed, may still be in the queue.
        # One turn of the loop lets `_send_packets` send them all, since sending does not wait.
        await asyncio.sleep(0)
        if self._mailbox.keys.done():  # without the keys, the other end could not read a message
            self._mailbox.send(msgspec.msgpack.encode(Goodbye()))

        for task in self._tasks:
            task.cancel()
        if self._route:
            self._discard_route(self._route)
            self._route = None  # so that `send` drops any further packet

        # The mailbox comes first. A cancelled attempt discards its route during this wait, and only
        # then is that route's task in `_discard_tasks`.
        await self._mailbox.close(CLOSING_SECONDS)
        if self._discard_tasks:
            await asyncio.wait(self._discard_tasks, timeout=CLOSING_SECONDS)
