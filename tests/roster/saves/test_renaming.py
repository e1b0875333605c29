"""A migration never guesses what became of a name. Each case is tried on every sort of save."""

import ast

import pytest
from roster.support.games import refused

from tiptap_actors import Roster, Rules, SnapshotError
from tiptap_actors.rollback import State

TABLES = {
    "resources": {"max": 1_000_000, "spawn": 0},
    "kinds": {},
    "effects": {"ticks": "forever"},
    "stats": 0,
}


def rules_of(**names):
    """Rules with health, and with the names of each sort that a string lists."""
    file = {sort: dict.fromkeys(names.get(sort, "").split(), TABLES[sort]) for sort in TABLES}
    file["resources"]["health"] = {"max": 100}
    return Rules.from_dict(file | {"bits": 32})


def give(roster, actor, sort, name, number):
    if sort == "resources":
        roster.set_level(actor, name, number)
    elif sort == "kinds":
        roster.set_kind(actor, name)
    elif sort == "effects":
        roster.apply(actor, actor, name, ticks=number)
    else:
        roster.set_stat(actor, name, number)


def holdings(roster, actor, sort):
    """What `give` gave, by name."""
    if sort == "kinds":
        return roster.kind(actor)
    read = {"resources": roster.level, "effects": roster.remaining, "stats": roster.stat}[sort]
    names = set(getattr(roster.rules, sort)) - {"health"}
    return {name: read(actor, name) for name in names if read(actor, name)}


def saved_with(sort, names, given):
    roster = Roster(rules_of(**{sort: names}), 2)
    actor = roster.spawn()
    for name, number in given.items():
        give(roster, actor, sort, name, number)
    return roster


def open_snapshot(old, new, renamed):
    new.restore(old.snapshot(), migrate=True, renamed=renamed)
    return next(iter(new))


def open_state(old, new, renamed):
    State(actors=new).restore(State(actors=old).snapshot(), migrate=True, renamed=renamed)
    return next(iter(new))


def open_character(old, new, renamed):
    return new.spawn_from(old.export(next(iter(old))), renamed=renamed)


@pytest.fixture(params=[open_snapshot, open_state, open_character])
def open_save(request):
    return request.param


def table_in(error):
    """The table at the end of a message, as it would be pasted."""
    message = str(error)
    return ast.literal_eval(message[message.rindex(": {") + 2 :])


@pytest.mark.parametrize("sort", TABLES)
@pytest.mark.parametrize("today", ["", "coins", "coins gems"])
@pytest.mark.parametrize("renamed", [None, {}, {"silver": "coins"}])
def test_a_lost_name_is_refused_whichever_names_are_new(open_save, sort, today, renamed):
    old = saved_with(sort, "gold", {"gold": 125_000})
    new = Roster(rules_of(**{sort: today}), 2)
    with refused(new, SnapshotError, f"the save has {sort} that these rules lack") as caught:
        open_save(old, new, renamed)
    assert table_in(caught.value) == {"gold": ...}


def test_one_table_lists_all_that_is_used_and_opens_the_save_once_filled_in(open_save):
    names = {"kinds": "warrior mage", "effects": "burn chill stun", "stats": "luck wit"}
    old = Roster(rules_of(resources="gold mana", **names), 2)
    actor = old.spawn(kind="warrior")
    old.set_level(actor, "gold", 125_000)
    old.batch.apply(actor, actor, ["burn", "chill"])
    old.set_stat(actor, "luck", 0)
    new = Roster(rules_of(resources="coins", kinds="knight"), 2)
    with refused(new, SnapshotError) as caught:
        open_save(old, new, None)
    table = table_in(caught.value)
    assert list(table) == ["gold", "mana", "warrior", "burn", "chill", "luck"]

    with refused(new, TypeError, "renamed has 'gold': Ellipsis; it must map old names to new"):
        open_save(old, new, table)
    actor = open_save(old, new, dict.fromkeys(table) | {"gold": "coins", "warrior": "knight"})
    assert new.level(actor, "coins") == 125_000
    assert new.kind(actor) == "knight"


