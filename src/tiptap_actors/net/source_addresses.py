"""A socket that listens on every address of its machine should answer from the one that was called.

Left alone, the system answers from the address that its routes prefer. A guest's router has sent
nothing to that address, so it drops the answer. Linux can tell which address a packet was sent to,
and can be told which to send from, in the "packet info" that goes with each packet.
"""

import socket
import sys
from typing import Any, TypeAlias

IS_SUPPORTED = sys.platform == "linux"

_IP_PKTINFO = 8  # Linux's number, which `socket` has only from Python 3.12
_INFO_BYTES = 64
_MAX_SENDERS = 4096

_Ancillary: TypeAlias = list[tuple[int, int, bytes]]


class SourceAddresses:
    """Receives and sends for one socket, and remembers which address each sender called."""

    def __init__(self, listener: socket.socket) -> None:
        self._socket = listener
        self._by_sender: dict[Any, _Ancillary] = {}
        if listener.family == socket.AF_INET6:  # this covers its IPv4 packets too
            listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
        else:
            listener.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)

    def recvfrom(self, size: int) -> tuple[bytes, Any]:
        data, ancillary, _, sender = self._socket.recvmsg(size, _INFO_BYTES)
        if len(self._by_sender) >= _MAX_SENDERS:  # each guest's next packet brings its own back
            self._by_sender.clear()
        self._by_sender[sender] = ancillary
        return data, sender

    def sendto(self, data: bytes, place: Any) -> None:
        ancillary = [
            (level, kind, _without_interface(level, info))
            for level, kind, info in self._by_sender.get(place, ())
        ]
        self._socket.sendmsg([data], ancillary, 0, place)


def _without_interface(level: int, info: bytes) -> bytes:
    """Clear the number of the interface that a packet came by, so that the routes choose one."""
    if level == socket.IPPROTO_IPV6:
        return info[:-4] + bytes(4)
    return bytes(4) + info[4:]
