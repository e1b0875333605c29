"""arena2d: a top-down shooter with bots, rollback over UDP and replays.

Run it with `python -m tiptap_actors.examples.arena2d`. To see the library at work, read `world`,
`simulation` and `weapons` for the roster, then `online` for the network.
"""

import sys
from pathlib import Path

from tiptap_actors.examples import RULE_FILES

RULE_FILE = Path(__file__).parent / "rules.toml"
# No longer an example, but recordings made under it must still play.
RETIRED_RULE_FILES = (RULE_FILE.with_name("rpg_16_bits.toml"),)
OTHER_RULE_FILES = {"classic": RULE_FILE.with_name("classic.toml"), **RULE_FILES}

VERSION = 2
"""Peers compare this. Raise it whenever the simulation changes."""


class Mistake(Exception):
    """The match cannot start as asked."""


def printable(text: str) -> str:
    """Control characters, as a file's name or a line of chat may hold, are spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def tell(message: str) -> None:
    """One line on stderr."""
    print(f"arena2d: {printable(message)}", file=sys.stderr, flush=True)
