"""Pacing keeps the peers at the same tick, by making the one in front skip frames.

- A peer's advantage is its tick less the other's, as last heard. Latency adds as much to both
  sides' advantage, so half their difference is the real lead. No clock is involved.
- The peer in front skips single frames, more often the greater its lead. A guest measures itself
  against the host, and the host against the player furthest behind.
- A lead that keeps coming back means a slower machine. The leader learns how much slower and waits
  that share of its frames, so that its lead stays small.
- The peer in front does more of the rolling back, so a faster machine aims at almost no lead. Equal
  machines put up with more, or each would skip a frame to wait for the other, in turns.
"""

from tiptap_actors.net.channel import Progress

_SMOOTHING = 1 / 8
_TOLERATED_TICKS = 0.6  # the frames of two equal machines may stay half a tick apart
_TOLERATED_TICKS_IF_FASTER = 0.2
_FASTER_WAITS = 0.02  # a machine that usually waits this share of its frames is the faster one
_WAITS_PER_TICK = 1 / 20  # the share of frames skipped for each tick of lead
_LEARNING = _WAITS_PER_TICK**2 / 4  # the fastest that does not swing back and forth
_MOST_LEARNT_TICKS = 1.0  # a greater lead is likelier an outage than a slow machine
_MOST_WAITS = 0.75  # beyond this, the window holds the leader back


class Lead:
    """How far this peer is ahead of one other."""

    def __init__(self) -> None:
        self.advantage = 0
        self.ticks = 0.0

    def measure(self, tick: int, theirs: Progress) -> None:
        self.advantage = max(-128, min(tick - theirs.tick, 127))
        self.ticks += ((self.advantage - theirs.advantage) / 2 - self.ticks) * _SMOOTHING


class Pacer:
    def __init__(self) -> None:
        self._usual_waits = self._owed_frames = 0.0

    def forget(self) -> None:
        """Call when a player has left. If it was the slow one, nobody need wait any more."""
        self._usual_waits = 0.0

    def should_wait(self, lead_ticks: float) -> bool:
        """Call once a frame."""
        excess = lead_ticks - self._tolerated_ticks()
        self._usual_waits = _share(self._usual_waits + min(excess, _MOST_LEARNT_TICKS) * _LEARNING)
        self._owed_frames += _share(self._usual_waits + excess * _WAITS_PER_TICK)
        if self._owed_frames < 1:
            return False
        self._owed_frames -= 1
        return True

    def _tolerated_ticks(self) -> float:
        how_sure = min(self._usual_waits / _FASTER_WAITS, 1.0)
        return _TOLERATED_TICKS + (_TOLERATED_TICKS_IF_FASTER - _TOLERATED_TICKS) * how_sure


def _share(waits: float) -> float:
    return max(0.0, min(waits, _MOST_WAITS))
