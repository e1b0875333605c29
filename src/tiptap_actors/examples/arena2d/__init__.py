"""arena2d: a top-down shooter with bots, rollback over UDP and replays.

Run it with `python -m tiptap_actors.examples.arena2d`. It uses the library's public API alone.

How it works
------------
A `World` holds everything that rolls back: a roster for health, ammo and effects, and the game's
own tables for positions and scores. `simulation.step` advances a world by one tick, from the
players' controls, and returns events such as `Hurt` and `Killed`. It is deterministic, so the
library can run a tick again after a wrong prediction, on another machine, or from a replay.

A `Match` decides when `step` runs, and with which inputs: alone, from a replay, or online. A front
end, which is a window or a headless stand-in, gives the match this machine's controls in each
frame, and shows the events that the match reports. The loop that joins them is `__main__._play`.

    fighter   The character of a person or a bot. Its row in `World.fighters` identifies it.
    seat      The place of one of the timeline's inputs. Seat N controls the fighter in row N, and
              the fighters beyond the last seat are bots.
    side      A team, or a single fighter in a free-for-all.
    out       A fighter is out once it has lost its last life. Until then, the dead respawn.
    pickup    An item on the map. It is a supply (health, shield or ammo) or a power-up.
    tick      One step of the simulation.
    frame     One turn of the loop. Online, a frame may run several ticks or none.

The modules, in reading order
-----------------------------
    settings        The choices that define a match, and what the game finds in a rule file.
    arena           The map and its integer geometry.
    actions         The controls that go into a tick, and the events that come out.
    world           The state that rolls back.
    simulation      One tick: movement, pickups and the end of the match.
    weapons         Shots, damage, scores and lives. Most calls to the roster are here.
    bots            How a bot chooses its controls.

    matches         `Match`, and the matches that need no network.
    online          A host's or a guest's match, on `tiptap_actors.net`.
    chat            Lines of chat, and the host's commands.
    invitations     The host's invitation codes.
    poor_networks   Latency and loss, added on purpose.
    recording       Saving a replay while the match is played.

    front_ends      `FrontEnd`, the pace of real time, and play without a window.
    window          The pygame front end.
    keyboard        Keys and the mouse, turned into controls and chat.
    canvas          The screen's layout and colours, and the shapes that everything is made of.
    drawing         Drawing the field, with animations from `new` events.
    hud             Drawing the scoreboard, the kill feed, banners and chat.
    scores          The standings, and the summary that is printed at the end.
    options         The command line.
    __main__        The program: it makes a match and a front end, and runs the loop.

Rule files
----------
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

A supply restores half of its resource's maximum, and stays if it would add nothing. The power-ups
appear after 5 seconds, and again 20 seconds after they are taken. It is a draw if the last players
kill each other.

Changing the game
-----------------
A recording holds the seats' controls, and playing it runs the simulation again, bots included. So a
change to what a tick does, or to the tables in `world`, stops old recordings from playing. In your
own copy of the game, raise `VERSION` and let them go. In the library, the recordings in
`tests/golden/arena2d/` must always play, so new behaviour has to depend on something that their
rules lack. `RuleFeatures.has_assists` is an example.

A weapon is more than its numbers in `weapons`. It has a trigger in `actions`, `keyboard` and
`bots`, fields of `Fighter` and `Shot` in `world`, a damage type in `settings`, a shape in
`drawing`, and a reminder of its key in `hud`.

A new supply needs a letter and a place on the map in `arena`, an entry in
`RuleFeatures.supply_resources`, and a colour in `canvas.SUPPLY_COLOURS`. The bots, the drawing and
the status bars follow from those. Each spot is a row of `World.pickups`, so add the new spots only
under rules that have the resource, as is done for power-ups. Otherwise old recordings do not play.

The window sees only a `Match`, and never the network. To show something about the connection, such
as `peer.stats().round_trip`, give `Match` an attribute, set that in `OnlineMatch`, and draw it in
`hud`. Such a change leaves the world alone, so recordings still play.

Running it
----------
`--record` saves every five seconds and at the end, even after Ctrl-C. `--replay` and `--join` find
bundled rules by their fingerprint, and need any others in `--rules`. Offline, `--headless` with the
same seed and link gives the same match. The exit status is 1 after a desync, a kick or losing the
host, and 2 if the match cannot start.
"""

import sys
from pathlib import Path

from tiptap_actors.examples import RULE_FILES

RULE_FILE = Path(__file__).parent / "rules.toml"
"""The rules that the game uses by default."""

OTHER_RULE_FILES = {"classic": RULE_FILE.with_name("classic.toml"), **RULE_FILES}
"""The bundled rules that `--rules` accepts by name."""

RETIRED_RULE_FILES = (RULE_FILE.with_name("rpg_16_bits.toml"),)
"""Rules that are not offered by name, and are kept so that recordings made under them play."""

VERSION = 2
"""A host refuses a guest of another version. Raise this whenever the simulation changes."""


class StartError(Exception):
    """The match cannot start as asked. `main` prints the message as one line, and exits with 2."""


def escape_unprintable(text: str) -> str:
    """Spell out the control characters that a file's name or a line of chat may hold."""
    return "".join(letter if letter.isprintable() else _escape(letter) for letter in text)


def _escape(letter: str) -> str:
    return ascii(letter).strip("'")


def print_message(message: str) -> None:
    """Print one line for the player. It goes to stderr, because stdout may hold JSON."""
    print(f"arena2d: {escape_unprintable(message)}", file=sys.stderr, flush=True)
