"""These are the values that a peer gives the game: a frame's report, notices and statistics."""

from typing import Literal, TypeAlias, get_args

import msgspec

from tiptap_actors.errors import printable
from tiptap_actors.rollback import DesyncError, Difference, Report

NoticeKind: TypeAlias = Literal[
    "joined", "started", "interrupted", "resumed", "left", "desync", "refused", "message"
]
Presence: TypeAlias = Literal["empty", "taken", "silent"]
Refusal: TypeAlias = Literal["full", "password", "version", "state", "ticket", "reserved"]
Departure: TypeAlias = Literal["closed", "timeout", "desync", "replaced", "protocol", "kicked"]
LinkReason: TypeAlias = Literal["mailbox", "code", "route"]
Reason: TypeAlias = Refusal | Departure | LinkReason
REFUSALS: tuple[Refusal, ...] = get_args(Refusal)  # a packet gives one by its position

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
    """Something to show. Peers get it at different ticks, so it must never change the state.

    `player` is a seat, or None for someone without one: a spectator, a refused guest, or a host
    that does not play. `str(notice)` is text to show, which cannot steer a terminal.

    A field that does not apply is None or empty. `kind` is one of these:

    "joined"       `player` has a seat, and plays from `tick`. The host also hears of spectators.
    "started"      This peer's status has become "playing".
    "interrupted"  `player` has been silent for half a second.
    "resumed"      It is back.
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
    """What broke the protocol, or how many differences are not listed."""

    def __str__(self) -> str:
        who = "a spectator" if self.player is None else f"player {self.player}"
        if self.about_host:
            if self.reason == "timeout":
                return "no answer from the host"
            who = "the host"
        if self.kind == "message":
            return f"{who}: {printable((self.data or b'').decode(errors='backslashreplace'))}"
        text = {
            "started": "the match started",
            "interrupted": f"{who} is not answering",
            "resumed": f"{who} is answering again",
            "desync": f"{who} is out of sync",
            "refused": "not connected" if self.reason in get_args(LinkReason) else "refused",
        }.get(self.kind, f"{who} {self.kind}")
        if self.reason in _EXPLANATIONS:
            text += f": {_EXPLANATIONS[self.reason]}"
        if self.kind == "desync" or self.differences:
            text += f" at {DesyncError(self.tick or 0, self.differences)}"
        return f"{text} ({printable(self.detail)})" if self.detail else text


class LinkFailure(msgspec.Struct, frozen=True):
    """Why a link has given up on an address. It becomes a "refused" notice."""

    reason: LinkReason
    detail: str = ""

    def notice(self) -> Notice:
        return Notice("refused", reason=self.reason, detail=self.detail)


class FrameReport(Report):
    """What one `frame` did: the fields of a timeline's Report, and two more."""

    __rollback_skip__ = True

    notices: list[Notice]
    input_taken: bool = False
    """Whether the value became an input. In a frame that waits it may not."""


class Stats(msgspec.Struct, frozen=True):
    """The first three are recent averages, and the rest are totals."""

    __rollback_skip__ = True

    round_trip: float
    """In seconds, with the time that packets wait for a frame at either end."""
    loss: float
    """The share of incoming packets that never came."""
    ticks_ahead: float
    """How far this peer's tick is ahead of the other's. Negative if behind."""
    rollbacks: int
    resimulated: int
    waits: int
    """Frames of play that ran no new step."""
    bytes_sent: int
    bytes_received: int
