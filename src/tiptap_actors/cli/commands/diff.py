"""The `diff` subcommand lists the values on which two snapshots, replays or rule files differ.

Each sort of file is compared in its own place:

- Snapshots are compared by the library's `rollback.diff`.
- Replays are compared here, by `_replay_differences`.
- Rule files are compared by `diff_rules`, which also says what a migration would do to saves.

All three are printed as one table, which has the place of each difference and its two values.
"""

import argparse
import heapq
import json
from collections.abc import Iterator
from itertools import chain, groupby, islice
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import Rules
from tiptap_actors.cli.commands import diff_rules
from tiptap_actors.cli.shared import options, saved_files
from tiptap_actors.cli.shared.answer import EXIT_NO, EXIT_OK, Answer, CommandError
from tiptap_actors.cli.shared.text import format_count, format_table, format_value, omission_lines
from tiptap_actors.rollback import Difference, diff
from tiptap_actors.rollback.parts.differences import MAX_DIFFERENCES, first_unequal_byte
from tiptap_actors.rollback.replay.recording import Recording
from tiptap_actors.roster.saves.renaming import table_to_fill_in
from tiptap_actors.rules.rules import model_of

SUMMARY = "compare two snapshots, replays or rule files; exit 0 if the same, 1 if not"

_BYTES_SHOWN = 8
_TICKS_PER_BATCH = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Replays are compared on the ticks that both have, with places such as "
        "replay.input[tick, player] and replay.command[tick, player, position]. For rule files, a "
        "kind's change is left out where it only follows the top level's. From 100,000 differences "
        "on, the count is a lower bound."
    )
    parser.add_argument(
        "left", metavar="LEFT", help=f"{saved_files.FILE_HELP}, or a .toml rule file"
    )
    parser.add_argument("right", metavar="RIGHT", help="another of the same sort")
    options.add_limit_argument(parser)


def run(arguments: argparse.Namespace) -> Answer:
    """Compare the two files, as rule files if the name of either ends in `.toml`."""
    paths = (arguments.left, arguments.right)
    if any(path.lower().endswith(".toml") for path in paths):
        return _compare_rule_files(arguments.left, arguments.right, arguments.limit)
    return _compare_saved_files(arguments.left, arguments.right, arguments.limit)


def _difference_lines(data: dict[str, Any], rows: list[tuple[str, str, str]]) -> Iterator[str]:
    """Yield the number of differences, and a table of `rows`, which are those within the limit."""
    if not data["count"]:
        yield f"{data['left']} and {data['right']} are the same"
        return

    how_many = format_count(data["count"], "difference")
    if not data["count_is_exact"]:
        how_many = f"At least {how_many}"
    yield f"{how_many} between {data['left']} (left) and {data['right']} (right)"

    if rows:
        yield ""
        yield from format_table(("place", "left", "right"), rows)
    yield from omission_lines(data["count"], len(rows), "difference")


# Rule files


def _compare_rule_files(old_path: str, new_path: str, limit: int | None) -> Answer:
    """Return what changed between two rule files, and what that would mean for saves."""
    old_rules = Rules.load(old_path)
    new_rules = Rules.load(new_path)
    changes = list(diff_rules.find_changes(model_of(old_rules), model_of(new_rules)))
    listed = changes[:limit]
    removed_by_sort = diff_rules.find_removed_names(old_rules, new_rules)
    removed_names = list(chain.from_iterable(removed_by_sort.values()))

    data = {
        "left": old_path,
        "right": new_path,
        "count": len(changes),
        "count_is_exact": True,
        "differences": [change._asdict() for change in listed],
        "migration_would": list(diff_rules.describe_adjustments(old_rules, new_rules)),
        "migration_would_refuse": list(diff_rules.describe_refusals(old_rules, new_rules)),
        # The placeholder is not null, which would drop the names if a user pasted it as it is.
        "renamed": dict.fromkeys(removed_names, "..."),
    }
    rows = [(change.key, _rule_cell(change.left), _rule_cell(change.right)) for change in listed]
    lines = chain(_difference_lines(data, rows), _migration_lines(data, removed_names))
    return Answer(data, lines, EXIT_NO if changes else EXIT_OK)


