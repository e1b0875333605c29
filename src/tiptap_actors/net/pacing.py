"""Pacing keeps the peers at the same tick, by making the one in front wait for some frames.

A peer's *advantage* is its own tick minus the last tick that it has heard from the other side. Each
side sends its advantage in every packet. Latency adds the same amount to both advantages, so half
of their difference is the peer's real *lead*, and no clock is needed. For example, if the host is
2 ticks ahead and a packet takes 3 ticks, the host's advantage is 5 and the guest's is 1, and the
host's lead is (5 - 1) / 2 = 2.

A guest measures its lead over the host, and the host its lead over the player furthest behind. The
peer in front waits for single frames, and more often the greater its lead is.

A lead that keeps coming back means that the other machine is slower. The leader learns by how much,
and waits for that share of its frames as a matter of course, so that its lead stays small. In the
terms of control theory, this is a proportional-integral controller.

The peer in front does more of the rolling back, so a faster machine aims at almost no lead. Equal
machines tolerate more, or they would take turns at waiting for each other.
"""

from tiptap_actors.net.transport.channel import GameProgress

# A packet has one signed byte for the advantage.
_MIN_ADVANTAGE = -128
_MAX_ADVANTAGE = 127
_LEAD_SMOOTHING = 1 / 8  # the weight of a new measurement in the average

_TOLERATED_TICKS = 0.6  # the frames of two equal machines may stay half a tick apart
_TOLERATED_TICKS_IF_FASTER = 0.2
_FASTER_WAIT_SHARE = 0.02  # a machine that usually waits this share of its frames is the faster one
_WAIT_SHARE_PER_TICK = 1 / 20  # the share of frames to wait, for each tick of excess lead
_MAX_WAIT_SHARE = 0.75  # beyond this, the timeline's window holds the leader back
# How much the usual share of waiting grows in a frame, for each tick of excess lead. This is the
# fastest rate at which the lead does not swing back and forth (critical damping).
_LEARNING_RATE = _WAIT_SHARE_PER_TICK**2 / 4
# Learning counts no more excess lead than this, as more is likelier an outage than a slow machine.
_MAX_LEARNT_TICKS = 1.0


class Lead:
    """How far this peer is ahead of one other.

    `advantage` is this peer's latest advantage, which it sends to the other. `ticks` is a running
    average of the lead, and is negative if this peer is behind.
    """

    def __init__(self) -> None:
        self.advantage = 0
        self.ticks = 0.0

    def measure(self, own_tick: int, other: GameProgress) -> None:
        """Update the lead from the progress in a packet that has just come."""
        self.advantage = max(_MIN_ADVANTAGE, min(own_tick - other.tick, _MAX_ADVANTAGE))
        measured_lead = (self.advantage - other.advantage) / 2
        self.ticks += (measured_lead - self.ticks) * _LEAD_SMOOTHING


class Pacer:
    """Decides in which frames a peer waits instead of running a new step."""

    def __init__(self) -> None:
        self._usual_wait_share = 0.0  # what it has learnt about the slowest other machine
        self._owed_frames = 0.0  # each frame adds a fraction, and a whole one makes the peer wait

    def forget(self) -> None:
        """Forget how slow the other machine is, as when a player has left and may have been it."""
        self._usual_wait_share = 0.0

    def should_wait(self, lead_ticks: float) -> bool:
        """Return whether this frame should wait. Call it once a frame, since each call counts."""
        excess_ticks = lead_ticks - self._tolerated_ticks()

        learnt = min(excess_ticks, _MAX_LEARNT_TICKS) * _LEARNING_RATE
        self._usual_wait_share = _clamp_wait_share(self._usual_wait_share + learnt)

        wait_share = self._usual_wait_share + excess_ticks * _WAIT_SHARE_PER_TICK
        self._owed_frames += _clamp_wait_share(wait_share)
        if self._owed_frames < 1:
            return False
        self._owed_frames -= 1
        return True

    def _tolerated_ticks(self) -> float:
        """Return the lead to aim at, which shrinks as this machine proves to be the faster one."""
        certainty = min(self._usual_wait_share / _FASTER_WAIT_SHARE, 1.0)
        return _TOLERATED_TICKS + (_TOLERATED_TICKS_IF_FASTER - _TOLERATED_TICKS) * certainty


def _clamp_wait_share(share: float) -> float:
    return max(0.0, min(share, _MAX_WAIT_SHARE))
