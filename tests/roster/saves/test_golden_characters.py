"""Characters that version 0.3.0 exported must keep opening. Never regenerate the files.

They are the actors of the rosters in `golden/pickles`, and one that had just spawned.
"""

import json

import pytest
from roster.support.games import GOLDEN, levels

from tiptap_actors import Roster, Rules

RULE_FILES = {16: "every_combat_key.toml", 32: "every_rpg_key.toml"}

pytestmark = [
    pytest.mark.parametrize("bits", [16, 32]),
    pytest.mark.parametrize("name", ["hero", "enemy", "dead", "new"]),
]


def stored(bits, name):
    return json.loads((GOLDEN / f"characters_v1_{bits}_bits.json").read_text("utf-8"))[name]


def test_a_character_opens_whole(bits, name):
    character = stored(bits, name)
    roster = Roster(Rules.load(GOLDEN / RULE_FILES[bits]), 1)
    actor = roster.spawn_from(character)
    assert levels(roster, actor) == character["levels"]
    assert roster.export(actor) == character


def test_a_character_opens_after_a_patch_that_adds_names(bits, name):
    character = stored(bits, name)
    text = (GOLDEN / RULE_FILES[bits]).read_text("utf-8")
    roster = Roster(Rules.loads(f"{text}\n[effects.aaa]\nticks = 5\n[kinds.aaa]"), 1)
    exported = roster.export(roster.spawn_from(character))
    # A migration starts each rate's fraction of a point afresh.
    for key in character.keys() - {"rules", "names", "carries"}:
        assert exported[key] == character[key], key
