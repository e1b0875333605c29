"""This link carries a match over WebSockets, for networks that let no UDP through.

Any class with `send` and `receive` is a link. This one needs `websockets`, and runs it in a thread
of its own. So it works in a game that has an asyncio loop, and stays connected while a game loads.
"""

import asyncio
import atexit
import contextlib
import threading
import time
from collections import deque
from collections.abc import Hashable, Iterator
from concurrent.futures import Future
from typing import Any, Literal

import numpy as np
from websockets import WebSocketException, broadcast, connect, serve
from websockets.asyncio.connection import Connection
from websockets.uri import parse_uri

from tiptap_actors.net import Guest, Host
from tiptap_actors.rollback import State, Step

MAX_UNSENT_BYTES = 20_000  # past this, packets are dropped; the protocol sends what matters again
MAX_UNREAD_PACKETS = 512
# A late answer to a ping ends nothing, since the match has a timeout of its own.
OPTIONS: dict[str, Any] = {"compression": None, "max_size": 1200, "ping_timeout": None}


class WebSocketLink:
    """A host gives the `(name, port)` to listen on. A guest's address for it is a `ws://` URL.

    A guest connects directly, unless `proxy` is a proxy's URL, or True for that of the system.
    """

    __rollback_skip__ = True  # a game that holds it does not roll it back

    def __init__(
        self, address: tuple[str, int] | None = None, *, proxy: str | Literal[True] | None = None
    ) -> None:
        self._proxy = proxy
        self._connections: dict[Hashable, Connection] = {}
        self._calls: dict[str, Future[None]] = {}
        self._unread: deque[tuple[bytes, Hashable]] = deque(maxlen=MAX_UNREAD_PACKETS)
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        atexit.register(self.close)  # or the program could exit before its goodbye is sent
        self.port: int | None = None
        if address:
            try:
                self.port = asyncio.run_coroutine_threadsafe(
                    self._listen(*address), self._loop
                ).result()
            except BaseException:
                self.close()
                raise

    def send(self, data: bytes, to: Hashable) -> None:
        if not self._thread.is_alive():
            return
        if connection := self._connections.get(to):
            self._loop.call_soon_threadsafe(self._write, connection, data)
        elif isinstance(to, str) and (to not in self._calls or self._calls[to].done()):
            parse_uri(to)  # raises for a mistyped one
            if to in self._calls:
                self._calls.pop(to).result()  # raises what no second call could mend
            self._calls[to] = asyncio.run_coroutine_threadsafe(self._call(to), self._loop)

    def receive(self) -> Iterator[tuple[bytes, Hashable]]:
        while self._unread:
            yield self._unread.popleft()

    def close(self) -> None:
        """Send what is waiting, and end the thread."""
        atexit.unregister(self.close)
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()

    # The methods below run in the link's thread.

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())
            for connection in self._connections.values():
                connection.transport.close()

    def _write(self, connection: Connection, data: bytes) -> None:
        if connection.transport.get_write_buffer_size() < MAX_UNSENT_BYTES:
            broadcast([connection], data)  # unlike `send`, it never waits

    async def _listen(self, name: str, port: int) -> int:
        async def welcome(connection: Connection) -> None:
            await self._read(connection, connection.id)

        server = await serve(welcome, name, port, **OPTIONS)
        self._serving = asyncio.create_task(server.serve_forever())
        return int(next(iter(server.sockets)).getsockname()[1])

    async def _call(self, url: str) -> None:
        with contextlib.suppress(OSError, WebSocketException):  # the next `send` calls again
            await self._read(await connect(url, proxy=self._proxy, **OPTIONS), url)

    async def _read(self, connection: Connection, address: Hashable) -> None:
        self._connections[address] = connection
        try:
            with contextlib.suppress(WebSocketException):
                async for message in connection:
                    if isinstance(message, bytes):
                        self._unread.append((message, address))
        finally:
            del self._connections[address]


def start(setup: bytes) -> tuple[State, Step]:
    totals = np.zeros(2, np.uint64)

    def step(inputs: tuple[int, ...]) -> None:
        totals[:] += np.array(inputs, np.uint64)

    return State(totals=totals), step


def main() -> None:
    with (
        contextlib.closing(WebSocketLink(("127.0.0.1", 0))) as hosts,
        contextlib.closing(WebSocketLink()) as guests,
    ):
        host, guest = Host(start, hosts), Guest(start, guests, f"ws://127.0.0.1:{hosts.port}")
        while guest.status != "ended":
            host.frame(1)
            guest.frame(2)
            if host.timeline.confirmed_tick >= 30:
                host.close()
            time.sleep(1 / 60)
    for name, peer in ("host", host), ("guest", guest):
        replay = peer.replay()
        print(f"{name}: {replay.ticks} ticks, checksum {replay.checksums()[-1]:016x}")


if __name__ == "__main__":
    main()
