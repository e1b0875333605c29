"""Everything that rolls back: the roster, and the game's own tables beside it."""

import inspect
from collections.abc import Iterable
from contextlib import suppress
from ctypes import Structure, c_int64
from dataclasses import astuple
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import TEAM_NONE, Roster, Rules, SnapshotError
from tiptap_actors.rollback import State

from .arena import HEIGHT, PADS, PICKUPS, TILE, WIDTH, Point, length, resized
from .settings import MAX_PLAYERS, Balance, Settings

MAX_SHOTS = 10 * MAX_PLAYERS  # more than the weapons can keep in the air
UNDECIDED, DRAW = -1, 0
POWER_UPS_APPEAR_AT = 300

Row = TypeVar("Row", bound=Structure)


def integer_fields(row_type: type[Row]) -> type[Row]:
    """A class decorator that makes each annotated name a 64-bit field."""
    row_type._fields_ = [(name, c_int64) for name in inspect.get_annotations(row_type)]
    return row_type


def table(row_type: type[Row], count: int) -> tuple[NDArray[Any], list[Row]]:
    """One block of zeros, seen both as an array and as a list of rows.

    The game writes `fighter.x += 1` and gets Python ints, which are faster than NumPy's scalars.
    `State` saves the array, so `diff` can name `fighters.x[3]`.
    """
    array = np.zeros(count, np.dtype(row_type))
    return array, [row_type.from_buffer(array.data, row * array.itemsize) for row in range(count)]


@integer_fields
class Fighter(Structure):
    """Health, shield, ammo, lives, effects and the respawn countdown are in the roster."""

    row: int
    actor: int  # its id in the roster; stale once it is out of lives
    side: int  # from 1: its team, or a number of its own in a free-for-all
    x: int
    y: int
    speed_x: int
    speed_y: int
    aim_x: int
    aim_y: int
    bullet_ready_at: int
    rocket_ready_at: int
    plan: int  # a bot's packed controls, held between thoughts
    kills: int
    deaths: int
    dealt: int


@integer_fields
class Shot(Structure):
    ticks_left: int  # 0 marks a free row
    is_rocket: int
    owner: int  # a fighter's row
    team: int  # the owner's when it fired
    x: int
    y: int
    speed_x: int
    speed_y: int


@integer_fields
class Pickup(Structure):
    back_at: int  # the tick from which it can be taken


@integer_fields
class Result(Structure):
    winner: int  # a side, DRAW or UNDECIDED


class World:
    """A match at tick 0. Tables have one size whatever the settings, for `from_first_state`."""

    def __init__(self, rules: Rules, settings: Settings) -> None:
        self.settings, self.balance = settings, Balance(rules)
        self.roster = Roster(rules, MAX_PLAYERS)
        for teams in self.balance.alliances:  # here, every side is for itself
            self.roster.set_allied(teams[0], teams[1], False)
        fighters, rows = table(Fighter, MAX_PLAYERS)
        shots, self.shots = table(Shot, MAX_SHOTS)
        pickups, self.pickups = table(Pickup, len(self.balance.pickups))
        result, (self.result,) = table(Result, 1)
        self._saved_settings = np.array(astuple(settings), np.int64)
        self.assists = np.zeros(MAX_PLAYERS, np.int64)  # by row
        self.state = State(
            actors=self.roster,
            fighters=fighters,
            shots=shots,
            pickups=pickups,
            result=result,
            settings=self._saved_settings,
            # Only where the rules count them: one more part would fail other rules' recordings.
            **({"assists": self.assists} if self.balance.has_assists else {}),
        )
        for power_up in self.pickups[len(PICKUPS) :]:
            power_up.back_at = POWER_UPS_APPEAR_AT
        self.result.winner = UNDECIDED
        self.fighters = rows[: settings.players]
        for row, fighter in enumerate(self.fighters):
            fighter.row, fighter.side = row, row % (settings.teams or settings.players) + 1
            fighter.actor = self.roster.spawn(fighter.side if settings.teams else TEAM_NONE)
            self.place(fighter)
        # Unlike `roster.row`, this also knows a fighter who is out, whose fire may still burn.
        self.by_actor = {fighter.actor: fighter for fighter in self.fighters}

    @classmethod
    def from_first_state(cls, candidates: Iterable[Rules], snapshot: bytes) -> Self:
        """The match that a replay starts from. Raises ValueError if it is not one of ours."""
        for rules in candidates:
            reader = cls(rules, Settings())
            with suppress(SnapshotError):  # which another fingerprint gives
                reader.state.restore(snapshot)
                break
        else:
            raise SnapshotError("it needs the game and the --rules that recorded it")
        world = cls(rules, Settings(*reader._saved_settings.tolist()))
        # The library checks the roster's rows, but only the game knows a legal position.
        if world.state.snapshot() != reader.state.snapshot():
            raise SnapshotError("it does not begin at the start of a match")
        return world

    @property
    def tick(self) -> int:
        return self.roster.elapsed

    @property
    def over(self) -> bool:
        return self.result.winner != UNDECIDED

    def living(self) -> list[Fighter]:
        return [fighter for fighter in self.fighters if self.roster.is_alive(fighter.actor)]

    def is_out(self, fighter: Fighter) -> bool:
        return fighter.actor not in self.roster

    def kills_by_side(self) -> dict[int, int]:
        kills = {fighter.side: 0 for fighter in self.fighters}
        for fighter in self.fighters:
            kills[fighter.side] += fighter.kills
        return kills

    def roll(self, sides: int, *about: int) -> int:
        """A die roll from 0, fixed by the seed and by `about`, so there is no generator to save."""
        mixed = self.settings.seed
        for number in (*about, sides):
            mixed = (mixed + number + 1) * 0x9E3779B97F4A7C15 % 2**64
            mixed ^= mixed >> 32
        return mixed % sides

    def place(self, fighter: Fighter) -> None:
        """Put a fighter on a free pad far from its enemies, facing the middle."""
        others = [other for other in self.living() if other is not fighter]

        def safety(pad: Point) -> tuple[bool, int]:
            gaps = [(length(other.x - pad[0], other.y - pad[1]), other.side) for other in others]
            nearest = min((gap for gap, side in gaps if side != fighter.side), default=0)
            luck = self.roll(4 * TILE, self.tick, *pad)
            return all(gap > TILE for gap, _ in gaps), nearest + luck

        fighter.x, fighter.y = max(PADS, key=safety)
        fighter.speed_x = fighter.speed_y = fighter.plan = 0
        fighter.aim_x, fighter.aim_y = resized(WIDTH // 2 - fighter.x, HEIGHT // 2 - fighter.y, 127)
