"""This module holds the protocol's limits, and checks the arguments that must lie within them."""

import math
from typing import Any

from tiptap_actors._arguments import integer
from tiptap_actors.errors import short_repr

DEFAULT_TIMEOUT_SECONDS = 5.0
MIN_TIMEOUT_SECONDS = 0.001
MAX_CONNECTING_SECONDS = 30  # how long a link may hold off a guest's timeout
MAX_PLAYERS = 16
MAX_SPECTATORS = 64
MAX_WINDOW_TICKS = 120
MAX_DELAY_TICKS = 30
MAX_TICK_RATE = 1000
MAX_PACKET_BYTES = 1199  # crosses any IPv6 path in one piece
MAX_PACKETS_A_FRAME = 512  # so that a flood cannot keep a frame from ending
BACKLOG_PACKETS_A_FRAME = 6  # few enough to leave a home connection room for the players
GOODBYE_PACKETS = 10  # the program may exit before a lost one could be sent again
MAX_SETUP_BYTES = 1 << 20
MAX_SNAPSHOT_BYTES = 4 << 20
MAX_MESSAGE_BYTES = MAX_SNAPSHOT_BYTES + (
    64 << 10
)  # compression can make a snapshot a little longer
MAX_CHAT_BYTES = 1024
MAX_UNACKNOWLEDGED_CHATS = 16
MAX_REPORTED_DIFFERENCES = 1000  # so that reading them takes the host about a millisecond
MAX_REPORT_BYTES = 1 << 20


def number(value: Any, name: str, low: float, high: float = math.inf) -> float:
    """A time, rate or share, checked. NaN is in no range."""
    if isinstance(value, bool) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} is {short_repr(value)}; it must be a number")
    if not low <= value <= high:
        limit = f"at least {low}" if high == math.inf else f"{low} to {high}"
        raise ValueError(f"{name} is {short_repr(value)}; it must be {limit}")
    return float(value)


def count(value: Any, name: str, low: int, high: int) -> int:
    return int(number(integer(value, name), name, low, high))
