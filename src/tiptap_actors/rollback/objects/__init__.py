"""This package rolls back, saves and compares a game's ordinary Python objects.

- `adapters` say what each type holds besides its attributes, and how to make one.
- `frames` copy all that a game reaches into memory at each tick, and put it back in a rollback.
- `stored` turns a frame into a checksum or into the bytes of a snapshot, and reads those bytes.
- `restore` opens a snapshot into a live game.
- `diff` names the places at which two snapshots disagree.

Each of those imports only from the ones above it. `part` joins them into one part of a `State`.
"""
