"""`InternetLink` is the game's side of the tunnels. It hands packets to and from their thread."""

import asyncio
import atexit
import logging
import threading
from collections import deque
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, Self

from tiptap_actors.errors import short_repr
from tiptap_actors.net.internet.invitation import Invitation, parse_code
from tiptap_actors.net.internet.servers import Servers
from tiptap_actors.net.limits import MAX_PACKETS_A_FRAME
from tiptap_actors.net.reports import LinkFailure

if TYPE_CHECKING:
    from tiptap_actors.net.internet.tunnel import Tunnel

_logger = logging.getLogger("tiptap_actors.net")


class InternetLink:
    """An encrypted link that finds its way through routers. It needs the extra `internet`.

    A host calls `invite` for each guest. A guest gives the invitation's code as the host's address.
    The link contacts only the `servers` that it is given, and none until then. It works in a thread
    of its own, so no call waits for the network except `close`.
    """

    __rollback_skip__ = True

    def __init__(self, servers: Servers) -> None:
        if not isinstance(servers, Servers):
            raise TypeError(f"servers must be a Servers, not {type(servers).__name__}")
        self._tunnel_class = _import_tunnel()
        self._servers = servers
        # A host knows its guests by number, and a guest knows its host by the code.
        self._tunnels: dict[Hashable, Tunnel] = {}
        self._unread: deque[tuple[bytes, Hashable]] = deque(maxlen=MAX_PACKETS_A_FRAME)
        self._is_closed = False
        self._running: list[asyncio.Task[None]] = []
        self._closing = asyncio.Event()
        self._loop = asyncio.SelectorEventLoop()
        self._loop.set_exception_handler(_log_error)
        self._thread = threading.Thread(target=self._run, name="InternetLink", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # or the program could exit before its goodbye is sent

    def invite(self) -> Invitation:
        """Ask the mailbox server for a code that admits one guest, once."""
        if self._is_closed:
            raise RuntimeError("the link is closed, so it cannot invite anyone")
        invitation = Invitation()
        self._open(len(self._tunnels), invitation)
        return invitation

    def send(self, data: bytes, to: Hashable) -> None:
        """Send one packet. The first to a code uses it, and raises ValueError if it is no code."""
        if self._is_closed:
            return
        if to not in self._tunnels:
            if not isinstance(to, str):
                raise ValueError(f"the host's address is {short_repr(to)}; it must be a code")
            self._open(to, Invitation(parse_code(to)))
        self._loop.call_soon_threadsafe(self._tunnels[to].send, bytes(data))

    def receive(self) -> Iterator[tuple[bytes, Hashable]]:
        """Yield the packets that are waiting, with their senders."""
        for _ in range(len(self._unread)):
            yield self._unread.popleft()

    def is_connecting(self, address: Hashable) -> bool:
        """Whether the link is still looking for its first route to this address."""
        tunnel = self._tunnels.get(address)
        if tunnel is None or self._is_closed:
            return False
        return tunnel.invitation.status in ("waiting", "connecting")

    def failures(self) -> dict[Hashable, LinkFailure]:
        """Return why the link has given up, for each address that it could never reach."""
        return {
            address: tunnel.invitation.failure
            for address, tunnel in self._tunnels.items()
            if tunnel.invitation.failure
        }

    def close(self) -> None:
        """Send what is waiting, withdraw the codes, and end the thread.

        It waits for the servers to hear of it, for two seconds at most.
        """
        if not self._is_closed:
            self._is_closed = True
            atexit.unregister(self.close)
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, address: Hashable, invitation: Invitation) -> None:
        def deliver(data: bytes) -> None:
            self._unread.append((data, address))

        def start() -> None:
            self._running.append(asyncio.create_task(tunnel.run()))

        tunnel = self._tunnels[address] = self._tunnel_class(self._servers, invitation, deliver)
        self._loop.call_soon_threadsafe(start)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._run_until_closed())

    async def _run_until_closed(self) -> None:
        await self._closing.wait()
        for task in self._running:
            task.cancel()
        if self._running:
            await asyncio.wait(self._running)


def _import_tunnel() -> "type[Tunnel]":
    """Import the extra's packages. That takes a while, and sets Twisted up for the process."""
    try:
        from tiptap_actors.net.internet.tunnel import Tunnel
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"InternetLink needs the extra `internet`, and {error.name} is not installed: "
            'in the source folder, run pip install ".[internet]"',
            name=error.name,
        ) from None
    return Tunnel


def _log_error(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Log an error of the link's thread.

    aioice's callbacks raise for some malformed packets. Those errors are only for debugging, or a
    stranger could fill the game's terminal with them.
    """
    level = logging.DEBUG if "handle" in context else logging.ERROR
    _logger.log(level, "%s", context["message"], exc_info=context.get("exception"))
