"""This package plays a match over a network.

Every machine runs the whole game, and the machines exchange only their players' inputs. Each
machine is a *peer*. One peer is the `Host`, and every other is a `Guest` that talks only to the
host. Nothing here has a thread or touches a socket except the `Link` that the game gives to its
peer, so a whole match can run in memory on a `SimulatedNetwork`.

These terms are used throughout:

- A *seat* is one player's place in the game. A *spectator* is a guest that has none.
- A *tick* is one step of the game. A *frame* is one call of `peer.frame()`, which usually runs one.
- The *setup* is the host's bytes from which every peer builds the same game, such as a seed.
- A peer has *confirmed* a tick when it has run it on a real input from every seat.
- A tick is *final* when the host has confirmed it too, so that none of its inputs can change. On a
  guest, `timeline.confirmed_tick` counts only final ticks (see `match`).
- The *window* is how many ticks a peer may run on predicted inputs.
- A peer's *lead* over another is how many ticks further its game has run.
- A *notice* is news for the game to show, such as that a player has left.

What follows is one match between a host and a guest.

Joining
-------
1. The guest repeats a handshake until the host answers (`transport.handshake`). The handshake
   proves the guest's address, password and version, and gives both sides the key of a *channel*,
   which is a reliable stream of bytes in each direction (`transport.channel`). All the rest are
   `messages` in that channel.
2. The host sends `Welcome`, which has the setup. The guest builds the game from it
   (`guest.loading`), and answers `Ready` with the checksum of its first state.
3. The host checks the checksum, chooses the guest's seats (`host.seating`) and sends `Admitted`.
   When every seat is taken, it announces the start.

A guest that comes after the start is sent all the inputs so far, and runs them until it has caught
up. If it trusts the host, it begins from a snapshot instead of from tick 0 (`host.snapshots`).

One frame on the host (`Host._frame`)
-------------------------------------
1. It gives each packet that has arrived to its guest's channel.
2. It reads each guest's messages (`host.dispatch`). An `Input` goes into the host's own game and
   into the *match log*, which is the one list of inputs that every guest is sent
   (`host.match_log`).
3. It adds its own players' inputs and runs the game, unless it is ahead of a player and should wait
   (`pacing`). The game's timeline predicts inputs that are missing, and rolls back when a
   prediction turns out wrong (`match`).
4. It sends each guest a packet, with the part of the match log that the guest has not acknowledged.

One frame on a guest (`Guest._frame`)
-------------------------------------
1. It gives each packet that has arrived to its channel (`guest.uplink`).
2. It reads the host's messages, and adds the other seats' inputs to its game.
3. It adds its own inputs and runs the game, unless it is ahead of the host (`guest.stepping`).
4. It sends the host a packet, with those of its inputs that the host has not acknowledged.

The header of every packet also says how far the sender's game has run. That is how a guest learns
which ticks the host has confirmed, and so which ticks are final.

A desync
--------
The header has a sum of the sender's checksums too. When a guest's sum differs from the host's, the
host sends that guest `End`, and the others play on. The guest finds the first tick that differs,
fetches the host's snapshot of that tick, and tells the host what the differences are (`desyncs`).

A reconnection
--------------
When a guest has been silent for the timeout, the host gives its seats the input 0 and keeps them
for the guest's *ticket*, a secret that both worked out when the guest was admitted. A guest that
may `reconnect` goes back to its last final tick (`Match.forget_unconfirmed`) and repeats the
handshake with its ticket. The host sends the match log from that tick. The guest catches up and
sends `CaughtUp`, and the host answers `TakeOver`, after which the seats' inputs are the guest's
again. A guest whose address merely changes needs none of this (`transport.roaming`).

The modules, in reading order
-----------------------------
- `reports`: the values that a peer gives the game, such as notices, and how to add a reason.
- `limits`: the protocol's limits.
- `transport/`: links, the handshake and the channel. It carries bytes, and knows no messages.
- `messages`: what a host and a guest say to each other, and how to add a message.
- `match` and `timelines`: one peer's copy of the game, with its inputs.
- `pacing`: when a peer that is ahead waits.
- `snapshot_transfer`: compressing a snapshot, and spreading such work over frames.
- `desyncs`: finding and describing the first difference between two peers' games.
- `peer`: the calls that `Host` and `Guest` have in common.
- `host/` and `guest/`: the two sides.
- `internet/`: `InternetLink`, a link that gets through routers.

A module imports only from those above it in this list, or from its own entry. `host/` and `guest/`
never import each other.
"""

from tiptap_actors.net.guest.guest import Guest
from tiptap_actors.net.host.host import Host
from tiptap_actors.net.internet.invitation import Invitation
from tiptap_actors.net.internet.link import InternetLink
from tiptap_actors.net.internet.servers import Servers
from tiptap_actors.net.peer import Peer
from tiptap_actors.net.reports import FrameReport, LinkFailure, Notice, Stats
from tiptap_actors.net.transport.links import Link
from tiptap_actors.net.transport.simulated import SimulatedLink, SimulatedNetwork
from tiptap_actors.net.transport.udp import Udp

__all__ = [
    "FrameReport",
    "Guest",
    "Host",
    "InternetLink",
    "Invitation",
    "Link",
    "LinkFailure",
    "Notice",
    "Peer",
    "Servers",
    "SimulatedLink",
    "SimulatedNetwork",
    "Stats",
    "Udp",
]
