"""Exact, deterministic health, damage, resources, respawn timers and teams.

A game writes its rules in a file, loads them as `Rules`, and keeps its actors in a `Roster`. Every
rule is integer arithmetic, so the same calls give the same state on every machine. That is what
lets `tiptap_actors.rollback` rewind a game, and `tiptap_actors.net` play it online.

The package, in reading order. Each part imports only from those before it, apart from the helpers.

    _kernel     every game rule, and every loop over actors
    counters    `Resources` and `Respawn`, for one actor with no roster
    rules       reading and checking rule files
    roster      `Roster` and its batches, which check arguments and call the kernel; saves
    rollback    saving a whole game, timelines, replays and finding desyncs
    net         online matches
    examples    games, recipes and rule files, which use only the public API
    cli         the `tiptap-actors` command

`portable` has floats with the same bits everywhere. `_numba` lets Numba's functions use a roster,
and `_pyinstaller` has PyInstaller's hooks. The helpers are:

    errors       the exceptions, and quoting values in messages
    _arguments   what each argument of a call may be
    _arrays      wrappers of NumPy's and CPython's C interfaces
    _compiled    which build is installed
    _container   the envelope of the stored formats
    _files       reading and writing whole files
    _names       what counts as a name, and suggestions for a misspelt one
    _subclasses  copying and pickling subclasses of compiled classes
"""

import sys

from tiptap_actors._compiled import COMPILED
from tiptap_actors.counters import (
    MAX_RESOURCES,
    SLOT_HEALTH,
    TEAM_NONE,
    Resources,
    Respawn,
    Team,
    damage,
    friendly,
)
from tiptap_actors.errors import RosterFullError, RulesError, SnapshotError
from tiptap_actors.roster.arguments import EVERY_ROW
from tiptap_actors.roster.batch import Batch
from tiptap_actors.roster.cloning import Taken
from tiptap_actors.roster.explanation import Explanation
from tiptap_actors.roster.hit import Hit, Instance, Pulse
from tiptap_actors.roster.results import Hits
from tiptap_actors.roster.roster import WORLD, Roster
from tiptap_actors.roster.ticking import BatchTick, Tick
from tiptap_actors.rules.rules import Rules

if sys.byteorder != "little":
    # Snapshots and checksums are the roster's memory as it stands.
    raise ImportError("tiptap-actors needs a little-endian processor")

__all__ = [
    "COMPILED",
    "EVERY_ROW",
    "MAX_RESOURCES",
    "SLOT_HEALTH",
    "TEAM_NONE",
    "WORLD",
    "Batch",
    "BatchTick",
    "Explanation",
    "Hit",
    "Hits",
    "Instance",
    "Pulse",
    "Resources",
    "Respawn",
    "Roster",
    "RosterFullError",
    "Rules",
    "RulesError",
    "SnapshotError",
    "Taken",
    "Team",
    "Tick",
    "damage",
    "friendly",
]
