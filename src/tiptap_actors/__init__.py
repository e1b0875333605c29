"""Exact, deterministic health, damage, resources, respawn timers and teams."""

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
