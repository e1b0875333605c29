"""One side of a two-player match: a timeline, and what to tell the other side. No sockets here.

Inputs and checksums are each a stream, resent until acknowledged. Both sides compare every
confirmed tick in order, so both find the same first tick of a desync.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tiptap_actors.rollback import Report, Timeline

from . import packets
from .actions import Controls, Ended
from .packets import MAX_RUN, Update
from .simulation import step
from .world import World

INPUT_DELAY_TICKS = 2  # too short to feel, and it spares a good link most rollbacks
WINDOW_TICKS = 12
KEEP_TICKS = 64
YIELD_EVERY_FRAMES = 8  # the leader waits one frame in this many, which is hard to notice


class Peer:
    def __init__(self, world: World, seat: int) -> None:
        self.world, self.seat = world, seat
        self.timeline = Timeline(world.state, partial(step, world), 2, WINDOW_TICKS, KEEP_TICKS)
        self.rollbacks = self.resimulated = 0
        self.final_tick: int | None = None  # of the confirmed state in which the match is over
        self.desync_tick: int | None = None
        self.checksums_agreed = 0
        self.other_is_done = self.other_has_left = False
        self._frames = 0
        self._inputs: list[int] = []  # ours, by tick
        self._inputs_heard = 0
        self._inputs_delivered = self._checksums_delivered = 0
        self._their_checksums: dict[int, int] = {}
        self._their_lead = 0

    @property
    def done(self) -> bool:
        """Whether the outcome is known: a desync, or an end that both sides reached alike."""
        agreed = self.final_tick is not None and self.checksums_agreed > self.final_tick
        return agreed or self.desync_tick is not None

    def frame(self, controls: Controls) -> Report:
        """Correct the past with what has been received, and usually run one new tick."""
        self._frames += 1
        if self._should_wait():
            report = self.timeline.settle()
        else:
            while len(self._inputs) <= self.timeline.tick + INPUT_DELAY_TICKS:
                self._inputs.append(controls.pack())
                self.timeline.add_input(self.seat, len(self._inputs) - 1, self._inputs[-1])
            report = self.timeline.advance()
        self.rollbacks += report.resimulated > 0
        self.resimulated += report.resimulated
        for tick, event in report.confirmed:  # a predicted end may yet be cancelled
            if isinstance(event, Ended):
                self.final_tick = tick + 1
        self._compare_checksums()
        return report

    def packet(self, leaving: bool = False) -> bytes:
        first_input, first_checksum = self._inputs_delivered, self._checksums_delivered
        confirmed = range(first_checksum, self.timeline.confirmed_tick + 1)
        update = Update(
            inputs_heard=self._inputs_heard,
            checksums_agreed=self.checksums_agreed,
            first_input=first_input,
            inputs=tuple(self._inputs[first_input : first_input + MAX_RUN]),
            first_checksum=first_checksum,
            checksums=tuple(map(self.timeline.checksum, confirmed[:MAX_RUN])),
            done=self.done,
            leaving=leaving,
        )
        return packets.encode(update)

    def receive(self, data: bytes) -> None:
        """Take in a packet. It may be late, repeated or nonsense."""
        update = packets.decode(data)
        if not isinstance(update, Update) or not self._is_possible(update):
            return
        their_tick = update.first_input + len(update.inputs)
        if their_tick >= self._inputs_heard:
            self._their_lead = their_tick - update.inputs_heard
        for value in update.inputs[self._inputs_heard - update.first_input :]:
            self.timeline.add_input(1 - self.seat, self._inputs_heard, value)
            self._inputs_heard += 1
        for tick, checksum in enumerate(update.checksums, update.first_checksum):
            if tick >= self.checksums_agreed:
                self._their_checksums[tick] = checksum
        self._inputs_delivered = max(self._inputs_delivered, update.inputs_heard)
        self._checksums_delivered = max(self._checksums_delivered, update.checksums_agreed)
        self.other_is_done |= update.done
        self.other_has_left |= update.leaving

    def _is_possible(self, update: Update) -> bool:
        """An honest peer leaves no gaps, stays near us and acknowledges only what we sent."""
        return (
            update.first_input <= self._inputs_heard
            and update.first_input + len(update.inputs) <= self.timeline.tick + MAX_RUN
            and update.first_checksum <= self.checksums_agreed
            and update.inputs_heard <= len(self._inputs)
            and update.checksums_agreed <= self.timeline.confirmed_tick + 1
        )

    def _should_wait(self) -> bool:
        if self.final_tick is not None or self.desync_tick is not None:
            return True
        if self.timeline.tick + 1 - self.checksums_agreed >= KEEP_TICKS:
            return True  # a desync's snapshot must still be there when we learn of it
        # Latency makes each side seem ahead by as much; what is left over is twice our real lead.
        surplus = len(self._inputs) - self._inputs_heard - self._their_lead
        return surplus > 2 and self._frames % YIELD_EVERY_FRAMES == 0

    def _compare_checksums(self) -> None:
        while not self.done:
            tick = self.checksums_agreed
            if tick > self.timeline.confirmed_tick or tick not in self._their_checksums:
                return
            if self._their_checksums.pop(tick) == self.timeline.checksum(tick):
                self.checksums_agreed += 1
            else:
                self.desync_tick = tick


def save_desync(match_id: int, peers: Sequence[Peer]) -> str:
    """Write each peer's state at the first tick that differs. Returns what to tell the player."""
    tick = peers[0].desync_tick
    assert tick is not None
    # The names come from what both sides know, so each can quote the other's.
    names = [f"desync-{match_id:08x}-{tick}-{side}.snapshot" for side in ("host", "guest")]
    for peer in peers:
        try:
            with Path(names[peer.seat]).open("xb") as file:
                file.write(peer.timeline.snapshot(tick))
        except OSError as error:
            return f"desync at tick {tick}; cannot write {names[peer.seat]}: {error.strerror}"
    fetch = "" if len(peers) == 2 else "get the other player's snapshot, then "
    return f"desync at tick {tick}; {fetch}run: tiptap-actors diff {names[0]} {names[1]}"
