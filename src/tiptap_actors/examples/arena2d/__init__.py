"""arena2d: a top-down shooter with bots, rollback over UDP and replays.

Run it with `python -m tiptap_actors.examples.arena2d`. To see the library at work, read `world`,
`simulation` and `weapons` for the roster, then `peer` for the timeline.
"""

import sys
from pathlib import Path

RULE_FILE = Path(__file__).parent / "rules.toml"

VERSION = 1
"""Peers compare this. Raise it whenever the simulation or a packet changes."""


class Mistake(Exception):
    """The match cannot start as asked."""


def tell(message: str) -> None:
    """One line on stderr. Control characters, as a file's name may hold, are spelt out."""
    plain = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in message)
    print(f"arena2d: {plain}", file=sys.stderr, flush=True)
