"""The persistent world, over two runs with a patch between them."""

import sqlite3
from contextlib import closing

from tiptap_actors import Rules
from tiptap_actors.examples.sqlite_world import PATCHED, RULES, World, main, play


def test_characters_outlive_a_patch(tmp_path):
    with closing(sqlite3.connect(tmp_path / "world.db")) as database:
        world = World(database, Rules.loads(RULES), lambda: 0)
        lines = play(world, ["Ada", "Bram", "Cleo"])
    assert "Cleo hits troll: 450 fire x 2 (troll) = 900; health lost 900" in lines
    assert lines[-3] == "Ada: level 2, 840/1380 health, 30000 gold, with blessing, mail, sword"
    assert (world.roster.capacity, len(world.roster)) == (4, 0)

    with closing(sqlite3.connect(tmp_path / "world.db")) as database:
        world = World(database, Rules.loads(PATCHED), lambda: 60)
        world.log_in("Ada")
    assert world.describe("Ada").startswith("Ada: level 2, 1140/1265 health, 30000 coins")
    assert world.roster.remaining(world.ids["Ada"], "blessing") == (3600 - 60) * 10 - 1


def test_gear_swaps_for_weaker_gear_and_the_dead_keep_theirs():
    with closing(sqlite3.connect(":memory:")) as database:
        world = World(database, Rules.loads(RULES))
        world.log_in("Ada")
    ada = world.ids["Ada"]
    assert world.wear("Ada", "sword", 50) and world.wear("Ada", "sword", 20)
    world.roster.kill(ada)
    assert not world.wear("Ada", "sword", 90)
    assert world.roster.stat(ada, "power") == 420


def test_an_id_survives_travel_and_never_reaches_another_player():
    with closing(sqlite3.connect(":memory:")) as database:
        world = World(database, Rules.loads(RULES))
        world.log_in("Ada")
        ada = world.ids["Ada"]
        world.travel("Ada", "caves")
        assert world.ids["Ada"] == ada
        world.log_out("Ada")
        for name in ("Bram", "Cleo"):
            world.log_in(name)
            world.reward(name, 0, 100)
    assert not world.roster.spend(ada, "gold", 100)


def test_the_command(tmp_path, capsys):
    main([str(tmp_path / "world.db")])
    main([str(tmp_path / "world.db"), "--patched"])
    assert "60000 coins" in capsys.readouterr().out.splitlines()[-1]
