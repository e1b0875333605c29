"""A link carries packets between peers. Only links do any I/O, here and in `internet`."""

import socket
import weakref
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, Protocol, Self

from tiptap_actors.errors import short_repr
from tiptap_actors.net import source_addresses
from tiptap_actors.net.limits import MAX_PACKET_BYTES, MAX_PACKETS_A_FRAME


class Link(Protocol):
    """Any transport. It may lose, repeat and reorder packets, and must never block.

    A link that takes time to connect may have two more methods, as `InternetLink` has. While
    `is_connecting(address)` is true, a guest's first timeout is held off, for up to 30 seconds.
    `failures()` returns a dictionary with a `LinkFailure` for each address that it has given up.

    If a game's objects hold a link of your own, give its class `__rollback_skip__ = True`.
    """

    def send(self, data: bytes, to: Any, /) -> object:
        """Send one packet. An address is any hashable value."""

    def receive(self) -> Iterable[tuple[bytes, Any]]:
        """Each packet that has arrived since the last call, with its sender."""


class Udp:
    """A UDP socket. A host gives the `(name, port)` to listen on; a guest needs none.

    "0.0.0.0" is every IPv4 address of this machine, and "::" every address of both kinds. On Linux
    it then answers each guest from the address that the guest called. Raises OSError if the name is
    unknown or the port is taken.
    """

    __rollback_skip__ = True

    def __init__(self, address: tuple[str, int] | None = None) -> None:
        self._socket: socket.socket | None = None  # a guest's waits to see IPv4 or IPv6
        self._sources: source_addresses.SourceAddresses | None = None
        self._closed = False
        self._resolved = lru_cache(maxsize=256)(_resolve)  # a lookup can block, so do it once
        if address is not None:
            family, place = _resolve(address)
            listener = self._open(family)
            # Without this, Windows lets a second socket bind a port that is taken.
            if hasattr(socket, "SO_EXCLUSIVEADDRUSE"):
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
            if place[0] in ("0.0.0.0", "::") and source_addresses.IS_SUPPORTED:
                self._sources = source_addresses.SourceAddresses(listener)
            listener.bind(place)

    @property
    def address(self) -> tuple[str, int] | None:
        """Where it listens, which tells the port that 0 chose. None while it does not."""
        return self._socket.getsockname()[:2] if self._socket else None

    def send(self, data: bytes, to: tuple[Any, ...]) -> None:
        """Raises OSError for a name that is unknown. Any other failure is a lost packet."""
        if self._closed:
            return
        family, place = self._resolved(to)
        sender = self._socket or self._open(family)
        if family != self._family:
            if family == socket.AF_INET6:
                raise OSError(
                    f"{short_repr(to[0])} is an IPv6 address, and this link has only IPv4"
                )
            place = f"::ffff:{place[0]}", place[1]
        try:
            (self._sources or sender).sendto(data, place)
        except OSError:  # a full buffer, or no route just now
            return

    def receive(self) -> Iterator[tuple[bytes, Any]]:
        """The packets that are waiting, with their senders."""
        for _ in range(MAX_PACKETS_A_FRAME):
            if self._socket is None:
                return
            try:
                # One byte more, or an overlong packet would be cut to a valid length.
                yield (self._sources or self._socket).recvfrom(MAX_PACKET_BYTES + 1)
            except BlockingIOError:
                return
            except OSError:
                # Windows reports an overlong packet here, and an earlier one that bounced.
                continue

    def close(self) -> None:
        """Free the port. From then on nothing is sent or received."""
        if self._socket:
            self._socket.close()
        self._socket, self._closed = None, True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, family: socket.AddressFamily) -> socket.socket:
        self._socket, self._family = socket.socket(family, socket.SOCK_DGRAM), family
        weakref.finalize(self, self._socket.close)  # `Host(start, Udp(...))` keeps no name for it
        self._socket.setblocking(False)
        if family == socket.AF_INET6:  # Windows and the BSDs would shut IPv4 out
            self._socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        return self._socket


def _resolve(address: Any) -> tuple[socket.AddressFamily, Any]:
    match address:
        case (str(), int(), int(), int()):  # an IPv6 sender, with its scope
            return socket.AF_INET6, address
        case (str(name), int(port)) if 0 <= port <= 65535:
            try:
                found = socket.getaddrinfo(name or "0.0.0.0", port, type=socket.SOCK_DGRAM)
            except (socket.gaierror, UnicodeError) as error:
                raise OSError(f"cannot find the address of {short_repr(name)}: {error}") from None
            # IPv4 first, as for "localhost": hosts on "0.0.0.0" and on "::" both hear it.
            family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
            return family, place
    raise ValueError(f"the address is {short_repr(address)}; it must be like ('127.0.0.1', 7777)")
