"""A member is the host's record of one guest. It is in one of five phases:

- "loading": it has the setup, and is building the game.
- "restoring": it trusts the host, and is being sent a snapshot or is restoring it.
- "watching": it is admitted, and is a spectator or a returning player who is catching up.
- "playing": the inputs of its seats are its to give.
- "leaving": it has been told its last tick, or refused.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple

from tiptap_actors.net.channel import Channel, Progress
from tiptap_actors.net.desyncs import DesyncCheck
from tiptap_actors.net.handshake import Applicant
from tiptap_actors.net.messages import Ready
from tiptap_actors.net.pacing import Lead


class LogPosition(NamedTuple):
    """Where in the host's log a guest begins. By default, that is at the beginning."""

    tick: int = 0
    offset: int = 0
    announcements: int = 0  # how many lie before the offset
    earlier_inputs: bytes = b""  # those from `tick` on that lie before the offset


class AddressChallenge(NamedTuple):
    address: Hashable
    token: bytes
    first_packet: int  # the number of the first that came from that address


class Member:
    def __init__(
        self, address: Hashable, applicant: Applicant, channel: Channel, check: DesyncCheck
    ) -> None:
        self.address, self.applicant, self.channel, self.check = address, applicant, channel, check
        self.phase: Literal["loading", "restoring", "watching", "playing", "leaving"] = "loading"
        self.request = Ready(0)  # its own, once it has loaded
        self.seats: tuple[int, ...] = ()
        self.first_tick = 0  # of the inputs that it gives
        self.lead = Lead()
        self.logged_bytes = 0  # how much of the log has gone into its channel
        self.on_time_at = channel.heard_at  # when the match last was not waiting for it
        self.last_turn_at = channel.heard_at  # when its backlog last had spare packets
        self.interrupted = self.kicked = False
        self.last_progress: Progress | None = None  # all that it is told once it is leaving
        self.challenge: AddressChallenge | None = None  # see `roaming`
        self.snapshot_job: Iterator[None] | None = None  # see `snapshots`
        self.offered: LogPosition | None = None  # where the snapshot that it was sent leads
        self.chat_ends: deque[int] = deque()  # where in its stream each unacknowledged Chat ends

    @property
    def admitted(self) -> bool:
        return self.phase in ("watching", "playing")

    @property
    def player(self) -> int | None:
        """Its first seat."""
        return self.seats[0] if self.seats else None
