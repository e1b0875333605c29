"""`Udp` is the link over a real UDP socket, which never blocks.

A host that listens on every address of its machine should answer each guest from the address that
the guest called. Left alone, the system answers from the address that its routes prefer. The
guest's router has sent nothing to that address, so it drops the answer. Linux can tell which
address a packet was sent to, and can be told which to send from, in the "packet info" that goes
with each packet. `_SourceAddressSocket` does that.
"""

import socket
import sys
import weakref
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Self, TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.net.limits import MAX_PACKET_BYTES, MAX_PACKETS_A_FRAME

_EVERY_ADDRESS = ("0.0.0.0", "::")

_HAS_PACKET_INFO = sys.platform == "linux"
_IP_PKTINFO = 8  # Linux's number for the option, which `socket` has only from Python 3.12
_PACKET_INFO_BYTES = 64  # room for the packet info of either IPv4 or IPv6
_INTERFACE_BYTES = 4
_MAX_REMEMBERED_SENDERS = 4096

_AncillaryData: TypeAlias = list[tuple[int, int, bytes]]
"""What `recvmsg` gives and `sendmsg` takes beside a packet: items of a level, a type and data."""


class Udp:
    """A UDP socket. A host gives the `(name, port)` to listen on; a guest needs none.

    "0.0.0.0" is every IPv4 address of this machine, and "::" every address of both kinds. On Linux
    it then answers each guest from the address that the guest called. Raises OSError if the name is
    unknown or the port is taken.
    """

    __rollback_skip__ = True

    def __init__(self, address: tuple[str, int] | None = None) -> None:
        # A guest's socket is opened by its first `send`, which shows whether it needs IPv4 or IPv6.
        self._socket: socket.socket | None = None
        self._source_address_socket: _SourceAddressSocket | None = None
        self._is_closed = False
        # Looking a name up can block, so it is done once for each address.
        self._resolve_cached = lru_cache(maxsize=256)(_resolve)
        if address is not None:
            self._listen(address)

    @property
    def address(self) -> tuple[str, int] | None:
        """The `(name, port)` that the socket has, or None if there is no socket.

        A host that asked for port 0 can read here which port the system chose.
        """
        return self._socket.getsockname()[:2] if self._socket else None

    def send(self, data: bytes, to: tuple[Any, ...]) -> None:
        """Send one packet.

        Raises OSError for a name that is unknown, or for an IPv6 address if the socket is IPv4. Any
        other failure counts as a lost packet.
        """
        if self._is_closed:
            return
        family, destination = self._resolve_cached(to)
        own_socket = self._socket or self._open(family)

        if family != self._family:
            if family == socket.AF_INET6:
                name = short_repr(to[0])
                raise OSError(f"{name} is an IPv6 address, and this link has only IPv4")
            # An IPv6 socket reaches an IPv4 address in this form.
            ipv4_address, port = destination
            destination = f"::ffff:{ipv4_address}", port

        try:
            (self._source_address_socket or own_socket).sendto(data, destination)
        except OSError:  # a full buffer, or no route just now
            return

    def receive(self) -> Iterator[tuple[bytes, Any]]:
        """Yield the packets that are waiting, with their senders."""
        for _ in range(MAX_PACKETS_A_FRAME):
            if self._socket is None:
                return
            try:
                # Ask for one byte more, or an overlong packet would be cut to a valid length.
                yield (self._source_address_socket or self._socket).recvfrom(MAX_PACKET_BYTES + 1)
            except BlockingIOError:
                return
            except OSError:
                # Windows reports an overlong packet here, and an earlier one that bounced.
                continue

    def close(self) -> None:
        """Free the port. From then on nothing is sent or received."""
        if self._socket:
            self._socket.close()
        self._socket = None
        self._is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _listen(self, address: tuple[str, int]) -> None:
        """Open the socket of a host, and bind it to its address."""
        family, local_address = _resolve(address)
        listener = self._open(family)
        # Without this, Windows lets a second socket bind a port that is taken.
        if hasattr(socket, "SO_EXCLUSIVEADDRUSE"):
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        if local_address[0] in _EVERY_ADDRESS and _HAS_PACKET_INFO:
            self._source_address_socket = _SourceAddressSocket(listener)
        listener.bind(local_address)

    def _open(self, family: socket.AddressFamily) -> socket.socket:
        """Make the link's socket, and return it."""
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._family = family
        # A game that writes `Host(start, Udp(...))` has no variable by which to close the link.
        weakref.finalize(self, self._socket.close)
        self._socket.setblocking(False)
        if family == socket.AF_INET6:  # by default, Windows and the BSDs would shut IPv4 out
            self._socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        return self._socket


def _resolve(address: Any) -> tuple[socket.AddressFamily, Any]:
    """Return the family of a `(name, port)`, and the numeric address that a socket takes for it.

    Raises OSError if the name is unknown, and ValueError for something that is not an address.
    """
    match address:
        case (str(), int(), int(), int()):  # an IPv6 sender as `recvfrom` gives it, with its scope
            return socket.AF_INET6, address
        case (str(name), int(port)) if 0 <= port <= 65535:
            return _look_up(name, port)
    raise ValueError(f"the address is {short_repr(address)}; it must be like ('127.0.0.1', 7777)")


def _look_up(name: str, port: int) -> tuple[socket.AddressFamily, Any]:
    """Ask the system for a name's address, and return its family and the address.

    IPv4 is preferred for a name that has both kinds, as "localhost" has, because hosts that listen
    on "0.0.0.0" and on "::" both hear it.
    """
    try:
        answers = socket.getaddrinfo(name or "0.0.0.0", port, type=socket.SOCK_DGRAM)
    except (socket.gaierror, UnicodeError) as error:
        raise OSError(f"cannot find the address of {short_repr(name)}: {error}") from None

    for family, *_, address in answers:
        if family == socket.AF_INET:
            return family, address
    family, *_, address = answers[0]
    return family, address


class _SourceAddressSocket:
    """Wraps a socket on Linux, so that each sender is answered from the address that it called."""

    def __init__(self, listener: socket.socket) -> None:
        self._socket = listener
        self._packet_info_by_sender: dict[Any, _AncillaryData] = {}
        if listener.family == socket.AF_INET6:  # this option covers the socket's IPv4 packets too
            listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
        else:
            listener.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)

    def recvfrom(self, size: int) -> tuple[bytes, Any]:
        """Receive a packet as a socket does, and remember which address its sender called."""
        data, packet_info, _, sender = self._socket.recvmsg(size, _PACKET_INFO_BYTES)
        if len(self._packet_info_by_sender) >= _MAX_REMEMBERED_SENDERS:
            # Little is lost, since each guest's next packet brings its entry back.
            self._packet_info_by_sender.clear()
        self._packet_info_by_sender[sender] = packet_info
        return data, sender

    def sendto(self, data: bytes, destination: Any) -> None:
        """Send a packet as a socket does, from the address that the destination last called."""
        packet_info = [
            (level, kind, _without_interface(level, info))
            for level, kind, info in self._packet_info_by_sender.get(destination, ())
        ]
        self._socket.sendmsg([data], packet_info, 0, destination)


def _without_interface(level: int, info: bytes) -> bytes:
    """Return packet info with the number of its interface cleared, so that the routes choose one.

    That number is the last field of IPv6's packet info, and the first of IPv4's.
    """
    no_interface = bytes(_INTERFACE_BYTES)
    if level == socket.IPPROTO_IPV6:
        return info[:-_INTERFACE_BYTES] + no_interface
    return no_interface + info[_INTERFACE_BYTES:]
