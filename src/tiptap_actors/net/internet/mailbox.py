"""A mailbox is where the two ends of a tunnel meet. This module wraps magic-wormhole for asyncio.

magic-wormhole runs on Twisted, whose one reactor serves the whole process and cannot be started
twice. So the first mailbox starts it in a thread that is never stopped, unless the program already
runs it. Calls go to that thread, and what comes back is handed to the link's asyncio loop.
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
_starting = threading.Lock()


class Keys(NamedTuple):
    to_host: bytes
    to_guest: bytes


class MailboxError(Exception):
    """The mailbox has closed before its time."""

    def __init__(self, cause: object) -> None:
        super().__init__(str(cause))
        # The server calls a code "crowded" when more than one guest has typed it.
        is_crowded = isinstance(cause, errors.ServerError) and str(cause) == "crowded"
        self.is_about_the_code = is_crowded or isinstance(cause, errors.WrongPasswordError)


class Mailbox:
    """One end's place at the server. With no `code`, it asks the server for a new one.

    Its futures are set in the order in which they are listed. Wait for them with `wait_for`.
    """

    def __init__(self, url: str, code: str | None) -> None:
        loop = asyncio.get_running_loop()
        self.welcomed: asyncio.Future[None] = loop.create_future()
        self.code: asyncio.Future[str] = loop.create_future()
        self.met: asyncio.Future[None] = loop.create_future()
        """The other end has come, with the right code or a wrong one."""
        self.keys: asyncio.Future[Keys] = loop.create_future()
        self.closed: asyncio.Future[object] = loop.create_future()
        self.messages: asyncio.Queue[bytes] = asyncio.Queue()
        self._client = _Client(self, loop)
        with _starting:
            _start_reactor()
        _reactor.callFromThread(self._client.open, url, code)

    async def wait_for(self, step: "asyncio.Future[Any]") -> None:
        """Wait until one of the futures is set. Raises MailboxError if the mailbox closes first."""
        await asyncio.wait([step, self.closed], return_when=asyncio.FIRST_COMPLETED)
        if not step.done():
            raise MailboxError(self.closed.result())

    def send(self, message: bytes) -> None:
        """Send the other end a private message. It gets them once and in order, in the end."""
        _reactor.callFromThread(self._client.send, message)

    def redial(self) -> None:
        """Replace the connection to the server, which is dead if this machine's address changed."""
        _reactor.callFromThread(self._client.redial)

    async def close(self, seconds: float) -> None:
        """Tell the server that this end has gone, or stop trying to after so long."""
        _reactor.callFromThread(self._client.close)
        try:
            await asyncio.wait([self.closed], timeout=seconds)
        finally:
            _reactor.callFromThread(self._client.abandon)


@cache
def _start_reactor() -> None:
    if not _reactor.running:
        options = {"installSignalHandlers": False}
        threading.Thread(target=_reactor.run, kwargs=options, name="twisted", daemon=True).start()


class _Client:
    """This is the part of a mailbox that runs in the reactor's thread, as wormhole's delegate."""

    def __init__(self, mailbox: Mailbox, loop: asyncio.AbstractEventLoop) -> None:
        self._mailbox = mailbox
        self._loop = loop
        self._wormhole: Any = None
        self._is_open = False

    def open(self, url: str, code: str | None) -> None:
        try:
            self._wormhole = wormhole.create(_APPLICATION, url, _reactor, delegate=self)
        except Exception as error:  # each layer has its own errors for a URL that it dislikes
            return self.wormhole_closed(error)
        self._is_open = True
        if code is None:
            self._wormhole.allocate_code()
        else:
            self._wormhole.set_code(code)

    def send(self, message: bytes) -> None:
        if self._is_open:
            self._wormhole.send_message(message)

    def redial(self) -> None:
        if self._is_open:
            self._hang_up().startService()

    def close(self) -> None:
        if self._is_open:
            self._wormhole.close()

    def abandon(self) -> None:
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
        self._set(self._mailbox.welcomed, None)

    def wormhole_got_code(self, code: str) -> None:
        self._set(self._mailbox.code, code)

    def wormhole_got_unverified_key(self, _: bytes) -> None:
        self._set(self._mailbox.met, None)

    def wormhole_got_verifier(self, _: bytes) -> None:
        """wormhole calls this once the other end has proved that it has the same key."""
        derive = self._wormhole.derive_key
        keys = Keys(derive("to host", KEY_BYTES), derive("to guest", KEY_BYTES))
        self._set(self._mailbox.keys, keys)

    def wormhole_got_versions(self, _: object) -> None:
        """The match's own handshake compares versions."""

    def wormhole_got_message(self, message: bytes) -> None:
        self._in_loop(lambda: self._mailbox.messages.put_nowait(message))

    def wormhole_closed(self, result: object) -> None:
        self._is_open = False
        self._set(self._mailbox.closed, result)

    def _set(self, future: "asyncio.Future[Any]", value: object) -> None:
        def set_once() -> None:
            if not future.done():  # the server welcomes each new connection
                future.set_result(value)

        self._in_loop(set_once)

    def _in_loop(self, action: Callable[[], object]) -> None:
        with contextlib.suppress(RuntimeError):  # the link has closed its loop
            self._loop.call_soon_threadsafe(action)
