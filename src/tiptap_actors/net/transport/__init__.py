"""This package carries bytes between a host and a guest. It knows nothing of messages or seats.

It has three layers. A *link* sends packets, and may lose, repeat or reorder them. The *handshake*
uses a few packets to prove who a guest is, and gives both sides a key. A *channel* signs its
packets with that key, and makes them into a reliable stream of bytes in each direction.

Packets of the handshake and of roaming begin with `handshake.MAGIC` and a letter. Any other packet
belongs to a channel.

The modules, in reading order:

- `links`: what a link must do, and `Traffic`, through which a peer uses its link.
- `udp`: the link over a real socket. It is the only module here that does any I/O.
- `simulated`: links in memory, with latency and loss, for tests.
- `handshake`: both sides of the handshake, with passwords and tickets.
- `channel`: the reliable streams, and how fast a long backlog is sent.
- `roaming`: how a guest keeps its channel when its address changes.
"""
