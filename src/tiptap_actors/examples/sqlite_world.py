"""A small world whose characters live in SQLite, and outlive a patch.

    python -m tiptap_actors.examples.sqlite_world world.db
    python -m tiptap_actors.examples.sqlite_world world.db --patched

Each run logs a party in, hunts a troll and logs out. All that a character has, its experience and
gear included, is in its export, so one row of one table stores it.

The whole world is one roster, and a zone is only a name beside each id. Every roster gives out the
same ids, so with one for each zone, an old id could spend another player's gold.
"""

import argparse
import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing

from tiptap_actors import Roster, Rules

RULES = """
bits = 32
ticks_per_second = 20
resources.health = { max = 1_000, per_actor_max = true, regen.rate = "5/s" }
resources.gold = { max = 2_000_000_000, spawn = 0, keep = true }
resources.experience = { max = 2_000_000_000, spawn = 0, keep = true }
stats = { level = 1, power = 400, armor = 0 }
respawn.ticks = "30s"
damage.default.resist = { stat = "armor", half_at = 100 }
damage.fire.resist = false

[effects]
sword = { ticks = "forever", keep = true, again = "restart", stats.power = "amount" }
mail = { ticks = "forever", keep = true, again = "restart", stats.armor = "amount" }
blessing = { ticks = "1h", max.health = "+20%", fill = "share" }

[kinds.troll]
resources.health.max = 4_000
stats = { power = 150, armor = 50 }
taken.fire = 2
game = { experience = 1_800, loot = 90_000 }
"""
# The patch renames a resource, weakens a running buff and halves the tick rate.
PATCHED = (
    RULES.replace("resources.gold", "resources.coins")
    .replace('"+20%"', '"+10%"')
    .replace("ticks_per_second = 20", "ticks_per_second = 10")
)
RENAMED = {"gold": "coins"}  # it only ever grows, and "gold" is never used as a name again
PLAYERS, MONSTERS = 1, 2
EXPERIENCE_A_LEVEL, HEALTH_A_LEVEL = 500, 150


class World:
    """`clock` gives the time in seconds."""

    def __init__(
        self, database: sqlite3.Connection, rules: Rules, clock: Callable[[], float] = time.time
    ) -> None:
        self.database, self.rules, self.clock = database, rules, clock
        self.roster = Roster(rules, capacity=2)
        self.ids: dict[str, int] = {}  # of the characters who are online
        self.zones: dict[str, str] = {}  # where each of them is
        self.money = "coins" if "coins" in rules.resources else "gold"
        database.execute(
            "CREATE TABLE IF NOT EXISTS characters (name TEXT PRIMARY KEY, zone, left_at, data)"
        )

    def make_room(self) -> None:
        if len(self.roster) == self.roster.capacity:
            self.roster.grow(2 * self.roster.capacity)

    def log_in(self, name: str) -> None:
        self.make_room()
        query = "SELECT zone, left_at, data FROM characters WHERE name = ?"
        if stored := self.database.execute(query, (name,)).fetchone():
            zone, left_at, data = stored
            away = max(0, int((self.clock() - left_at) * (self.rules.ticks_per_second or 0)))
            self.ids[name] = self.roster.spawn_from(json.loads(data), renamed=RENAMED, away=away)
            self.zones[name] = zone
        else:
            self.ids[name] = self.roster.spawn(PLAYERS)
            self.zones[name] = "town"

    def log_out(self, name: str) -> None:
        data = json.dumps(self.roster.export(self.ids[name]))
        row = name, self.zones[name], self.clock(), data
        with self.database:  # commits, and only then does the character leave
            self.database.execute("INSERT OR REPLACE INTO characters VALUES (?, ?, ?, ?)", row)
        self.roster.despawn(self.ids.pop(name))
        del self.zones[name]

    def travel(self, name: str, zone: str) -> None:
        self.zones[name] = zone

    def wear(self, name: str, slot: str, quality: int) -> bool:
        """Swap the gear in a slot, and return whether that worked. The dead keep what they wear."""
        actor = self.ids[name]
        return self.roster.apply(actor, actor, slot, amount=quality)

    def reward(self, name: str, experience: int, money: int) -> None:
        roster = self.roster
        actor = self.ids[name]
        roster.refill(actor, self.money, money)
        roster.refill(actor, "experience", experience)
        while roster.spend(actor, "experience", EXPERIENCE_A_LEVEL * roster.stat(actor, "level")):
            roster.set_stat(actor, "level", roster.base_stat(actor, "level") + 1)
            roster.set_maximum(
                actor, "health", roster.base_maximum(actor, "health") + HEALTH_A_LEVEL
            )

    def hunt(self, party: list[str], kind: str) -> list[str]:
        """The party, all in one zone, fights a new monster to the end. Gives the combat log."""
        roster = self.roster
        log = []
        self.make_room()
        fighters = {name: self.ids[name] for name in party}
        fighters[kind] = roster.spawn(MONSTERS, kind)

        def strike(source: str, target: str, damage_type: str) -> None:
            blow = fighters[source], fighters[target], roster.stat(fighters[source], "power")
            log.append(f"{source} hits {target}: {roster.explain(*blow, damage_type)}")
            roster.hit(*blow, damage_type)

        while roster.is_alive(fighters[kind]) and (
            standing := [name for name in party if roster.is_alive(fighters[name])]
        ):
            strike(kind, standing[0], "default")
            for name in standing:
                if roster.is_alive(fighters[name]) and roster.is_alive(fighters[kind]):
                    strike(name, kind, "fire" if name == party[-1] else "default")
            roster.tick()
        if not roster.is_alive(fighters[kind]):
            prize = self.rules.game_of(kind)
            for name in party:
                self.reward(name, prize["experience"] // len(party), prize["loot"] // len(party))
        roster.despawn(fighters[kind])
        return log

    def describe(self, name: str) -> str:
        roster = self.roster
        actor = self.ids[name]
        health = f"{roster.level(actor, 'health')}/{roster.maximum(actor, 'health')} health"
        money = f"{roster.level(actor, self.money)} {self.money}"
        effects = ", ".join(roster.effects(actor)) or "nothing"
        return f"{name}: level {roster.stat(actor, 'level')}, {health}, {money}, with {effects}"


def play(world: World, party: list[str]) -> list[str]:
    roster = world.roster
    lines = []
    for name in party:
        world.log_in(name)
        lines.append(world.describe(name))
        actor = world.ids[name]
        roster.apply(actor, actor, "blessing")
        world.wear(name, "sword", 50 * roster.stat(actor, "level"))
        world.wear(name, "mail", 25 * roster.stat(actor, "level"))
        world.travel(name, "caves")
    lines += world.hunt(party, "troll")
    for name in party:
        world.travel(name, "town")
        lines.append(world.describe(name))
        world.log_out(name)
    return lines


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Play one session of a small persistent world.")
    parser.add_argument("database", help="an SQLite file, which is made if it is missing")
    parser.add_argument("--patched", action="store_true", help="play under the patched rules")
    options = parser.parse_args(argv)
    with closing(sqlite3.connect(options.database)) as database:
        world = World(database, Rules.loads(PATCHED if options.patched else RULES))
        print("\n".join(play(world, ["Ada", "Bram", "Cleo"])))


if __name__ == "__main__":
    main()
