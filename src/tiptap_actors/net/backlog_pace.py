"""This module decides how fast a channel may send a long backlog, such as a snapshot.

The usual few packets a frame leave a home connection room for the players, but waste a faster path.
So the pace grows while all that is sent arrives, and arrives promptly. A round trip that has grown
means that packets are queueing somewhere, in front of the players' inputs, and the pace falls back.
A loss holds up the acknowledgements, and so has the same effect.
"""

import math

_GROWTH = 1.2
_MOST_PACKETS_A_FRAME = 48  # they must fit a socket's buffer, which is 64 KiB on Windows
# A round trip is measured in whole frames, so it varies by one frame on an empty path.
_MOST_QUEUEING_SECONDS = 0.02


class BacklogPace:
    def __init__(self) -> None:
        self._packets = 0.0
        self._shortest_round_trip = math.inf
        self._is_queueing = False

    def note_round_trip(self, seconds: float) -> None:
        self._shortest_round_trip = min(self._shortest_round_trip, seconds)
        self._is_queueing = seconds > self._shortest_round_trip + _MOST_QUEUEING_SECONDS

    def next_frame(self, delivered_packets: float, usual_packets: int) -> int:
        """Return how many packets the path has room for, given how many it has just delivered."""
        proven = min(delivered_packets, max(self._packets, usual_packets))
        self._packets = 0 if self._is_queueing else min(proven * _GROWTH, _MOST_PACKETS_A_FRAME)
        return int(self._packets)
