"""This package rolls back, saves and compares a game's ordinary Python objects.

- `adapters` say what each type holds besides its attributes, and how to make one.
- `frames` copy all that a game reaches into memory at each tick, and put it back in a rollback.
- `stored` turns a frame into a checksum or into the bytes of a snapshot, and reads those bytes.
- `restore` opens a snapshot into a live game.
- `older_formats` does the same for the snapshots and the replays of earlier releases.
- `diff` names the places at which two snapshots disagree.

Each of those imports only from the ones above it. `opening` chooses how to restore a snapshot,
and `part` joins them all into one part of a `State`.
"""
