"""This package plays a match over a network.

One peer is the `Host`, and every other is a `Guest` that talks only to the host. A `Link` carries
their packets.
"""

from tiptap_actors.net.guest import Guest
from tiptap_actors.net.host import Host
from tiptap_actors.net.internet.invitation import Invitation
from tiptap_actors.net.internet.link import InternetLink
from tiptap_actors.net.internet.servers import Servers
from tiptap_actors.net.links import Link, Udp
from tiptap_actors.net.peer import Peer
from tiptap_actors.net.reports import FrameReport, LinkFailure, Notice, Stats
from tiptap_actors.net.simulated import SimulatedLink, SimulatedNetwork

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
