"""A mailbox is where the two ends of a tunnel meet. This module wraps magic-wormhole for asyncio.

magic-wormhole runs on Twisted, whose one reactor serves the whole process and cannot be started
twice. So the first mailbox starts it in a thread that is never stopped, unless the program already
runs it.

A mailbox therefore has two halves. `Mailbox` lives on the link's asyncio loop, and passes each call
to the reactor's thread. `_WormholeClient` lives in that thread, and hands what comes back to the
loop.
"""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import wormhole
from twisted.internet import reactor as _global_reactor
from wormhole import errors

from tiptap_actors.net.internet.cipher import KEY_BYTES

# Only programs with the same name meet. Change it if a tunnel's messages or packets change.
_APPLICATION = "tiptap-actors/invitation/1"

_reactor: Any = _global_reactor
_reactor_start_lock = threading.Lock()


class Keys(NamedTuple):
    """The keys of a tunnel's two directions, which both ends derive from the code."""

    to_host: bytes
    to_guest: bytes


class MailboxError(Exception):
    """The mailbox has closed while the tunnel was waiting for it.

    `is_about_the_code` is true if the code was wrong, or if more than one guest typed it.
    """

    def __init__(self, cause: object) -> None:
        super().__init__(str(cause))
        # The server calls a code "crowded" when more than one guest has typed it.
        is_crowded = isinstance(cause, errors.ServerError) and str(cause) == "crowded"
        self.is_about_the_code = is_crowded or isinstance(cause, errors.WrongPasswordError)


class Mailbox:
    """One end's place at the server. With no `code`, it asks the server for a new one.

    It has a future for each step of meeting the other end, which `wait_for` waits for. They are set
    in this order:

    - `welcomed`: the server has answered.
    - `code`: the code is known. (For a guest, which has given it, this may come first.)
    - `met`: the other end has come, with the right code or a wrong one.
    - `keys`: the other end has proved that its code is right.

    `closed` is set, with the cause, whenever the mailbox closes. `messages` is the queue of the
    other end's messages.
    """

    def __init__(self, url: str, code: str | None) -> None:
        loop = asyncio.get_running_loop()
        self.welcomed: asyncio.Future[None] = loop.create_future()
        self.code: asyncio.Future[str] = loop.create_future()
        self.met: asyncio.Future[None] = loop.create_future()
        self.keys: asyncio.Future[Keys] = loop.create_future()
        self.closed: asyncio.Future[object] = loop.create_future()
        self.messages: asyncio.Queue[bytes] = asyncio.Queue()

        self._client = _WormholeClient(self, loop)
        with _reactor_start_lock:
            _start_reactor()
        _reactor.callFromThread(self._client.open, url, code)

    async def wait_for(self, step: "asyncio.Future[Any]") -> None:
        """Wait until one of the futures is set. Raises MailboxError if the mailbox closes first."""
        await asyncio.wait([step, self.closed], return_when=asyncio.FIRST_COMPLETED)
        if not step.done():
            raise MailboxError(self.closed.result())

    def send(self, message: bytes) -> None:
        """Send the other end a private message. Each comes once and in order, however late."""
        _reactor.callFromThread(self._client.send, message)

    def redial(self) -> None:
        """Replace the connection to the server, which is dead if this machine's address changed."""
        _reactor.callFromThread(self._client.redial)

    async def close(self, seconds: float) -> None:
        """Tell the server that this end has gone, and stop trying after `seconds`."""
        _reactor.callFromThread(self._client.close)
        try:
            await asyncio.wait([self.closed], timeout=seconds)
        finally:
            _reactor.callFromThread(self._client.abandon)


@cache
def _start_reactor() -> None:
    """Run Twisted's reactor in a thread, unless it is running. The cache makes this happen once."""
    if not _reactor.running:
        options = {"installSignalHandlers": False}
        threading.Thread(target=_reactor.run, kwargs=options, name="twisted", daemon=True).start()


class _WormholeClient:
    """The half of a mailbox that runs in the reactor's thread.

    It is magic-wormhole's delegate, so magic-wormhole calls the methods that begin with
    `wormhole_`.
    """

    def __init__(self, mailbox: Mailbox, loop: asyncio.AbstractEventLoop) -> None:
        self._mailbox = mailbox
        self._loop = loop
        self._wormhole: Any = None
        self._is_open = False

    def open(self, url: str, code: str | None) -> None:
        """Connect to the server, and use the code, or ask for a new one if there is none."""
        try:
            self._wormhole = wormhole.create(_APPLICATION, url, _reactor, delegate=self)
        except Exception as error:  # each layer has its own errors for a URL that it dislikes
            self.wormhole_closed(error)
            return

        self._is_open = True
        if code is None:
            # By default a code has two words (`code_length=2`), and `parse_code` in `invitation`
            # accepts no other number of them.
            self._wormhole.allocate_code()
        else:
            self._wormhole.set_code(code)

    def send(self, message: bytes) -> None:
        if self._is_open:
            self._wormhole.send_message(message)

    def redial(self) -> None:
        if self._is_open:
            connector = self._hang_up()
            connector.startService()

    def close(self) -> None:
        if self._is_open:
            self._wormhole.close()

    def abandon(self) -> None:
        """Drop the connection for good, whether or not the server has heard of the closing."""
        if self._wormhole:
            self._hang_up()

    def _hang_up(self) -> Any:
        """Drop the connection to the server, and return the service that makes such connections.

        wormhole has no public call for this. By itself it takes a minute and a half to notice a
        dead connection, and then up to a minute between its tries.
        """
        rendezvous = self._wormhole._boss._RC
        if rendezvous._ws:
            rendezvous._ws.dropConnection(abort=True)
        rendezvous._connector.stopService()
        return rendezvous._connector

    def wormhole_got_welcome(self, _: object) -> None:
        self._set_future(self._mailbox.welcomed, None)

    def wormhole_got_code(self, code: str) -> None:
        self._set_future(self._mailbox.code, code)

    def wormhole_got_unverified_key(self, _: bytes) -> None:
        self._set_future(self._mailbox.met, None)

    def wormhole_got_verifier(self, _: bytes) -> None:
        """Derive the tunnel's keys, now that the other end has proved that it has the same code."""
        derive = self._wormhole.derive_key
        keys = Keys(derive("to host", KEY_BYTES), derive("to guest", KEY_BYTES))
        self._set_future(self._mailbox.keys, keys)

    def wormhole_got_versions(self, _: object) -> None:
        """Do nothing, since the match's own handshake compares versions."""

    def wormhole_got_message(self, message: bytes) -> None:
        self._call_in_loop(lambda: self._mailbox.messages.put_nowait(message))

    def wormhole_closed(self, result: object) -> None:
        self._is_open = False
        self._set_future(self._mailbox.closed, result)

    def _set_future(self, future: "asyncio.Future[Any]", value: object) -> None:
        """Have the link's loop set one of the mailbox's futures, unless it is already set."""

        def set_once() -> None:
            if not future.done():  # the server welcomes each new connection
                future.set_result(value)

        self._call_in_loop(set_once)

    def _call_in_loop(self, action: Callable[[], object]) -> None:
        with contextlib.suppress(RuntimeError):  # the link has closed its loop
            self._loop.call_soon_threadsafe(action)
