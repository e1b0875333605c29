"""What is fixed before a match: the players' choices, and the names that the rules supply."""

from dataclasses import dataclass

from tiptap_actors import Rules

from .arena import POWER_UP_SPOTS, SUPPLY_SPOTS, PickupSpot

TICKS_PER_SECOND = 60
NAMES = "Ash", "Bo", "Cy", "Dot", "Eve", "Fox", "Gus", "Hal"  # of the fighters, by row
MAX_PLAYERS = len(NAMES)
MAX_TEAMS = 4
MAX_SEED = 2**32 - 1
MAX_TICKS = 24 * 3600 * TICKS_PER_SECOND


@dataclass(frozen=True)
class Settings:
    """The choices that define a match. Raises ValueError for impossible ones.

    The host sends these to its guests (see `online.SETUP`), and a replay carries them in its first
    state. Both hold the fields in this order, so the fields and their order are stored data.
    """

    players: int = 6  # how many fighters there are, bots included
    teams: int = 2  # 0 is a free-for-all
    seed: int = 1  # for `World.roll`
    ticks: int = 180 * TICKS_PER_SECOND  # the time limit
    seats: int = 2  # how many fighters are controlled by the timeline's inputs; the rest are bots

    def __post_init__(self) -> None:
        _check_range("players", self.players, 2, MAX_PLAYERS)
        _check_range("seed", self.seed, 0, MAX_SEED)
        _check_range("ticks", self.ticks, 1, MAX_TICKS)
        _check_range("seats", self.seats, 1, self.players)
        most = min(MAX_TEAMS, self.players)
        if self.teams != 0 and not 2 <= self.teams <= most:
            raise ValueError(f"teams is {self.teams}; it must be 2 to {most}, or 0 for no teams")


def _check_range(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise ValueError(f"{name} is {value}; it must be {least} to {most}")


class RuleFeatures:
    """Which of the things that the game looks for are in a rule file, and under what names.

    The game runs under any rules, so it asks here before it names a resource or an effect to the
    roster. The package's docstring says how it does without each feature.
    """

    damage_types: dict[str, str]  # the damage type of each weapon, by the weapon's name
    # Names of resources and of an effect. All but `health` are None if the rules lack them.
    health: str
    shield: str | None
    ammo: str | None
    lives: str | None
    burn: str | None
    supply_resources: dict[str, str | None]  # the resource that each supply refills, by its item
    pickup_spots: list[PickupSpot]  # in the order of the rows of `World.pickups`
    has_assists: bool
    alliances: list[list[int]]  # the pairs of teams that the rules begin with as allies

    def __init__(self, rules: Rules) -> None:
        resolved = rules.resolved()
        resources = resolved["resources"]

        self.damage_types = {
            weapon: weapon if weapon in rules.damage_types else "default"
            for weapon in ("bullet", "rocket")
        }
        bullet_layers = resolved["damage"][self.damage_types["bullet"]]["absorb"]

        self.health = resolved["life"]
        self.shield = bullet_layers[0]["resource"] if bullet_layers else None
        self.ammo = "ammo" if "ammo" in resources and self.health != "ammo" else None
        # Lives that are not kept would be refilled at each respawn.
        self.lives = "lives" if "lives" in resources and resources["lives"]["keep"] else None
        self.burn = "burn" if "burn" in rules.effects else None
        self.supply_resources = {"health": self.health, "shield": self.shield, "ammo": self.ammo}

        # Every supply has its spots under any rules, but a power-up needs an effect of its name.
        power_up_spots = [spot for spot in POWER_UP_SPOTS if spot.item in rules.effects]
        self.pickup_spots = SUPPLY_SPOTS + power_up_spots

        self.has_assists = bool(resolved.get("attackers"))
        self.alliances = resolved.get("teams", {}).get("allied", [])

    def is_power_up(self, item: str) -> bool:
        return item not in self.supply_resources