def _rule_cell(value: object) -> str:
    """Return a rule's value as JSON, which is close to TOML, but without a string's quotes."""
    if value is None:
        return "absent"
    as_json = json.dumps(value, ensure_ascii=False)
    return as_json[1:-1] if isinstance(value, str) else as_json


def _migration_lines(data: dict[str, Any], removed_names: list[str]) -> Iterator[str]:
    """Yield what a migration would do and refuse, and a table of renames for the user to finish."""
    yield from _bulleted_lines("Migration would:", data["migration_would"])
    yield from _bulleted_lines("Migration would refuse:", data["migration_would_refuse"])
    if removed_names:
        yield ""
        yield "Give each a new name, or None to drop it, by adding this to renamed:"
        yield table_to_fill_in(removed_names)


def _bulleted_lines(heading: str, items: list[str]) -> Iterator[str]:
    """Yield a blank line, the heading and the items, or nothing if there are no items."""
    if items:
        yield ""
        yield heading
        for item in items:
            yield f"- {item}"


# Snapshots and replays


def _compare_saved_files(left_path: str, right_path: str, limit: int | None) -> Answer:
    """Compare two snapshots or two replays. Raise CommandError if they are not of the same sort."""
    left = saved_files.load(left_path)
    right = saved_files.load(right_path)
    if left.format != right.format:
        raise CommandError(f"{left_path} is a {left.format}, but {right_path} is a {right.format}")

    if isinstance(left.content, Recording) and isinstance(right.content, Recording):
        differences = list(_replay_differences(left.content, right.content))
    else:
        differences = diff(left.data, right.data)
    listed = differences[:limit]

    data = {
        "left": left_path,
        "right": right_path,
        "count": len(differences),
        "count_is_exact": len(differences) < MAX_DIFFERENCES,
        "differences": [msgspec.structs.asdict(difference) for difference in listed],
    }
    rows = [_difference_row(difference) for difference in listed]
    return Answer(data, _difference_lines(data, rows), EXIT_NO if differences else EXIT_OK)


def _difference_row(difference: Difference) -> tuple[str, str, str]:
    """Return the cells for a difference. Of long bytes, only the first few that differ appear."""
    place = difference.place
    left = difference.left
    right = difference.right

    left_bytes = left if isinstance(left, bytes) else b""
    right_bytes = right if isinstance(right, bytes) else b""
    if max(len(left_bytes), len(right_bytes)) > _BYTES_SHOWN:
        start = first_unequal_byte(left_bytes, right_bytes)
        stop = start + _BYTES_SHOWN
        place += f"[{start}:{stop}]"
        if isinstance(left, bytes):
            left = left[start:stop]
        if isinstance(right, bytes):
            right = right[start:stop]
    return place, _saved_value_cell(left), _saved_value_cell(right)


def _saved_value_cell(value: object) -> str:
    if value is None:
        return "absent"
    if isinstance(value, bytes):
        return value.hex(" ") or "no bytes"
    return format_value(value)


