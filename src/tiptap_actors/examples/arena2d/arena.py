"""The map, and the geometry on it: walls, lines of sight and shortest walks.

All of it uses integers, because floats could round differently on another machine. A position is
measured in sixteenths of a pixel from the top left corner, and y grows downwards.
"""

from collections import deque
from functools import cache
from math import isqrt
from typing import NamedTuple

PIXEL = 16
TILE = 32 * PIXEL  # the side of one square of the map
FIGHTER_RADIUS = 11 * PIXEL

Point = tuple[int, int]  # x and y, of a position or a vector
Tile = tuple[int, int]  # the column and the row of one square of the map

# The letters of the map. A pad is a place where fighters spawn.
WALL_LETTER = "#"
_PAD_LETTER = "P"
_SUPPLY_LETTERS = {"health": "h", "shield": "s", "ammo": "a"}
_POWER_UP_LETTERS = {"quad": "q", "suit": "f"}

_TOP_HALF = [
    "##############################",
    "#........#..........#........#",
    "#.P......#.P.....a..#......P.#",
    "#......h.#..............##...#",
    "#.......................##...#",
    "#...###......####.....s......#",
    "#...#..........q...........f.#",
    "#.P.#...##..........##....a..#",
    "#.......##..h.......##.......#",
]
# The bottom half is the top half turned upside down, so that no side has the better half.
MAP = _TOP_HALF + [row[::-1] for row in reversed(_TOP_HALF)]
WIDTH = len(MAP[0]) * TILE
HEIGHT = len(MAP) * TILE

# The order decides between walks that are equally short, so recordings depend on it.
_NEIGHBOUR_STEPS = (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)
_SIGHT_SAMPLES_PER_TILE = 3
_LENGTH_PRECISION = 256


class PickupSpot(NamedTuple):
    """A place on the map where an item appears."""

    item: str
    x: int
    y: int


def _tile_centre(column: int, row: int) -> Point:
    return column * TILE + TILE // 2, row * TILE + TILE // 2


def _find_letter(wanted: str) -> list[Point]:
    """Return the centre of each tile that has this letter, in reading order."""
    return [
        _tile_centre(column, row)
        for row, line in enumerate(MAP)
        for column, letter in enumerate(line)
        if letter == wanted
    ]


def _find_spots(letter_by_item: dict[str, str]) -> list[PickupSpot]:
    """Return every spot of the first item, then every spot of the second, and so on."""
    return [
        PickupSpot(item, x, y)
        for item, letter in letter_by_item.items()
        for x, y in _find_letter(letter)
    ]


PADS = _find_letter(_PAD_LETTER)
SUPPLY_SPOTS = _find_spots(_SUPPLY_LETTERS)
POWER_UP_SPOTS = _find_spots(_POWER_UP_LETTERS)


def scale(value: int, numerator: int, denominator: int) -> int:
    """Multiply `value` by a fraction, and round towards zero.

    Plain `//` rounds down, which would make everything creep up and to the left.
    """
    product = value * numerator
    if product >= 0:
        return product // denominator
    return -(-product // denominator)


def length(x: int, y: int) -> int:
    """Return the length of a vector, rounded down."""
    return isqrt(x * x + y * y)


def with_length(x: int, y: int, new_length: int) -> Point:
    """Return a vector of `new_length` in the direction of (x, y). (0, 0) stays as it is."""
    # The vector is magnified before it is measured, or (1, 1) would count as 1 long.
    magnified_length = length(_LENGTH_PRECISION * x, _LENGTH_PRECISION * y)
    if magnified_length == 0:
        return 0, 0
    numerator = _LENGTH_PRECISION * new_length
    return scale(x, numerator, magnified_length), scale(y, numerator, magnified_length)


def is_wall(x: int, y: int) -> bool:
    return MAP[y // TILE][x // TILE] == WALL_LETTER


def can_stand_at(x: int, y: int) -> bool:
    """Return whether the square around a fighter at this position is clear of walls."""
    top_line = MAP[(y - FIGHTER_RADIUS) // TILE]
    bottom_line = MAP[(y + FIGHTER_RADIUS) // TILE]
    left = (x - FIGHTER_RADIUS) // TILE
    right = (x + FIGHTER_RADIUS) // TILE
    corners = top_line[left], top_line[right], bottom_line[left], bottom_line[right]
    return WALL_LETTER not in corners


def in_sight(x: int, y: int, to_x: int, to_y: int) -> bool:
    """Return whether no wall is between two positions, by testing points along the line."""
    dx, dy = to_x - x, to_y - y
    samples = _SIGHT_SAMPLES_PER_TILE * length(dx, dy) // TILE + 1
    for sample in range(1, samples):
        if is_wall(x + dx * sample // samples, y + dy * sample // samples):
            return False
    return True


def next_waypoint(x: int, y: int, to_x: int, to_y: int) -> Point:
    """Return the position to head for next, on a shortest walk from (x, y) to (to_x, to_y)."""
    here = x // TILE, y // TILE
    goal = to_x // TILE, to_y // TILE
    if here == goal:
        return to_x, to_y
    next_tile = _routes_to(goal)[here]
    return _tile_centre(*next_tile)


@cache
def _routes_to(goal: Tile) -> dict[Tile, Tile]:
    """Map each floor tile to its neighbour on a shortest walk to `goal`.

    This is a breadth-first search outwards from the goal. The map never changes, so the cache is
    not state, and need not roll back.
    """
    next_tiles = {goal: goal}
    queue = deque([goal])
    while queue:
        column, row = queue.popleft()
        for column_step, row_step in _NEIGHBOUR_STEPS:
            new_column, new_row = column + column_step, row + row_step
            neighbour = new_column, new_row
            # A diagonal step also brushes the two tiles beside it, and must not cut a corner.
            touched = MAP[new_row][new_column], MAP[row][new_column], MAP[new_row][column]
            if neighbour not in next_tiles and WALL_LETTER not in touched:
                next_tiles[neighbour] = column, row
                queue.append(neighbour)
    return next_tiles
