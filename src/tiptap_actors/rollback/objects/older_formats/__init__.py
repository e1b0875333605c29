"""These modules serve what earlier releases stored. Nothing in today's format passes through them.

- `names` and `matches` open state snapshots of versions 2 and 3, as their own releases did.
- `checksums` counts a game as version 0.2 did, so that its replays still verify.
"""
