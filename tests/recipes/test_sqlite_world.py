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
    assert world.zones["caves"].capacity == 4 and not any(map(len, world.zones.values()))

    with closing(sqlite3.connect(tmp_path / "world.db")) as database:
        world = World(database, Rules.loads(PATCHED), lambda: 60)
        world.log_in("Ada")
    assert world.describe("Ada").startswith("Ada: level 2, 1140/1265 health, 30000 coins")
    roster, ada = world.find("Ada")
    assert roster.remaining(ada, "blessing") == (3600 - 60) * 10 - 1


def test_the_command(tmp_path, capsys):
    main([str(tmp_path / "world.db")])
    main([str(tmp_path / "world.db"), "--patched"])
    assert "60000 coins" in capsys.readouterr().out.splitlines()[-1]