@pytest.mark.parametrize("sort", ["resources", "effects", "stats"])
@pytest.mark.parametrize(
    ("today", "renamed", "expected"),
    [
        ("focus gold", {"mana": "focus"}, {"focus": 1, "gold": 2}),
        ("focus coins", {"mana": "focus", "gold": None}, {"focus": 1}),
        ("zeal gold", {"mana": "focus", "focus": "zeal"}, {"zeal": 1, "gold": 2}),
        ("zeal gold", {"mana": "focus", "focus": None}, {"gold": 2}),
        ("focus gold", {"mana": "focus", "focus": "mana"}, {"focus": 1, "gold": 2}),
        ("mana gold gems", {"mana": "focus", "focus": "mana"}, {"mana": 1, "gold": 2}),
        ("mana gold gems", {"mana": "mana", "gold": None}, {"mana": 1, "gold": 2}),
        ("mana caf\u00e9", {"gold": "cafe\u0301"}, {"mana": 1, "caf\u00e9": 2}),
    ],
)
def test_chains_are_followed_to_a_name_that_the_rules_have(
    open_save, sort, today, renamed, expected
):
    old = saved_with(sort, "mana gold", {"mana": 1, "gold": 2})
    new = Roster(rules_of(**{sort: today}), 2)
    assert holdings(new, open_save(old, new, renamed), sort) == expected


@pytest.mark.parametrize(
    ("renamed", "message", "missing"),
    [
        ({"gold": "cions"}, r"leads from 'gold' to 'cions' \(did you mean 'coins'\?\)", "cions"),
        ({"gold": "ducats", "ducats": "gold"}, "leads from 'gold' to 'ducats';", "ducats"),
        ({"glod": "coins"}, "these rules lack", "gold"),
    ],
)
def test_a_chain_that_leads_nowhere_is_refused(open_save, renamed, message, missing):
    new = Roster(rules_of(resources="coins"), 2)
    with refused(new, SnapshotError, message) as caught:
        open_save(saved_with("resources", "gold", {}), new, renamed)
    assert table_in(caught.value) == {missing: ...}


@pytest.mark.parametrize("sort", TABLES)
@pytest.mark.parametrize("saved", ["warrior", "knight", "warrior knight", ""])
@pytest.mark.parametrize(
    "renamed",
    [
        {"warrior": "knight"},
        {"warrior": "squire", "squire": "knight"},
        {"warrior": "knight", "knight": "warrior"},
    ],
    ids=["used again", "by a chain", "swapped"],
)
def test_a_retired_name_is_refused_whatever_the_save(open_save, sort, saved, renamed):
    new = Roster(rules_of(**{sort: "warrior knight"}), 2)
    with refused(new, ValueError, f"have both as {sort}.* is retired") as caught:
        open_save(saved_with(sort, saved, {}), new, renamed)
    assert not isinstance(caught.value, SnapshotError)  # the fault is the game's, not the save's


def test_a_name_may_stay_in_use_for_another_sort(open_save):
    old = Roster(rules_of(resources="shield", effects="shield"), 2)
    actor = old.spawn()
    old.set_level(actor, "shield", 7)
    old.apply(actor, actor, "shield")
    new = Roster(rules_of(resources="shield", effects="ward"), 2)
    actor = open_save(old, new, {"shield": "ward"})
    assert new.level(actor, "shield") == 7
    assert new.effects(actor) == ("ward",)


def test_pairs_that_name_classes_are_passed_over(open_save):
    renamed = {"Player.gold": "coins", "Enemy": "Foe", "Mood.ANGYR": "ANGRY", "gold": "coins"}
    old = saved_with("resources", "gold", {"gold": 9})
    new = Roster(rules_of(resources="coins"), 2)
    assert new.level(open_save(old, new, renamed), "coins") == 9


def test_kinds_may_merge_and_a_dropped_kind_becomes_the_default():
    old = Roster(rules_of(kinds="archer mage warrior"), 3)
    actors = [old.spawn(kind=kind) for kind in ("archer", "mage", "warrior")]
    new = Roster(rules_of(kinds="warrior"), 3)
    open_snapshot(old, new, {"archer": "warrior", "mage": None})
    assert [new.kind(actor) for actor in actors] == ["warrior", "default", "warrior"]


@pytest.mark.parametrize("sort", ["resources", "effects", "stats"])
def test_two_other_names_that_a_save_uses_cannot_merge(open_save, sort):
    old = saved_with(sort, "gold silver", {"gold": 1, "silver": 2})
    new = Roster(rules_of(**{sort: "gold"}), 2)
    with refused(new, SnapshotError, "'gold' and 'silver' the same name"):
        open_save(old, new, {"silver": "gold"})


@pytest.mark.parametrize("sort", ["effects", "stats"])
@pytest.mark.parametrize("used", ["burn", "scorch"])
def test_a_name_that_nobody_uses_does_not_get_in_the_way(open_save, sort, used):
    old = saved_with(sort, "burn scorch", {used: 5})
    new = Roster(rules_of(**{sort: "scorch"}), 2)
    assert holdings(new, open_save(old, new, {"burn": "scorch"}), sort) == {"scorch": 5}


def test_renamed_must_be_a_table(open_save):
    roster = saved_with("resources", "gold", {})
    with refused(roster, TypeError, "it must map old names to new ones"):
        open_save(roster, roster, ["gold", "coins"])
