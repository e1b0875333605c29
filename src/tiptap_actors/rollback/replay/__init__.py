"""A replay records a match, and plays it again.

A deterministic game needs only its first state and its inputs to be played again exactly. A replay
also holds the checksum of every state, so that playing it finds the first tick at which the game
goes another way, as it may on another machine or after a patch.

The modules, in reading order:

- `replay` has the public `Replay`, which plays and verifies.
- `recording` has the data of a replay, and reads and writes both versions of its file.
- `recorded_commands` keeps a replay's commands compactly.
- `older_checksums` lets the replays of releases 0.1 and 0.2 of this library verify.
"""
