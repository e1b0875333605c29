"""Everything that rolls back: the roster, and the game's own tables beside it.

The roster holds what the rules govern, such as health, ammo, effects and respawn countdowns. The
rest, such as positions and scores, is in tables, which are NumPy arrays with a row for each thing.
`World.state` gathers them all, so that the library can save, restore and checksum them together.
Whatever a tick changes must be in that state, or a rollback would leave it behind.

The names of the state's parts, and the names and the order of the tables' fields, are in every
snapshot. A change to any of them stops old recordings from playing.
"""

import inspect
from collections.abc import Iterable
from ctypes import Structure, c_int64
from dataclasses import astuple
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import TEAM_NONE, Roster, Rules, SnapshotError
from tiptap_actors.rollback import State

from .actions import DIRECTION_LENGTH
from .arena import HEIGHT, PADS, TILE, WIDTH, Point, length, with_length
from .settings import MAX_PLAYERS, RuleFeatures, Settings

# A fighter can have six bullets and a rocket in the air, so the table always has a free row.
# `weapons` relies on that: raise this if a weapon reloads sooner or its shots fly for longer.
MAX_SHOTS = 10 * MAX_PLAYERS
POWER_UPS_APPEAR_AT = 300  # a tick
PAD_LUCK = 4 * TILE  # how far chance can outweigh distance from enemies, in the choice of a pad

# Values of `Result.winner` other than a side.
UNDECIDED = -1
DRAW = 0

_HASH_MULTIPLIER = 0x9E3779B97F4A7C15  # 2**64 divided by the golden ratio, which mixes bits well

Row = TypeVar("Row", bound=Structure)


def integer_fields(row_type: type[Row]) -> type[Row]:
    """Make each annotated name of a ctypes structure a 64-bit field. This is a class decorator."""
    row_type._fields_ = [(name, c_int64) for name in inspect.get_annotations(row_type)]
    return row_type


def make_table(row_type: type[Row], count: int) -> tuple[NDArray[Any], list[Row]]:
    """Return one block of zeroed memory in two forms: as an array, and as a list of rows.

    The game uses the rows: it writes `fighter.x += 1` and gets Python ints, which are faster than
    NumPy's scalars. `State` saves the array, so `diff` can name `fighters.x[3]`.
    """
    array = np.zeros(count, np.dtype(row_type))
    rows = [row_type.from_buffer(array.data, row * array.itemsize) for row in range(count)]
    return array, rows


@integer_fields
class Fighter(Structure):
    """One player's position, weapons and score. Its resources and effects are in the roster."""

    row: int  # its index in `World.fighters`
    actor: int  # its id in the roster, which is stale once it is out of lives
    side: int  # counts from 1
    x: int
    y: int
    speed_x: int  # how far it moves in a tick
    speed_y: int
    aim_x: int  # a direction, which is never (0, 0)
    aim_y: int
    bullet_ready_at: int  # the first tick at which it can fire again
    rocket_ready_at: int
    plan: int  # a bot's packed controls, which it holds until it next thinks
    kills: int  # of other sides' fighters
    deaths: int
    dealt: int  # the damage that it has done to other sides


@integer_fields
class Shot(Structure):
    """A bullet or a rocket in flight."""

    ticks_left: int  # 0 marks a free row
    is_rocket: int
    owner: int  # the row of the fighter that fired it
    team: int  # the owner's team in the roster when it fired
    x: int
    y: int
    speed_x: int
    speed_y: int


@integer_fields
class Pickup(Structure):
    """The timer of one spot in `RuleFeatures.pickup_spots`."""

    back_at: int  # the first tick at which the item can be taken


@integer_fields
class Result(Structure):
    """The outcome of the match, in a table of one row."""

    winner: int  # a side, DRAW or UNDECIDED


