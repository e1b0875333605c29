"""`InternetLink` is the game's side of the tunnels. It hands packets to and from their thread.

The public methods run in the game's thread, and the tunnels run on an asyncio loop in the link's
own. A packet goes out as a call that is scheduled on that loop, and comes in through a deque, which
two threads may share. The link's thread also writes each `Invitation`, which the game's thread
reads.
"""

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
        self._tunnel_class = _import_tunnel_class()
        self._servers = servers
        # A host knows its guests by number, and a guest knows its host by the code.
        self._tunnels: dict[Hashable, Tunnel] = {}
        # Packets that wait for `receive`, with their senders. When it is full, the oldest are lost.
        self._received: deque[tuple[bytes, Hashable]] = deque(maxlen=MAX_PACKETS_A_FRAME)
        self._is_closed = False

        self._tunnel_tasks: list[asyncio.Task[None]] = []
        self._close_requested = asyncio.Event()
        self._loop = asyncio.SelectorEventLoop()
        self._loop.set_exception_handler(_log_error)
        self._thread = threading.Thread(target=self._run_thread, name="InternetLink", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # or the program could exit before its goodbye is sent

    def invite(self) -> Invitation:
        """Ask the mailbox server for a code that admits one guest, once."""
        if self._is_closed:
            raise RuntimeError("the link is closed, so it cannot invite anyone")
        invitation = Invitation()
        guest_number = len(self._tunnels)
        self._open_tunnel(guest_number, invitation)
        return invitation

    def send(self, data: bytes, to: Hashable) -> None:
        """Send one packet, which is lost if there is no route yet.

        On a host, `to` is the number that `receive` gave as a guest's address. On a guest, it is
        the invitation's code. The first packet to a code opens the tunnel, which uses the code up.
        Raises ValueError if the address is neither known nor a code.
        """
        if self._is_closed:
            return
        if to not in self._tunnels:
            if not isinstance(to, str):
                raise ValueError(f"the host's address is {short_repr(to)}; it must be a code")
            self._open_tunnel(to, Invitation(parse_code(to)))
        # The link's thread reads the packet later, so `bytes` copies a buffer that could change.
        self._loop.call_soon_threadsafe(self._tunnels[to].send, bytes(data))

    def receive(self) -> Iterator[tuple[bytes, Hashable]]:
        """Yield the packets that are waiting, with their senders."""
        for _ in range(len(self._received)):
            yield self._received.popleft()

    def is_connecting(self, address: Hashable) -> bool:
        """Return whether the link is still looking for its first route to this address."""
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
        if self._is_closed:
            return
        self._is_closed = True
        atexit.unregister(self.close)
        self._loop.call_soon_threadsafe(self._close_requested.set)
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_tunnel(self, address: Hashable, invitation: Invitation) -> None:
        """Make the tunnel for an address, and have the link's thread run it."""

        def deliver(data: bytes) -> None:
            self._received.append((data, address))

        def start() -> None:
            self._tunnel_tasks.append(asyncio.create_task(tunnel.run()))

        tunnel = self._tunnel_class(self._servers, invitation, deliver)
        self._tunnels[address] = tunnel
        self._loop.call_soon_threadsafe(start)

    def _run_thread(self) -> None:
        """Run the asyncio loop. This is all that the link's thread does."""
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._run_until_closed())

    async def _run_until_closed(self) -> None:
        """Wait for `close`, and then cancel the tunnels and let each say its goodbye."""
        await self._close_requested.wait()
        for task in self._tunnel_tasks:
            task.cancel()
        if self._tunnel_tasks:
            await asyncio.wait(self._tunnel_tasks)


def _import_tunnel_class() -> "type[Tunnel]":
    """Import `Tunnel`, and with it the packages of the extra `internet`.

    This is put off until a link is made, because it takes a while and sets Twisted up for the whole
    process. Raises ModuleNotFoundError, with advice, if the extra is not installed.
    """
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
    is_from_callback = "handle" in context
    level = logging.DEBUG if is_from_callback else logging.ERROR
    _logger.log(level, "%s", context["message"], exc_info=context.get("exception"))
