"""This table is a guest's state machine: the states it can be in, and the events that move it on.

An event is either a message from the host, given by its class, or something that the guest has
found or done, given as text. A message that a state does not list is a protocol error.

A guest builds the game, is admitted, waits in the lobby and plays. One that trusts the host may
first restore the host's snapshot. One that comes after the start runs the past before it plays, and
only then asks for its seats. When the host names a last tick, the guest runs up to it. If its game
differs from the host's, it asks for the host's snapshot and reports the differences. A guest can
end in any state, because it closes, the host is silent or the host breaks the protocol. One that
reconnects after a timeout begins again at "connecting", with the game that it has.
"""

from typing import Literal, TypeAlias

from tiptap_actors.net.messages import (
    Admitted,
    Announcement,
    Chat,
    Delivered,
    End,
    Input,
    JoinSnapshot,
    Message,
    ProtocolError,
    Snapshot,
    TakeOver,
    Welcome,
)

GuestState: TypeAlias = Literal[
    "connecting",
    "ready",
    "awaiting a snapshot",
    "restoring",
    "in the lobby",
    "catching up",
    "asking for its seats",
    "returning to its seats",
    "playing",
    "ending",
    "comparing",
    "reporting",
    "ended",
]
Event: TypeAlias = (
    type[Message]
    | Literal[
        "asked for a snapshot",
        "restored",
        "started",
        "came late",
        "asked for seats",
        "caught up",
        "differs",
    ]
)

_IN_THE_MATCH = Input, Announcement, Chat, Delivered

# For each state: the messages that leave it as it is, and the events that lead to another.
TRANSITIONS: dict[GuestState, tuple[tuple[Event, ...], dict[Event, GuestState]]] = {
    "connecting": ((), {Welcome: "ready"}),
    "ready": (
        (Chat,),
        {"asked for a snapshot": "awaiting a snapshot", Admitted: "in the lobby", End: "ending"},
    ),
    "awaiting a snapshot": (
        (Chat,),
        {JoinSnapshot: "restoring", Admitted: "in the lobby", End: "ending"},
    ),
    "restoring": ((Chat,), {"restored": "ready", End: "ending"}),
    "in the lobby": (
        (Announcement, Chat, Delivered),
        {"started": "playing", "came late": "catching up", End: "ending"},
    ),
    "catching up": (
        _IN_THE_MATCH,
        {"caught up": "playing", "asked for seats": "asking for its seats", End: "ending"},
    ),
    "asking for its seats": (_IN_THE_MATCH, {TakeOver: "returning to its seats", End: "ending"}),
    "returning to its seats": (_IN_THE_MATCH, {"caught up": "playing", End: "ending"}),
    "playing": (_IN_THE_MATCH, {End: "ending"}),
    "ending": ((), {"differs": "comparing"}),
    "comparing": ((), {Snapshot: "reporting"}),
    "reporting": ((), {}),
    "ended": ((), {}),
}


def after(state: GuestState, event: Event) -> GuestState:
    """The state that an event leads to. Raises ProtocolError if it cannot happen in this one."""
    staying, moving = TRANSITIONS[state]
    if event in staying:
        return state
    if event not in moving:
        name = event if isinstance(event, str) else event.__name__
        raise ProtocolError(f"a guest that is {state} does not expect {name!r}")
    return moving[event]
