"""This module defines the values that a peer gives the game: reports, notices and statistics.

To add a reason for which the host refuses a guest:

1. Add it at the end of `RefusalReason`, to `_EXPLANATIONS`, and to the docstring of `Notice`.
2. Return it from `Seating.why_refuse` in `host.seating`, which is asked when the guest has built
   the game. If the host must know more about the guest, add a field to `messages.Ready`, because
   the handshake's packets may never change.
3. Raise `PROTOCOL` in `transport.handshake`, since the message `End` carries the reason.
4. Add it to `REFUSAL_TEXTS` in `examples/arena2d/online.py`, if that game can be refused for it.
"""

from typing import Literal, TypeAlias, get_args

import msgspec

from tiptap_actors.errors import escape_controls
from tiptap_actors.rollback import DesyncError, Difference, Report

NoticeKind: TypeAlias = Literal[
    "joined", "started", "interrupted", "resumed", "left", "desync", "refused", "message"
]
Presence: TypeAlias = Literal["empty", "taken", "silent"]

RefusalReason: TypeAlias = Literal["full", "password", "version", "state", "ticket", "reserved"]
"""Why the host turned a guest away."""
DepartureReason: TypeAlias = Literal[
    "closed", "timeout", "desync", "replaced", "protocol", "kicked"
]
"""Why a peer is no longer in the match."""
LinkReason: TypeAlias = Literal["mailbox", "code", "route"]
"""Why a link could not connect a guest to the host."""
Reason: TypeAlias = RefusalReason | DepartureReason | LinkReason

# The handshake sends a reason as its position in this tuple, so a new reason goes at the end.
REFUSAL_REASONS: tuple[RefusalReason, ...] = get_args(RefusalReason)

# What `str(notice)` says about each reason. "closed" needs no explanation.
_EXPLANATIONS = {
    "full": "the match is full",
    "password": "the passwords differ",
    "version": "the versions differ",
    "state": "the games' first states differ",
    "ticket": "the ticket is for another number of local players",
    "reserved": "the seat is reserved for a player who is away, until the host reopens it",
    "timeout": "no answer in time",
    "desync": "the games no longer agree",
    "replaced": "another connection took over",
    "protocol": "a message broke the protocol",
    "kicked": "kicked by the host",
    "mailbox": "the mailbox server cannot be reached",
    "code": "the code was mistyped or is used up, so the host must invite again",
    "route": "no route was found",
}


class Notice(msgspec.Struct, frozen=True):
    """News from outside the game, such as that a player has left, for the game to show.

    Peers get a notice at different ticks, so it must never change the state.

    `player` is a seat, or None for someone without one: a spectator, a refused guest, or a host
    that does not play. `str(notice)` is text to show, which cannot steer a terminal.

    A field that does not apply is None or empty. `kind` is one of these:

    "joined"       `player` has a seat, and plays from `tick`. The host also hears of spectators.
    "started"      This peer's status has become "playing".
    "interrupted"  `player` has been silent for half a second.
    "resumed"      `player` is answering again.
    "left"         `player`'s input is 0 from `tick`. `reason` is "closed", "timeout", "desync",
                   "kicked", "replaced" by a new connection, or "protocol", with the fault in
                   `detail`. A host that never answers has left with "timeout".
    "message"      `player` has sent `data`.
    "desync"       The games first differ at `tick`, by `differences`.
    "refused"      The host turned a guest away, and both hear of it. `reason` is "full",
                   "reserved" if a seat is kept for a player who is away, "password", "version",
                   "ticket" for another number of local players, or "state" for another first
                   state, with `differences`. Or else the link could not connect the two: `reason`
                   is then "mailbox", "code" or "route", and `detail` may say more.

    `about_host` is true if it is the host that is interrupted, has resumed, has left or has spoken.

    `differences` has this peer's values on the left. It is empty if a snapshot is over 4 MiB, if
    the other peer has gone, or if the tick is older than the `2 * window + 40` that a peer keeps.
    The host gets the first 1,000. In those, a value is only described unless it is None, a number
    of up to 64 bits, or up to 64 KiB of bytes or printable text.
    """

    __rollback_skip__ = True

    kind: NoticeKind
    player: int | None = None
    tick: int | None = None
    reason: Reason | None = None
    differences: list[Difference] = []
    about_host: bool = False
    data: bytes | None = None
    detail: str = ""
    """What broke the protocol, why the link failed, or how many differences there are in all."""

    def __str__(self) -> str:
        if self.about_host and self.reason == "timeout":
            return "no answer from the host"
        if self.kind == "message":
            said = (self.data or b"").decode(errors="backslashreplace")
            return f"{self._subject()}: {escape_controls(said)}"

        text = self._headline()
        if self.reason in _EXPLANATIONS:
            text += f": {_EXPLANATIONS[self.reason]}"
        if self.kind == "desync" or self.differences:
            text += f" at {DesyncError(self.tick or 0, self.differences)}"
        if self.detail:
            text += f" ({escape_controls(self.detail)})"
        return text

    def _subject(self) -> str:
        """Return the words for the peer that the notice is about."""
        if self.about_host:
            return "the host"
        if self.player is None:
            return "a spectator"
        return f"player {self.player}"

    def _headline(self) -> str:
        """Return the words for what has happened, without the reason."""
        match self.kind:
            case "started":
                return "the match started"
            case "interrupted":
                return f"{self._subject()} is not answering"
            case "resumed":
                return f"{self._subject()} is answering again"
            case "desync":
                return f"{self._subject()} is out of sync"
            case "refused":
                return "not connected" if self.reason in get_args(LinkReason) else "refused"
            case _:  # "joined" and "left" read well as they are
                return f"{self._subject()} {self.kind}"


class LinkFailure(msgspec.Struct, frozen=True):
    """Why a link has given up on an address. It becomes a "refused" notice."""

    reason: LinkReason
    detail: str = ""

    def notice(self) -> Notice:
        """Return the notice that tells the game of this failure."""
        return Notice("refused", reason=self.reason, detail=self.detail)


class FrameReport(Report):
    """What one `frame` did: the fields of a timeline's Report, and two more."""

    __rollback_skip__ = True

    notices: list[Notice]
    input_taken: bool = False
    """Whether the value given to `frame` became an input. A frame that waits may drop it."""


class Stats(msgspec.Struct, frozen=True):
    """Figures on a peer's connection. The first three are recent averages, the rest totals."""

    __rollback_skip__ = True

    round_trip: float
    """In seconds, with the time that packets wait for a frame at either end."""
    loss: float
    """The share of incoming packets that never came."""
    ticks_ahead: float
    """How far this peer's tick is ahead of the other's. Negative if behind."""
    rollbacks: int
    """Frames that ran some steps again, to correct a prediction."""
    resimulated: int
    """Steps that were run again."""
    waits: int
    """Frames of play that ran no new step."""
    bytes_sent: int
    bytes_received: int