def _replay_differences(left: Recording, right: Recording) -> Iterator[Difference]:
    """Yield how two replays differ in size, checksums, first state, inputs and commands.

    Replays may start and end at different ticks. They are compared on the ticks that both have.
    A `Difference` takes a part, a field, an index, and the left and right values. The first three
    make its place, such as `replay.input[tick, player]`.
    """
    left_ticks, left_players = left.inputs.shape
    right_ticks, right_players = right.inputs.shape
    if left_players != right_players:
        yield Difference("replay", "players", None, left_players, right_players)
    if left_ticks != right_ticks:
        yield Difference("replay", "ticks", None, left_ticks, right_ticks)
    if left.first_tick != right.first_tick:
        yield Difference("replay", "first_tick", None, left.first_tick, right.first_tick)

    # Both replays have the ticks from `start_tick` up to `stop_tick`. `left_start` and
    # `right_start` are the positions of `start_tick` in each replay's arrays.
    start_tick = max(left.first_tick, right.first_tick)
    stop_tick = min(left.first_tick + left_ticks, right.first_tick + right_ticks)
    left_start = start_tick - left.first_tick
    right_start = start_tick - right.first_tick

    # A tick's checksum is of the state before that tick, and one more follows the last tick. Only
    # the first unequal checksum is shown. A game that has diverged seldom agrees again, and the
    # later ones would bury everything else.
    checksums = _unequal_elements(left.checksums[left_start:], right.checksums[right_start:])
    first_mismatch = next(checksums, None)
    if first_mismatch is not None:
        (offset,), left_checksum, right_checksum = first_mismatch
        tick = start_tick + offset
        yield Difference(
            "replay", "checksum", tick, f"{left_checksum:016x}", f"{right_checksum:016x}"
        )

    # States from different ticks would differ even in two replays of one match.
    if left.first_tick == right.first_tick:
        yield from diff(left.first_state, right.first_state)

    inputs = _unequal_elements(left.inputs[left_start:], right.inputs[right_start:])
    for (offset, player), left_input, right_input in islice(inputs, MAX_DIFFERENCES):
        yield Difference("replay", "input", (start_tick + offset, player), left_input, right_input)

    commands = _command_differences(left, right, range(start_tick, stop_tick))
    yield from islice(commands, MAX_DIFFERENCES)


def _unequal_elements(
    left: NDArray[Any], right: NDArray[Any]
) -> Iterator[tuple[tuple[int, ...], int, int]]:
    """Yield the index and both values of each element that both arrays have and that differs.

    The first axis is ticks. It is compared in batches, so that a long replay needs little memory.
    """
    shared_shape = map(min, left.shape, right.shape)
    shared_region = tuple(slice(length) for length in shared_shape)
    left = left[shared_region]
    right = right[shared_region]

    for start in range(0, len(left), _TICKS_PER_BATCH):
        batch = slice(start, start + _TICKS_PER_BATCH)
        for offset, *other_axes in np.argwhere(left[batch] != right[batch]):
            index = (start + int(offset), *map(int, other_axes))
            yield index, left.item(index), right.item(index)


class _PlacedCommand(NamedTuple):
    """A command from the "left" or the "right" replay. These sort by their place."""

    place: tuple[int, int, int]
    """Its tick, its player, and its position among that player's commands in that tick."""
    side: str
    data: bytes


def _command_differences(left: Recording, right: Recording, ticks: range) -> Iterator[Difference]:
    """Yield a difference for each command in `ticks` that differs, or that one replay lacks."""
    # Each replay's commands are in order already, so merging puts those of one place side by side.
    merged = heapq.merge(
        _placed_commands(left, "left", ticks), _placed_commands(right, "right", ticks)
    )
    for place, commands in groupby(merged, key=attrgetter("place")):
        data_by_side = {command.side: command.data for command in commands}
        left_data = data_by_side.get("left")
        right_data = data_by_side.get("right")
        if left_data != right_data:
            yield Difference("replay", "command", place, left_data, right_data)


def _placed_commands(replay: Recording, side: str, ticks: range) -> Iterator[_PlacedCommand]:
    """Yield those of a replay's commands that fall in `ticks`, in order of their places."""
    # A replay gives each command as its offset from the first tick, its player and its bytes.
    offset_and_player = itemgetter(0, 1)
    for (offset, player), commands in groupby(replay.commands, key=offset_and_player):
        tick = replay.first_tick + offset
        if tick in ticks:
            for position, (_, _, data) in enumerate(commands):
                yield _PlacedCommand((tick, player, position), side, data)
