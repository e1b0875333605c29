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
# Renames are only ever added, since an old character may log in at any time. So "gold" must never
# be used as a name again.
RENAMED = {"gold": "coins"}
PLAYERS, MONSTERS = 1, 2  # The two teams.
EXPERIENCE_PER_LEVEL = 500  # To leave level n costs n times this.
HEALTH_PER_LEVEL = 150


class World:
    """The characters who are online, in a roster, and the database that stores them between visits.

    `ids` and `zones` give each online character's id and zone, by name. `money` is what these rules
    call the resource for money. `clock` returns the time in seconds.
    """

    def __init__(
        self, database: sqlite3.Connection, rules: Rules, clock: Callable[[], float] = time.time
    ) -> None:
        self.database = database
        self.rules = rules
        self.clock = clock
        self.roster = Roster(rules, capacity=2)
        self.ids: dict[str, int] = {}
        self.zones: dict[str, str] = {}
        self.money = "coins" if "coins" in rules.resources else "gold"
        database.execute(
            "CREATE TABLE IF NOT EXISTS characters (name TEXT PRIMARY KEY, zone, left_at, data)"
        )

    def make_room(self) -> None:
        """Grow the roster if it is full, so that one more actor can spawn."""
        if len(self.roster) == self.roster.capacity:
            self.roster.grow(2 * self.roster.capacity)

    def log_in(self, name: str) -> None:
        """Bring a character in from the database, or create one if the name is new."""
        self.make_room()
        query = "SELECT zone, left_at, data FROM characters WHERE name = ?"
        stored = self.database.execute(query, (name,)).fetchone()
        if stored is None:
            self.ids[name] = self.roster.spawn(PLAYERS)
            self.zones[name] = "town"
            return

        # Regen and effects catch up on the time for which the character was offline.
        zone, left_at, data = stored
        offline_seconds = max(0, self.clock() - left_at)
        offline_ticks = int(offline_seconds * (self.rules.ticks_per_second or 0))
        character = json.loads(data)
        self.ids[name] = self.roster.spawn_from(character, renamed=RENAMED, away=offline_ticks)
        self.zones[name] = zone

    def log_out(self, name: str) -> None:
        """Store a character, and remove it from the roster only once that has been committed."""
        data = json.dumps(self.roster.export(self.ids[name]))
        row = (name, self.zones[name], self.clock(), data)
        with self.database:  # Leaving this block commits.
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
        """Give a character money and experience, and spend the experience on levels."""
        roster = self.roster
        actor = self.ids[name]
        roster.refill(actor, self.money, money)
        roster.refill(actor, "experience", experience)

        while roster.spend(actor, "experience", EXPERIENCE_PER_LEVEL * roster.stat(actor, "level")):
            roster.set_stat(actor, "level", roster.base_stat(actor, "level") + 1)
            new_maximum = roster.base_maximum(actor, "health") + HEALTH_PER_LEVEL
            roster.set_maximum(actor, "health", new_maximum)

    def hunt(self, party: list[str], kind: str) -> list[str]:
        """Have the party, all in one zone, fight a new monster to the end. Return the combat log.

        The monster strikes the first of the party who is alive. The last of the party uses fire.
        """
        roster = self.roster
        self.make_room()
        monster = roster.spawn(MONSTERS, kind)
        ids = {name: self.ids[name] for name in party}
        ids[kind] = monster  # The log calls the monster by its kind.
        log = []

        def strike(source_name: str, target_name: str, damage_type: str) -> None:
            source = ids[source_name]
            target = ids[target_name]
            power = roster.stat(source, "power")
            explanation = roster.explain(source, target, power, damage_type)  # It changes nothing.
            log.append(f"{source_name} hits {target_name}: {explanation}")
            roster.hit(source, target, power, damage_type)

        while roster.is_alive(monster):
            living = [name for name in party if roster.is_alive(ids[name])]
            if not living:
                break
            strike(kind, living[0], "default")
            for name in living:
                if roster.is_alive(ids[name]) and roster.is_alive(monster):
                    strike(name, kind, "fire" if name == party[-1] else "default")
            roster.tick()

        if not roster.is_alive(monster):
            prize = self.rules.game_of(kind)
            for name in party:
                self.reward(name, prize["experience"] // len(party), prize["loot"] // len(party))
        roster.despawn(monster)
        return log

    def describe(self, name: str) -> str:
        roster = self.roster
        actor = self.ids[name]
        health = f"{roster.level(actor, 'health')}/{roster.maximum(actor, 'health')} health"
        money = f"{roster.level(actor, self.money)} {self.money}"
        effects = ", ".join(roster.effects(actor)) or "nothing"
        return f"{name}: level {roster.stat(actor, 'level')}, {health}, {money}, with {effects}"


def play(world: World, party: list[str]) -> list[str]:
    """Log the party in, equip it, hunt a troll and log it out. Return the lines to print."""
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

    rules = Rules.loads(PATCHED if options.patched else RULES)
    with closing(sqlite3.connect(options.database)) as database:
        world = World(database, rules)
        print("\n".join(play(world, ["Ada", "Bram", "Cleo"])))


if __name__ == "__main__":
    main()
