"""This module holds the protocol's limits, and checks the arguments that must lie within them."""

import math
from typing import Any

from tiptap_actors._arguments import check_integer
from tiptap_actors.errors import short_repr

# Time
# The default `timeout` of a host, and of a guest until it learns the host's. The timeout is also
# how long a guest waits for a silent host before it reconnects.
DEFAULT_TIMEOUT_SECONDS = 5.0
MIN_TIMEOUT_SECONDS = 0.001
MAX_CONNECTING_SECONDS = 30  # how long a link that is still connecting may delay a guest's timeout

# The settings of a match
MAX_PLAYERS = 16  # an input's first byte has four bits for its seat
MAX_SPECTATORS = 64
MAX_WINDOW_TICKS = 120
MAX_DELAY_TICKS = 30
MAX_TICK_RATE = 1000

# Packets
MAX_PACKET_BYTES = 1199  # crosses any IPv6 path in one piece
MAX_PACKETS_A_FRAME = 512  # a frame reads no more, so that a flood cannot keep it from ending
# The extra packets that a frame may send for a long backlog, such as a snapshot. They are few
# enough to leave a home connection room for the players' inputs.
BACKLOG_PACKETS_A_FRAME = 6
# A goodbye is sent this many times at once, since the program may exit before it could be resent.
GOODBYE_PACKETS = 10

# Messages
MAX_SETUP_BYTES = 1 << 20
MAX_SNAPSHOT_BYTES = 4 << 20
# Compression can make a snapshot a little longer.
MAX_MESSAGE_BYTES = MAX_SNAPSHOT_BYTES + (64 << 10)
# A `Chat` is 6 bytes longer than its data, and must fit `_MAX_ORDINARY_MESSAGE_BYTES` in
# `host.dispatch`. Each side enforces this limit on the other, so raise `PROTOCOL` in
# `transport.handshake` with it. The docstring of `Peer.send` and docs/network.md state the number.
# A chat longer than a packet would also be taken for the snapshot by `messages.share_received`.
MAX_CHAT_BYTES = 1024
# This is the only limit on the rate of chat (see `host.chat`). The host dismisses a guest that
# exceeds it, so both must have the same number: raise `PROTOCOL` in `transport.handshake` with it.
MAX_UNACKNOWLEDGED_CHATS = 16

# A guest's `Differences` message
MAX_REPORTED_DIFFERENCES = 1000  # so that reading them takes the host about a millisecond
MAX_REPORT_BYTES = 1 << 20


def checked_number(value: Any, name: str, low: float, high: float = math.inf) -> float:
    """Return the argument called `name`, such as a time or a rate, as a float.

    Raises TypeError unless it is a number, and ValueError if it is NaN or not from `low` to `high`.
    """
    if isinstance(value, bool) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} is {short_repr(value)}; it must be a number")
    if not low <= value <= high:
        limit = f"at least {low}" if high == math.inf else f"{low} to {high}"
        raise ValueError(f"{name} is {short_repr(value)}; it must be {limit}")
    return float(value)


def checked_integer(value: Any, name: str, low: int, high: int) -> int:
    """Return the argument called `name` as an int.

    Raises TypeError unless it is an integer, and ValueError unless it is from `low` to `high`.
    The ranges in `_arguments` cannot serve here, because only compiled modules can call them.
    """
    number = check_integer(value, name)
    checked_number(number, name, low, high)
    return number
