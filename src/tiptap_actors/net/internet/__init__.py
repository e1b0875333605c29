"""This package is the link with which a host reads out a code, and a guest types it.

Each invitation makes one *tunnel* between the host and one guest, in three steps:

1. `mailbox`: the two meet at a mailbox server, where magic-wormhole turns the code into a key. From
   then on they can send each other private messages through that server.
2. `routes`: they tell each other their addresses, and aioice finds a pair of them that works. That
   route may be direct, or go through a relay.
3. `cipher`: the match's packets take the route, encrypted under the key.

`tunnel` runs these steps, and repeats the second whenever the route falls silent. All of that is in
the link's own thread. `link`, `invitation` and `servers` are what the game uses, and they import
none of the extra's packages until a link is made.
"""
