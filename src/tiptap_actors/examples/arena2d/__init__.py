"""arena2d: a top-down shooter with bots, rollback over UDP and replays.

Run it with `python -m tiptap_actors.examples.arena2d`. To see the library at work, read `world`,
`simulation` and `weapons` for the roster, then `online` for the network. `drawing` shows
effects from `new` events, and the kill feed from `confirmed` ones.

Any rule file works with `--rules`; start from `rules.toml` here. Every fighter is of the kind
"default", and no teams are allied. Bullets hit for 14 and rockets for up to 90, at 60 ticks a
second, whatever the file was written for. The game looks for these:

    In the rules                           Without it
    Damage types `bullet` and `rocket`     They use `default`.
    A bullet's first `absorb` layer        There is no shield bar or pickup.
    A resource `ammo`                      Shots are free.
    A resource `lives` with `keep = true`  The match runs to its time limit.
    `respawn.ticks`                        It is 120 ticks.
    An effect `burn`                       Rockets start no fires.
    Effects `quad` and `suit`              There is no such power-up.
    `[attackers]`                          There are no assists.

A pickup restores half of its resource's maximum, and stays if it would add nothing. The power-ups
appear after 5 seconds, and again 20 seconds after they are taken. It is a draw if the last players
kill each other.

`--record` saves every five seconds and at the end, even after Ctrl-C. `--replay` and `--join` find
bundled rules by their fingerprint, and need any others in `--rules`. Offline, `--headless` with the
same seed and link gives the same match. The exit status is 1 after a desync, a kick or losing the
host, and 2 if the match cannot start.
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
