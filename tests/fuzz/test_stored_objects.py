"""Mutated objects raise SnapshotError and change nothing, or open as a game that can be saved."""

import msgspec
import pytest
from fuzz.support import cases, mutations
from msgspec.msgpack import Ext
from rollback.support import dungeon
from rollback.support.formats import split, with_objects
from rollback.support.gallery import Gallery
from rollback.support.random_start import launched
from roster.support.games import GOLDEN

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import diff

GAMES = {
    "state_v2": lambda: Gallery().furnish(),
    "state_v3": lambda: Gallery().furnish(),
    "state_v4": lambda: Gallery().furnish(),
    "dungeon_state_v3": dungeon.Dungeon,
    "dungeon_state_v4": dungeon.Dungeon,
    "meadow_state_v4": lambda: pytest.importorskip("rollback.support.meadow").Meadow(),
    "random_start_1_state_v4": lambda: pytest.importorskip("pygame") and launched(2),
    "invaders_state_v3": lambda: pytest.importorskip("rollback.support.invaders").Invaders(),
}
NAMES = ["GOBLIN", "RULES", "BREEDS", "HEIGHTS", "Alien.containers[0]", "(scores)", "x"]
WORDS = ["__class__", "__init__", "list", "part", "array", "asset", "Roster", "count", "|O", "\x1b"]


def other_token(lcg, tokens):
    link = Ext(lcg.below(2), bytes([lcg.below(48), 0, 0, 0]))
    odd = [Ext(lcg.below(7), b"\xff"), [[1]], {}, [0, 1 << 40], -1, 1 << 63, 1.5, b"", None]
    return lcg.pick([link, link, lcg.pick(tokens), lcg.pick(tokens), lcg.pick(odd + WORDS)])


def changed_within(lcg, tree):
    """Alters one number, text or run of bytes, at any depth."""
    key = lcg.pick(list(tree) if isinstance(tree, dict) else range(len(tree)))
    if isinstance(tree[key], (dict, list)) and tree[key]:
        changed_within(lcg, tree[key])
    elif isinstance(tree, dict) and isinstance(key, int) and lcg.below(2):
        tree[lcg.below(60)] = tree.pop(key)
    elif isinstance(tree[key], bytes):
        tree[key] = mutations.damaged(lcg, tree[key])
    else:
        tree[key] = lcg.pick([lcg.below(40), lcg.below(40), -8, 1 << 28, 1 << 40, None, *NAMES])


def mutated_index(lcg, index):
    shape, other, at = *lcg.picks(index["shapes"], 2), lcg.below(5)
    match lcg.below(10):
        case 0:
            shape[at : at + 2] = other[at : at + 2]
        case 1:
            names = shape[3] or [""]
            names[lcg.below(len(names))] = lcg.pick(WORDS + other[3])
        case 2:
            index["names"][lcg.below(50)] = lcg.pick(NAMES)
        case 3:
            index["roots"][lcg.pick(["game", "actors", "x"])] = lcg.below(9) - 1
        case 4:
            index["dicts"] = {lcg.below(30): lcg.below(30) for _ in range(3)}
            index["axes"] = {lcg.below(30): lcg.picks(range(-1, 3), 2) for _ in range(9)}
        case _:
            changed_within(lcg, {k: v for k, v in index.items() if v and k != "shapes"})


def mutated(lcg, original):
    fields = {
        name: data for (part, name), data in split(original)[1].items() if part == "(objects)"
    }
    name = lcg.pick([name for name in (*fields, "index") if len(fields[name]) > 1])
    if not lcg.below(8):
        return with_objects(original, **{name: mutations.damaged(lcg, fields[name])})
    if name == "marks":
        marks = [fields[name][at : at + 8] for at in range(0, len(fields[name]), 8)]
        for _ in range(4):
            marks[lcg.below(len(marks))] = lcg.pick(marks)
        return with_objects(original, marks=b"".join(marks))
    if name == "origins":
        return with_objects(original, origins=mutations.overwritten(lcg, fields[name]))
    content = msgspec.msgpack.decode(fields[name])
    if name == "index":
        mutated_index(lcg, content)
    else:
        at = lcg.below(len(content))
        is_long = isinstance(content[at], bytes) and len(content[at]) > 3
        content[at] = (
            mutations.overwritten(lcg, content[at]) if is_long else other_token(lcg, content)
        )
    return with_objects(original, **{name: msgspec.msgpack.encode(content)})


@pytest.mark.parametrize("name", GAMES)
def test_fuzz_objects(name):
    original = (GOLDEN / f"{name}.bin").read_bytes()

    def case(lcg):
        game, data = GAMES[name](), mutated(lcg, original)
        before = game.state.snapshot()
        try:
            game.state.restore(data, migrate=bool(lcg.below(2)))
        except SnapshotError as error:
            assert game.state.snapshot() == before
            return cases.refusal(error)
        again, checksum = game.state.snapshot(), game.state.checksum()
        game.state.restore(again)
        assert game.state.checksum() == checksum
        return "accepted"

    cases.assert_reached(cases.run(60, case), "the objects are damaged", "cannot be restored")
    assert (dungeon.BREEDS["ogre"], dungeon.HEIGHTS.sum()) == ({"bite": 9}, 15)


@pytest.mark.parametrize("name", ["state_v2", "state_v3", "state_v4"])
def test_fuzz_diff_of_objects(name):
    original = (GOLDEN / f"{name}.bin").read_bytes()

    def case(lcg):
        try:
            found = diff(data := mutated(lcg, original), original)
        except SnapshotError as error:
            return cases.refusal(error)
        assert diff(data, data) == []
        assert all(str(each).isprintable() for each in found)
        return "accepted"

    cases.assert_reached(cases.run(30, case), "the objects are damaged")
