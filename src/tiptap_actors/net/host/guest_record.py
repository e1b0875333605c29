"""A `GuestRecord` is all that the host knows of one guest. The guest is in one of five phases:

- "loading": it has been sent the setup, and is building the game.
- "restoring": it trusts the host, and is being sent a snapshot or is restoring it.
- "watching": it is admitted, and is a spectator or a player who came late and is catching up.
- "playing": the inputs of its seats are its to give.
- "leaving": it has been told its last tick, or has been refused.

A guest goes down this list, and may skip phases, but never goes back. One that reconnects gets a
new record.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from tiptap_actors.net.desyncs import DesyncCheck
from tiptap_actors.net.messages import Ready
from tiptap_actors.net.pacing import Lead
from tiptap_actors.net.transport.channel import Channel, GameProgress
from tiptap_actors.net.transport.handshake import Applicant
from tiptap_actors.net.transport.roaming import AddressChallenge

Phase: TypeAlias = Literal["loading", "restoring", "watching", "playing", "leaving"]


class LogPosition(NamedTuple):
    """Where a guest that has the state of `tick` begins to read the match log.

    The log is in the order in which inputs arrived, and one seat may be ticks ahead of another. So
    no single `offset` has exactly the inputs from `tick` on after it. Those that lie before the
    offset are encoded afresh in `earlier_inputs`, and are sent first.

    The default position is the log's beginning.
    """

    tick: int = 0
    offset: int = 0
    announcements: int = 0  # how many lie before the offset
    earlier_inputs: bytes = b""


class GuestRecord:
    """The host's record of one guest's connection."""

    def __init__(
        self, address: Hashable, applicant: Applicant, channel: Channel, desync_check: DesyncCheck
    ) -> None:
        self.address = address
        self.applicant = applicant
        self.channel = channel
        self.desync_check = desync_check
        self.phase: Phase = "loading"
        self.is_kicked = False

        # Joining.
        self.request = Ready(checksum=0)  # a placeholder, until the guest sends its own
        self.snapshot_job: Iterator[None] | None = None  # see `snapshots`
        self.snapshot_position: LogPosition | None = None  # that of the JoinSnapshot it was sent

        # Playing.
        self.seats: tuple[int, ...] = ()
        self.first_input_tick = 0  # the tick from which the guest gives its seats' inputs
        self.lead = Lead()  # the host's lead over this guest
        self.on_time_at = channel.heard_at  # the last time that the match was not waiting for it
        self.is_interrupted = False  # announced as silent; keeping the match waiting counts too

        # Sending.
        self.log_offset = 0  # how far into the match log its channel has been fed
        # The offset in its stream at which each Chat ends that it has not yet acknowledged.
        self.chat_end_offsets: deque[int] = deque()
        self.last_backlog_turn_at = channel.heard_at  # when it last had the host's spare packets
        self.challenge: AddressChallenge | None = None  # see `transport.roaming`
        # Once the guest is leaving, its packets give this instead of the host's real progress.
        # Otherwise a guest that has yet to read its `End` would take later ticks for final, though
        # the host has played them without that guest's inputs.
        self.progress_at_end: GameProgress | None = None

    @property
    def is_admitted(self) -> bool:
        """Whether the guest is in the match, and so is being sent the match log."""
        return self.phase in ("watching", "playing")

    @property
    def player(self) -> int | None:
        """The guest's first seat, if it has one."""
        return self.seats[0] if self.seats else None
