"""This package is `InternetLink`, with which a host reads out a code and a guest types it.

Two machines behind home routers cannot simply send each other packets. So each invitation makes one
*tunnel* between the host and one guest, in three steps:

1. The two *ends* meet at a mailbox server, where magic-wormhole turns the code into a key. From
   then on they can send each other private messages through that server.
2. They tell each other their addresses in those messages, and aioice finds a pair of addresses that
   works. An end learns its public address from a *STUN server*. The *route* that is found may be
   direct, or go through a *relay* (a TURN server), which passes each packet on.
3. The match's packets take the route, encrypted under the key.

The second step is repeated whenever the route falls silent. All of this happens in the link's own
thread, on an asyncio loop. To the rest of `tiptap_actors.net`, it is a link like any other.

The modules, in reading order:

- `servers`: the servers that the game names.
- `invitation`: the code, and the status that the game shows.
- `link`: `InternetLink`, which hands packets between the game's thread and the tunnels.
- `tunnel`: the life of one tunnel, which runs the three steps.
- `mailbox`: the first step.
- `routes`: the second step.
- `cipher`: the third step.

The first three are what the game uses. They import none of the packages of the extra `internet`
until a link is made.
"""
