"""This package is the host's side of a match.

The host runs the game like any player, and has two more duties. It decides what each seat's input
is, and writes every input into the *match log*, which it sends to all the guests. It also looks
after the guests. It has a *guest record* for each, with the guest's channel, its seats, and its
*phase*, which says how far it has got from loading the game to leaving.

Everything happens inside `Host._frame`. One guest can never stop the match for the others for
longer than the timeout: a guest that is silent, out of sync or breaks the protocol is *dismissed*,
and its seats get the input 0.

The modules, in reading order:

- `host`: the public `Host`, and the order of the work in a frame.
- `guest_record`: what the host knows of one guest, and the phases.
- `match_log`: the inputs and announcements, and how they reach each guest's channel.
- `seating`: who has which seat, and which ticket keeps it.
- `guest_list`: admitting, dismissing and timing out guests, which moves them through their phases.
- `dispatch`: what the host does about each message from a guest.
- `chat`: passing chat on, no faster than the players take it in.
- `snapshots`: sending a guest a snapshot, a little in each frame.
"""
