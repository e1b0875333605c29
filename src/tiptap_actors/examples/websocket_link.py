"""This link carries a match over WebSockets, for networks that let no UDP through.

Any class with `send` and `receive` is a link. This one needs `websockets`, and runs it in a thread
of its own. So it works in a game that has an asyncio loop, and stays connected while a game loads.

The game's thread never waits for the network. `send` hands a packet to the link's thread, and
`receive` takes packets from a queue that the link's thread fills. A guest connects when it first
sends to a URL, and again if it sends after the connection was lost. Packets sent while there is no
connection are dropped, as UDP might drop them, and the match sends what matters again.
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

MAX_UNSENT_BYTES = 20_000  # While this much is waiting to be sent, new packets are dropped.
MAX_UNREAD_PACKETS = 512  # Beyond this, the oldest packets are dropped.
# These are options of `websockets`. `max_size` is the most bytes that one packet may have. A late
# answer to a ping ends nothing, since the match has a timeout of its own.
OPTIONS: dict[str, Any] = {"compression": None, "max_size": 1200, "ping_timeout": None}


class WebSocketLink:
    """A link for a `Host` or a `Guest`, over WebSockets.

    A host gives the `(name, port)` to listen on, and the attribute `port` is then the port that it
    got. A guest gives no address here, and gives `Guest` the host's `ws://` URL. A guest connects
    directly, unless `proxy` is a proxy's URL, or True for the system's proxy.
    """

    __rollback_skip__ = True  # A game that holds the link does not roll it back.

    def __init__(
        self, address: tuple[str, int] | None = None, *, proxy: str | Literal[True] | None = None
    ) -> None:
        self._proxy = proxy
        # A connection's address is its URL on a guest, and its id on a host.
        self._connections: dict[Hashable, Connection] = {}
        # A guest's latest attempt for each URL. It is done once its connection has failed or ended.
        self._attempts: dict[str, Future[None]] = {}
        self._unread: deque[tuple[bytes, Hashable]] = deque(maxlen=MAX_UNREAD_PACKETS)

        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run_loop, daemon=True)
        self._thread.start()
        atexit.register(self.close)  # Otherwise the program could exit before its goodbye is sent.

        self.port: int | None = None
        if address:
            try:
                listening = asyncio.run_coroutine_threadsafe(self._listen(*address), self._loop)
                self.port = listening.result()
            except BaseException:
                self.close()
                raise

    def send(self, data: bytes, to: Hashable) -> None:
        """Send a packet. If there is no connection, drop it, and start to connect to a URL."""
        if not self._thread.is_alive():
            return
        connection = self._connections.get(to)
        if connection:
            self._loop.call_soon_threadsafe(self._write, connection, data)
        elif isinstance(to, str):
            self._start_connecting(to)

    def _start_connecting(self, url: str) -> None:
        """Begin an attempt to connect, unless one is under way."""
        last_attempt = self._attempts.get(url)
        if last_attempt is not None and not last_attempt.done():
            return

        parse_uri(url)  # This raises for a mistyped URL.
        if last_attempt is not None:
            del self._attempts[url]
            last_attempt.result()  # This raises any error that trying again could not mend.
        attempt = asyncio.run_coroutine_threadsafe(self._connect_and_read(url), self._loop)
        self._attempts[url] = attempt

    def receive(self) -> Iterator[tuple[bytes, Hashable]]:
        """Yield each packet that has arrived, with the address of its sender."""
        while self._unread:
            yield self._unread.popleft()

    def close(self) -> None:
        """Send what is waiting, and end the thread."""
        atexit.unregister(self.close)
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()

    # The methods below run in the link's thread.

    def _run_loop(self) -> None:
        """Run the event loop until `close` is called, and then close every connection."""
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())
            for connection in self._connections.values():
                connection.transport.close()

    def _write(self, connection: Connection, data: bytes) -> None:
        """Send a packet, or drop it if the connection is backed up."""
        if connection.transport.get_write_buffer_size() < MAX_UNSENT_BYTES:
            broadcast([connection], data)  # Unlike `connection.send`, this never waits.

    async def _listen(self, name: str, port: int) -> int:
        """Start to accept guests, and return the port, which the system picks if `port` is 0."""

        async def read_from_guest(connection: Connection) -> None:
            await self._read(connection, connection.id)

        server = await serve(read_from_guest, name, port, **OPTIONS)
        # The loop holds a task only weakly, so keep a reference to it.
        self._serving = asyncio.create_task(server.serve_forever())
        first_socket = next(iter(server.sockets))
        return int(first_socket.getsockname()[1])

    async def _connect_and_read(self, url: str) -> None:
        """Connect to a host, and read from it until the connection ends."""
        with contextlib.suppress(OSError, WebSocketException):  # The next `send` tries again.
            connection = await connect(url, proxy=self._proxy, **OPTIONS)
            await self._read(connection, url)

    async def _read(self, connection: Connection, address: Hashable) -> None:
        """Queue a connection's packets for `receive`, and let `send` use it, until it ends."""
        self._connections[address] = connection
        try:
            with contextlib.suppress(WebSocketException):
                async for message in connection:
                    if isinstance(message, bytes):
                        self._unread.append((message, address))
        finally:
            del self._connections[address]


def start(setup: bytes) -> tuple[State, Step]:
    """Build a tiny game for `main` to play, which adds up each player's inputs."""
    totals = np.zeros(2, np.uint64)

    def step(inputs: tuple[int, ...]) -> None:
        totals[:] += np.array(inputs, np.uint64)

    return State(totals=totals), step


def main() -> None:
    """Play 30 ticks between a host and a guest on this machine, and print both checksums."""
    with (
        contextlib.closing(WebSocketLink(("127.0.0.1", 0))) as host_link,
        contextlib.closing(WebSocketLink()) as guest_link,
    ):
        host = Host(start, host_link)
        guest = Guest(start, guest_link, f"ws://127.0.0.1:{host_link.port}")
        while guest.status != "ended":
            host.frame(1)
            guest.frame(2)
            if host.timeline.confirmed_tick >= 30:
                host.close()
            time.sleep(1 / 60)

    for name, peer in [("host", host), ("guest", guest)]:
        replay = peer.replay()
        print(f"{name}: {replay.ticks} ticks, checksum {replay.checksums()[-1]:016x}")


if __name__ == "__main__":
    main()
