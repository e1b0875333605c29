"""A tunnel joins the host to one guest, from the invitation until either closes its link.

- The two ends meet at the mailbox, and keep it, and their keys, for as long as the tunnel lasts.
- To find a route, both make an *attempt* with the same number, and send each other their offers
  for it. An end that gets an offer with a higher number than its own joins that attempt.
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
from tiptap_actors.net.internet.mailbox import Mailbox, MailboxError
from tiptap_actors.net.internet.routes import Offer, Route
from tiptap_actors.net.internet.servers import Servers
from tiptap_actors.net.reports import LinkFailure

# These three add up to less than the time for which a guest waits for its link.
MAILBOX_SECONDS = 8.0
MEETING_SECONDS = 8.0
ROUTE_SECONDS = 12.0

OFFER_SECONDS = 2.5  # for the other end's offer, which must allow for its patience
CHECKING_SECONDS = 4.0
FIRST_PATIENCE_SECONDS = 1.0  # see `Route`
LATER_PATIENCE_SECONDS = 1.5
KEEP_ALIVE_SECONDS = 0.2
SILENT_SECONDS = 1.0
ABANDON_SECONDS = 600.0  # about when the server forgets a mailbox
CLOSING_SECONDS = 1.0
_POLL_SECONDS = 0.1
_MAX_UNSENT_PACKETS = 256


class Goodbye(msgspec.Struct, frozen=True, array_like=True, tag="goodbye"):
    """The other end has closed, so there is no use in looking for it."""


_decode = msgspec.msgpack.Decoder(Offer | Goodbye).decode


class _FailedError(Exception):
    def __init__(self, failure: LinkFailure) -> None:
        self.failure = failure


class Tunnel:
    """One end. It is the host's if the invitation has no code yet. `deliver` gets each packet."""

    # These two are set as soon as the tunnel has got so far.
    _mailbox: Mailbox
    _cipher: Cipher

    def __init__(
        self, servers: Servers, invitation: Invitation, deliver: Callable[[bytes], None]
    ) -> None:
        self.invitation = invitation
        self._servers = servers
        self._deliver = deliver
        self._is_host = invitation.code is None
        self._unsent: asyncio.Queue[bytes] = asyncio.Queue(_MAX_UNSENT_PACKETS)
        self._sent_at = self._heard_at = time.monotonic()
        self._route: Route | None = None
        self._attempt = 0
        self._attempt_task: asyncio.Task[None] | None = None
        self._their_offer: Offer | None = None
        self._offer_came = asyncio.Event()
        self._has_relay = False
        self._has_left = False  # whether the other end has said goodbye
        self._tasks: set[asyncio.Task[None]] = set()
        self._discarding: set[asyncio.Task[None]] = set()

    def send(self, data: bytes) -> None:
        """Send a packet, or lose it if there is no route."""
        if self._route and not self._unsent.full():
            self._unsent.put_nowait(data)
            self._sent_at = time.monotonic()

    async def run(self) -> None:
        """Make the tunnel and keep it up, until it fails, the other end goes or it is cancelled."""
        self._mailbox = Mailbox(self._servers.mailbox, self.invitation.code)
        try:
            await self._meet()
            self._start(self._read_mailbox())
            self._start(self._send_packets())
            await self._find_first_route()
            await self._keep_route()
        except _FailedError as error:
            self.invitation.failure = error.failure
            self.invitation.status = "failed"
        finally:
            await self._close()

    async def _meet(self) -> None:
        mailbox = self._mailbox
        try:
            try:
                async with asyncio.timeout(MAILBOX_SECONDS):
                    await mailbox.wait_for(mailbox.welcomed)
                    await mailbox.wait_for(mailbox.code)
            except TimeoutError:
                raise _FailedError(LinkFailure("mailbox")) from None
            self.invitation.code = mailbox.code.result()
            if self._is_host:  # it waits for its guest for as long as it takes
                await mailbox.wait_for(mailbox.met)
            # With a wrong number or a used code, a guest waits in a mailbox that has no host.
            async with asyncio.timeout(MEETING_SECONDS):
                await mailbox.wait_for(mailbox.keys)
        except TimeoutError:
            raise _FailedError(LinkFailure("code")) from None
        except MailboxError as error:
            if error.is_about_the_code:
                raise _FailedError(LinkFailure("code")) from None
            raise _FailedError(LinkFailure("mailbox", str(error)[:200])) from None
        keys = mailbox.keys.result()
        if self._is_host:
            self._cipher = Cipher(keys.to_guest, keys.to_host)
        else:
            self._cipher = Cipher(keys.to_host, keys.to_guest)
        self.invitation.status = "connecting"

    async def _find_first_route(self) -> None:
        deadline = time.monotonic() + ROUTE_SECONDS
        while not self._route:
            if self._has_left or time.monotonic() > deadline:
                raise _FailedError(LinkFailure("route", self._why_no_route()))
            self._join_later_attempt()
            if not self._is_attempting():
                self._begin_attempt(self._attempt + 1)
            await asyncio.sleep(_POLL_SECONDS)

    def _why_no_route(self) -> str:
        if self._servers.turn is None:
            return "these two networks need a relay, and the game names none"
        if not self._has_relay:
            return "the relay does not answer, or refuses the login"
        return "the relay answers, so check that it is set up to pass packets on"

    async def _keep_route(self) -> None:
        while not self._has_left and self._silence() < ABANDON_SECONDS:
            if time.monotonic() - self._sent_at > KEEP_ALIVE_SECONDS:
                self.send(b"")
            self._join_later_attempt()
            if self._silence() > SILENT_SECONDS and not self._is_attempting():
                self._mailbox.redial()
                self._begin_attempt(self._attempt + 1)
            await asyncio.sleep(_POLL_SECONDS)

    def _silence(self) -> float:
        return time.monotonic() - self._heard_at

    async def _read_mailbox(self) -> None:
        while True:
            try:
                message = _decode(await self._mailbox.messages.get())
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue
            if isinstance(message, Goodbye):
                self._has_left = True
            elif message.attempt >= self._attempt:
                self._their_offer = message
                self._offer_came.set()

    def _join_later_attempt(self) -> None:
        """Join the other end's attempt. This is polled, so a flood of offers opens few routes."""
        if self._their_offer and self._their_offer.attempt > self._attempt:
            self._begin_attempt(self._their_offer.attempt)

    def _is_attempting(self) -> bool:
        return self._attempt_task is not None and not self._attempt_task.done()

    def _begin_attempt(self, number: int) -> None:
        if self._attempt_task:
            self._attempt_task.cancel()
        self._attempt = number
        self._attempt_task = self._start(self._attempt_route(number))

    async def _attempt_route(self, number: int) -> None:
        patience = FIRST_PATIENCE_SECONDS if number == 1 else LATER_PATIENCE_SECONDS
        route = Route(self._servers, self._is_host, patience)
        # The longer the other end has been gone, the less often the servers are troubled.
        seconds = max(OFFER_SECONDS, self._silence() / 10 if self._route else 0)
        try:
            with contextlib.suppress(TimeoutError):
                own_offer = await route.make_offer(number)
                self._has_relay = any(each.kind == "relay" for each in own_offer.candidates)
                self._mailbox.send(msgspec.msgpack.encode(own_offer))
                async with asyncio.timeout(seconds):
                    their_offer = await self._wait_for_offer(number)
                async with asyncio.timeout(CHECKING_SECONDS):
                    await route.follow(their_offer)
                self._use(route)
        finally:
            if route is not self._route:
                self._discard(route)

    async def _wait_for_offer(self, number: int) -> Offer:
        while self._their_offer is None or self._their_offer.attempt != number:
            self._offer_came.clear()
            await self._offer_came.wait()
        return self._their_offer

    def _use(self, route: Route) -> None:
        if self._route:
            self._discard(self._route)
        self._route = route
        self._heard_at = time.monotonic()
        self._start(self._receive_packets(route))
        self.invitation.relayed = route.is_relayed
        self.invitation.status = "connected"

    async def _send_packets(self) -> None:
        while True:
            data = await self._unsent.get()
            assert self._route is not None
            with contextlib.suppress(ConnectionError):  # aioice closes a route that stays silent
                await self._route.send(self._cipher.encrypt(data))

    async def _receive_packets(self, route: Route) -> None:
        with contextlib.suppress(ConnectionError):  # the route has been closed
            while True:
                data = self._cipher.decrypt(await route.recv())
                if data is not None:
                    self._heard_at = time.monotonic()
                if data:
                    self._deliver(data)

    def _start(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _discard(self, route: Route) -> None:
        """Close a route in the background, since a relay that is out of reach makes that slow."""
        task = asyncio.create_task(route.discard())
        self._discarding.add(task)
        task.add_done_callback(self._discarding.discard)

    async def _close(self) -> None:
        await asyncio.sleep(0)  # the match's own goodbye may still be waiting to be sent
        if self._mailbox.keys.done():
            self._mailbox.send(msgspec.msgpack.encode(Goodbye()))
        for task in self._tasks:
            task.cancel()
        if self._route:
            self._discard(self._route)
            self._route = None
        await self._mailbox.close(CLOSING_SECONDS)
        if self._discarding:
            await asyncio.wait(self._discarding, timeout=CLOSING_SECONDS)
