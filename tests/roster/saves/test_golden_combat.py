"""Combat's stored bytes and checksums, which every build and later release must keep."""

import tomllib

from roster.support.calls import CHANGES, FIGHTING, Arguments
from roster.support.games import GOLDEN, levels
from roster.support.lcg import Lcg
from roster.support.pair import Pair
from roster.support.saved import Saved

from tiptap_actors import Roster, Rules

PATH = GOLDEN / "every_combat_key.toml"


def test_a_version_2_snapshot_opens_whole():
    data = (GOLDEN / "roster_v2.bin").read_bytes()
    roster = Roster(Rules.load(PATH), 5)
    roster.restore(data)
    assert roster.checksum() == 0xD2D73D98B98DF5DF
    assert Saved.parse(roster.snapshot()).body() == Saved.parse(data).body()
    assert Saved.parse(data).to_bytes() == data
    hero, undead, boss, gone = 0x1000000, 0x1000001, 0x1000002, 0x1000003
    assert list(roster) == [hero, undead, boss]
    running = [
        {name: (roster.remaining(a, name), roster.stacks(a, name)) for name in roster.effects(a)}
        for a in roster
    ]
    assert running == [
        {"barrier": (6, 1), "poison": (8, 2), "quad": (4, 1)},
        {"relic": (65535, 1)},
        {"burn": (3, 1), "leech": (5, 1)},
    ]
    assert [list(levels(roster, actor).values()) for actor in roster] == [
        [113, 60, 14, 14],
        [0, 60, 0, 10],
        [500, 40, 0, 2],
    ]
    assert roster.batch.maximum(list(roster), "health").tolist() == [150, 135, 370]
    assert list(map(roster.attackers, roster)) == [[gone, undead], [hero, boss], [undead, gone]]
    assert [roster.relation(hero, each) for each in (undead, boss)] == ["enemy", "ally"]
    assert roster.tick().pulses == [("leech", undead, boss, 3, False)]
    assert roster.tick().pulses == [
        ("burn", gone, boss, 12, False),
        ("leech", undead, boss, 1, False),
        ("poison", gone, hero, 8, False),
    ]
    assert roster.batch.level(list(roster), "health").tolist() == [105, 135, 486]


def test_the_checksum_of_a_long_fight_that_the_reference_agrees_with():
    """Release 0.2.0 gave it too. It has no fills or amounts, which it sometimes got wrong."""
    file = tomllib.loads(PATH.read_text("utf-8"))
    for effect in filter(None, file["effects"].values()):
        effect.pop("fill", None)
    pair, random = Pair(file, 8), Lcg(2)
    for _ in range(400):
        if pair.free_rows():
            pair.call("spawn", random.below(4), random.below(3))
        arguments = Arguments(random, pair.roster.rules, pair.roster)
        for name in [*random.picks(FIGHTING, 4), random.pick([*CHANGES])]:
            given = arguments.single(name)
            if name == "apply":
                given[4] = None
            pair.call(name, *given)
        pair.tick()
    pair.check()
    assert pair.roster.checksum() == 0x208954423859ABDB