class World:
    """The whole of a match, which begins at tick 0 and is advanced by `simulation.step`.

    `roster`, `fighters`, `shots`, `pickups`, `result` and `assists` change as it is played, and
    `state` covers them. `settings`, `features` and `fighter_by_actor` never change.
    """

    def __init__(self, rules: Rules, settings: Settings) -> None:
        self.settings = settings
        self.features = RuleFeatures(rules)
        self.roster = Roster(rules, MAX_PLAYERS)
        for team, ally in self.features.alliances:  # in this game, every side is for itself
            self.roster.set_allied(team, ally, False)

        # No table's size depends on the settings. That lets `from_first_state` restore a snapshot
        # before it knows them.
        fighter_array, fighter_rows = make_table(Fighter, MAX_PLAYERS)
        shot_array, self.shots = make_table(Shot, MAX_SHOTS)
        pickup_array, self.pickups = make_table(Pickup, len(self.features.pickup_spots))
        result_array, result_rows = make_table(Result, 1)
        self.fighters = fighter_rows[: settings.players]
        self.result = result_rows[0]
        self.assists = np.zeros(MAX_PLAYERS, np.int64)  # by fighter's row
        self._saved_settings = np.array(astuple(settings), np.int64)

        parts: dict[str, Any] = {
            "actors": self.roster,
            "fighters": fighter_array,
            "shots": shot_array,
            "pickups": pickup_array,
            "result": result_array,
            "settings": self._saved_settings,
        }
        # Recordings under rules without assists lack this part, and would not play with it.
        if self.features.has_assists:
            parts["assists"] = self.assists
        self.state = State(**parts)

        self._set_up_match()
        # Unlike `roster.row`, this also knows a fighter who is out, whose fire may still burn.
        self.fighter_by_actor = {fighter.actor: fighter for fighter in self.fighters}

    def _set_up_match(self) -> None:
        """Give the tables their first values, and spawn the fighters on sides in turn."""
        self.result.winner = UNDECIDED
        for pickup, spot in zip(self.pickups, self.features.pickup_spots, strict=True):
            if self.features.is_power_up(spot.item):
                pickup.back_at = POWER_UPS_APPEAR_AT

        side_count = self.settings.teams or self.settings.players
        for row, fighter in enumerate(self.fighters):
            fighter.row = row
            fighter.side = row % side_count + 1
            team = fighter.side if self.settings.teams else TEAM_NONE
            fighter.actor = self.roster.spawn(team)
            self.place_on_pad(fighter)

    @classmethod
    def from_first_state(cls, candidates: Iterable[Rules], snapshot: bytes) -> Self:
        """Return the world that a replay starts from, under whichever of the rules recorded it.

        Raises SnapshotError, or another ValueError, if `snapshot` is not the start of a match of
        this game.
        """
        rules, restored = cls._restore_under_any(candidates, snapshot)
        settings = Settings(*restored._saved_settings.tolist())
        world = cls(rules, settings)
        # The library checks the roster's rows, but only the game knows a legal position.
        if world.state.snapshot() != restored.state.snapshot():
            raise SnapshotError("it does not begin at the start of a match")
        return world

    @classmethod
    def _restore_under_any(cls, candidates: Iterable[Rules], snapshot: bytes) -> tuple[Rules, Self]:
        """Return the first rules that accept `snapshot`, and a scratch world that holds it."""
        for rules in candidates:
            scratch = cls(rules, Settings())
            try:
                scratch.state.restore(snapshot)
            except SnapshotError:  # as when the rules have another fingerprint
                continue
            return rules, scratch
        raise SnapshotError("it needs the game and the --rules that recorded it")

    @property
    def tick(self) -> int:
        return self.roster.elapsed

    @property
    def over(self) -> bool:
        return self.result.winner != UNDECIDED

    def living_fighters(self) -> list[Fighter]:
        return [fighter for fighter in self.fighters if self.roster.is_alive(fighter.actor)]

    def is_out(self, fighter: Fighter) -> bool:
        """Return whether the fighter has lost its last life, and so has left the roster."""
        return fighter.actor not in self.roster

    def kills_by_side(self) -> dict[int, int]:
        kills = {fighter.side: 0 for fighter in self.fighters}
        for fighter in self.fighters:
            kills[fighter.side] += fighter.kills
        return kills

    def roll(self, faces: int, *keys: int) -> int:
        """Roll a die, and return a number from 0 to `faces - 1`.

        The number is a hash of the seed and the arguments, so there is no generator to roll back.
        The `keys`, such as the tick and a fighter's row, tell one roll from another.
        """
        mixed = self.settings.seed
        for number in (*keys, faces):
            mixed = (mixed + number + 1) * _HASH_MULTIPLIER % 2**64
            mixed ^= mixed >> 32
        return mixed % faces

    def place_on_pad(self, fighter: Fighter) -> None:
        """Put a fighter on a free pad far from its enemies, at rest and facing the middle."""
        others = [other for other in self.living_fighters() if other is not fighter]
        enemies = [other for other in others if other.side != fighter.side]

        def rate_pad(pad: Point) -> tuple[bool, int]:
            """Return a key by which any free pad beats a taken one, and then the safer wins."""
            x, y = pad
            is_free = all(length(other.x - x, other.y - y) > TILE for other in others)
            enemy_distances = [length(enemy.x - x, enemy.y - y) for enemy in enemies]
            luck = self.roll(PAD_LUCK, self.tick, x, y)
            return is_free, min(enemy_distances, default=0) + luck

        fighter.x, fighter.y = max(PADS, key=rate_pad)
        fighter.speed_x, fighter.speed_y = 0, 0
        fighter.plan = 0
        to_middle = WIDTH // 2 - fighter.x, HEIGHT // 2 - fighter.y
        fighter.aim_x, fighter.aim_y = with_length(*to_middle, DIRECTION_LENGTH)
