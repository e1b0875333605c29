"""The `diff` command lists the values on which two snapshots, replays or rule files differ."""

import argparse
import json
from collections.abc import Iterator
from heapq import merge
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import Rules
from tiptap_actors.cli import options, rule_changes, stored
from tiptap_actors.cli.output import (
    NO,
    OK,
    Answer,
    CommandError,
    counted,
    left_out,
    readable,
    table,
)
from tiptap_actors.rollback import Difference, diff
from tiptap_actors.rollback.parts.differences import MAX_DIFFERENCES, first_unequal
from tiptap_actors.rollback.replay.recording import Recording
from tiptap_actors.roster.saves.renaming import table_to_fill_in
from tiptap_actors.rules.rules import model_of

SUMMARY = "compare two snapshots, replays or rule files; exit 0 if the same, 1 if not"

_BYTES_SHOWN = 8
_TICKS_AT_ONCE = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Replays are compared on the ticks that both have, with places such as "
        "replay.input[tick, player] and replay.command[tick, player, position]. For rule files, a "
        "kind's change is left out where it only follows the top level's. From 100,000 differences "
        "on, the count is a lower bound."
    )
    parser.add_argument("left", metavar="LEFT", help=f"{stored.HELP}, or a .toml rule file")
    parser.add_argument("right", metavar="RIGHT", help="another of the same sort")
    options.add_limit_argument(parser)


def run(arguments: argparse.Namespace) -> Answer:
    if any(name.lower().endswith(".toml") for name in (arguments.left, arguments.right)):
        return _between_rule_files(arguments)
    left, right = stored.load(arguments.left), stored.load(arguments.right)
    if left.format != right.format:
        raise CommandError(
            f"{arguments.left} is a {left.format}, but {arguments.right} is a {right.format}"
        )
    if isinstance(left.content, Recording) and isinstance(right.content, Recording):
        found = list(_between_replays(left.content, right.content))
    else:
        found = diff(left.data, right.data)
    listed = found[: arguments.limit]
    data = {
        "left": arguments.left,
        "right": arguments.right,
        "count": len(found),
        "count_is_exact": len(found) < MAX_DIFFERENCES,
        "differences": [msgspec.structs.asdict(each) for each in listed],
    }
    return Answer(data, _lines(data, [_row(each) for each in listed]), NO if found else OK)


def _between_rule_files(arguments: argparse.Namespace) -> Answer:
    old, new = Rules.load(arguments.left), Rules.load(arguments.right)
    found = list(rule_changes.changes(model_of(old), model_of(new)))
    listed = found[: arguments.limit]
    gone = list(chain.from_iterable(rule_changes.names_to_rename(old, new).values()))
    data = {
        "left": arguments.left,
        "right": arguments.right,
        "count": len(found),
        "count_is_exact": True,
        "differences": [each._asdict() for each in listed],
        "migration_would": list(rule_changes.adjustments(old, new)),
        "migration_would_refuse": list(rule_changes.refusals(old, new)),
        "renamed": dict.fromkeys(gone, "..."),  # not null, which would drop them if it were pasted
    }
    rows = [
        (
            key,
            *(
                "absent" if v is None else json.dumps(v, ensure_ascii=False).strip('"')
                for v in values
            ),
        )
        for key, *values in listed
    ]
    lines = list(_lines(data, rows))
    for key in ("migration_would", "migration_would_refuse"):
        if data[key]:
            lines += (
                "",
                f"{key.replace('_', ' ').capitalize()}:",
                *(f"- {each}" for each in data[key]),
            )
    if gone:
        lines += "", "Give each a new name, or None to drop it, by adding this to renamed:"
        lines.append(table_to_fill_in(gone))
    return Answer(data, lines, NO if found else OK)


def _between_replays(left: Recording, right: Recording) -> Iterator[Difference]:
    for field, axis in (("players", 1), ("ticks", 0)):
        ours, theirs = left.inputs.shape[axis], right.inputs.shape[axis]
        if ours != theirs:
            yield Difference("replay", field, None, ours, theirs)
    if left.first_tick != right.first_tick:
        yield Difference("replay", "first_tick", None, left.first_tick, right.first_tick)
    first = max(left.first_tick, right.first_tick)
    shared = range(first, min(side.first_tick + len(side.inputs) for side in (left, right)))
    a, b = (slice(first - side.first_tick, None) for side in (left, right))
    # Only the first: a game that has diverged seldom agrees again, and the rest would bury it.
    for (step,), ours, theirs in islice(_unequal(left.checksums[a], right.checksums[b]), 1):
        yield Difference("replay", "checksum", first + step, f"{ours:016x}", f"{theirs:016x}")
    if left.first_tick == right.first_tick:
        yield from diff(left.first_state, right.first_state)
    inputs = _unequal(left.inputs[a], right.inputs[b])
    for (step, player), ours, theirs in islice(inputs, MAX_DIFFERENCES):
        yield Difference("replay", "input", (first + step, player), ours, theirs)
    yield from islice(_unequal_commands(left, right, shared), MAX_DIFFERENCES)


def _unequal_commands(left: Recording, right: Recording, ticks: range) -> Iterator[Difference]:
    """A command's place is its tick, its player and its position among those of that input."""

    def placed(replay: Recording, side: str) -> Iterator[tuple[tuple[int, ...], str, bytes]]:
        for (step, player), commands in groupby(replay.commands, itemgetter(0, 1)):
            if (tick := replay.first_tick + step) in ticks:
                for position, (_, _, data) in enumerate(commands):
                    yield (tick, player, position), side, data

    for place, found in groupby(merge(placed(left, "left"), placed(right, "right")), itemgetter(0)):
        sides = {side: data for _, side, data in found}
        if sides.get("left") != sides.get("right"):
            yield Difference("replay", "command", place, sides.get("left"), sides.get("right"))


def _unequal(a: NDArray[Any], b: NDArray[Any]) -> Iterator[tuple[tuple[int, ...], int, int]]:
    """Each place that both arrays have and on which they differ, with the two values."""
    shared = tuple(map(slice, map(min, a.shape, b.shape)))
    a, b = a[shared], b[shared]
    for start in range(0, len(a), _TICKS_AT_ONCE):
        ticks = slice(start, start + _TICKS_AT_ONCE)
        for offset, *player in np.argwhere(a[ticks] != b[ticks]):
            place = (start + int(offset), *map(int, player))
            yield place, a.item(place), b.item(place)


def _lines(data: dict[str, Any], listed: list[tuple[str, ...]]) -> Iterator[str]:
    if not data["count"]:
        yield "{left} and {right} are the same".format_map(data)
        return
    at_least = "" if data["count_is_exact"] else "At least "
    how_many = counted(data["count"], "difference")
    yield f"{at_least}{how_many} between {data['left']} (left) and {data['right']} (right)"
    if listed:
        yield ""
        yield from table(("place", "left", "right"), listed)
    yield from left_out(data["count"], len(listed), "difference")


def _row(difference: Difference) -> tuple[str, ...]:
    place, left, right = difference.place, difference.left, difference.right
    blobs = [side if isinstance(side, bytes) else b"" for side in (left, right)]
    if max(map(len, blobs)) > _BYTES_SHOWN:
        start = first_unequal(*blobs)
        window = slice(start, start + _BYTES_SHOWN)
        place += f"[{start}:{window.stop}]"
        left, right = (side[window] if isinstance(side, bytes) else side for side in (left, right))
    return place, _cell(left), _cell(right)


def _cell(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex(" ") or "no bytes"
    return "absent" if value is None else readable(value)
