"""This package is a guest's side of a match. A guest is a player or a spectator.

A guest is a state machine. Each frame, it reads the host's messages, each of which may move it to
another state, and then it does that state's work, such as restoring a snapshot, catching up or
playing. A message that its state does not expect is a protocol error, which ends the guest.

The guest's *state* is internal and fine-grained. The game sees only the coarser `status`.

The modules, in reading order:

- `states`: the table of the states, and of the events that lead from one to another.
- `guest`: the public `Guest`, which does what each message and each state calls for.
- `uplink`: the connection to the host, and the chat that waits to go through it.
- `loading`: building the game, restoring the host's snapshot, and the progress bar for joining.
- `stepping`: how many ticks the game runs in a frame.
"""
