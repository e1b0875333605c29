"""This table is a guest's state machine: the states it can be in, and the events that move it on.

An event is either a message from the host, given by its class, or something that the guest has
found or done, given as text. A message that a state does not list is a protocol error.

These are the usual ways through the table:

- A guest that comes in time goes from "connecting" to "ready" when it has built the game, to
  "in the lobby" when it is admitted, and to "playing" at the start.
- One that trusts the host goes from "ready" to "awaiting a snapshot". If the host sends a snapshot,
  the guest is "restoring" it, and is then "ready" again.
- One that comes late goes from "in the lobby" to "catching up", where it runs the past. A spectator
  is then "playing". A player is "asking for its seats" until the host hands them over, and then
  "returning to its seats" until it has caught up once more.
- When the host names a last tick, the guest is "ending" while it runs up to that tick. If its game
  differs from the host's, it is then "comparing" until it has the host's snapshot, and "reporting"
  until the host has the differences.

Two moves are possible from almost anywhere, and are not in the table. A guest goes to "ended" when
it closes, the host is silent or the host breaks the protocol. One that reconnects after a timeout
goes back to "connecting", with the game that it has.
"""

from typing import Literal, NamedTuple, TypeAlias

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


class Transitions(NamedTuple):
    """The events that may happen in one state."""

    stays: tuple[Event, ...]  # those that leave the state as it is
    moves: dict[Event, GuestState]  # those that lead to another state


_MESSAGES_IN_PLAY = Input, Announcement, Chat, Delivered

TRANSITIONS: dict[GuestState, Transitions] = {
    "connecting": Transitions(stays=(), moves={Welcome: "ready"}),
    "ready": Transitions(
        stays=(Chat,),
        moves={
            "asked for a snapshot": "awaiting a snapshot",
            Admitted: "in the lobby",
            End: "ending",
        },
    ),
    "awaiting a snapshot": Transitions(
        stays=(Chat,),
        moves={JoinSnapshot: "restoring", Admitted: "in the lobby", End: "ending"},
    ),
    "restoring": Transitions(stays=(Chat,), moves={"restored": "ready", End: "ending"}),
    "in the lobby": Transitions(
        stays=(Announcement, Chat, Delivered),
        moves={"started": "playing", "came late": "catching up", End: "ending"},
    ),
    "catching up": Transitions(
        stays=_MESSAGES_IN_PLAY,
        moves={"caught up": "playing", "asked for seats": "asking for its seats", End: "ending"},
    ),
    "asking for its seats": Transitions(
        stays=_MESSAGES_IN_PLAY, moves={TakeOver: "returning to its seats", End: "ending"}
    ),
    "returning to its seats": Transitions(
        stays=_MESSAGES_IN_PLAY, moves={"caught up": "playing", End: "ending"}
    ),
    "playing": Transitions(stays=_MESSAGES_IN_PLAY, moves={End: "ending"}),
    "ending": Transitions(stays=(), moves={"differs": "comparing"}),
    "comparing": Transitions(stays=(), moves={Snapshot: "reporting"}),
    "reporting": Transitions(stays=(), moves={}),
    "ended": Transitions(stays=(), moves={}),
}


def next_state(state: GuestState, event: Event) -> GuestState:
    """Return the state that an event leads to. Raises ProtocolError if `state` does not list it."""
    transitions = TRANSITIONS[state]
    if event in transitions.stays:
        return state
    if event not in transitions.moves:
        name = event if isinstance(event, str) else event.__name__
        raise ProtocolError(f"a guest that is {state} does not expect {name!r}")
    return transitions.moves[event]
