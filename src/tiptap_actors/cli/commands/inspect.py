"""The `inspect` subcommand shows what a snapshot or replay holds. It needs no rules or game code.

`inspect_data` turns the file into dictionaries and lists, which are the JSON. This module makes the
text from that data alone: each `_..._lines` function takes one of those dictionaries.
"""

import argparse
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from rich.cells import cell_len

from tiptap_actors.cli.commands import inspect_data
from tiptap_actors.cli.shared import options, saved_files
from tiptap_actors.cli.shared.answer import Answer
from tiptap_actors.cli.shared.long_lists import LongList
from tiptap_actors.cli.shared.text import (
    format_count,
    format_table,
    format_value,
    omission_lines,
    terminal_width,
)
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.replay.recording import Recording
from tiptap_actors.roster.memory.columns import Columns

SUMMARY = "show what a snapshot or replay holds"

_WRAP_WIDTH = 79
_WRAP_INDENT = "   "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Columns such as shield.delay appear only if a listed actor has a value there. The latest "
        "attacker comes first, and a source of 0 is WORLD. A replay shows each tick's inputs with "
        "the checksum of the state before them."
    )
    parser.add_argument("file", metavar="FILE", help=saved_files.FILE_HELP)
    options.add_limit_argument(parser)


def run(arguments: argparse.Namespace) -> Answer:
    """Load the file, and describe it as the roster, replay or state that it turns out to be."""
    file = saved_files.load(arguments.file)
    data = {"file": arguments.file, "format": file.format, "bytes": len(file.data)}

    if isinstance(file.content, Columns):
        data |= inspect_data.roster_data(file.content, arguments.limit)
        lines = _roster_lines(data)
    elif isinstance(file.content, Recording):
        data |= inspect_data.replay_data(file.content, arguments.limit)
        lines = _replay_lines(data)
    else:
        data |= inspect_data.state_data(file.content, arguments.limit)
        lines = _state_lines(data)

    heading = f"{arguments.file}: {file.format}, {len(file.data)} bytes"
    return Answer(data, chain([heading], lines))


# Rosters


def _roster_lines(roster: dict[str, Any]) -> Iterator[str]:
    """Yield a roster's totals, and then tables of its actors, effects and attackers.

    `roster` is what `inspect_data.roster_data` gives. Its own "fields" belong to no one actor, such
    as the pairs of allied teams, and each gets a line. An actor's "fields" are its further values,
    such as `shield.delay`, and each gets a column.
    """
    yield "Tick {elapsed}: {spawned} of {capacity} rows spawned, {alive} alive".format_map(roster)
    yield "Rules {fingerprint}, checksum {checksum}".format_map(roster)
    for name, value in roster["fields"].items():
        # A list such as [[1, 2], [3, 4]] is shown as "[1, 2], [3, 4]", and an empty one as "none".
        without_brackets = str(value).removeprefix("[").removesuffix("]")
        yield f"{name.capitalize()}: {without_brackets or 'none'}"

    actors = roster["actors"]
    if actors:
        first = next(iter(actors))  # Every actor has the same levels and fields.
        header = ["row", "id", "team", "kind", "status", *first["levels"], *first["fields"]]
        yield ""
        yield from format_table(header, actors.map(_actor_row))
    yield from omission_lines(roster["spawned"], len(actors), "actor")

    yield from _slot_table_lines(roster["effects"])
    yield from _slot_table_lines(roster["attackers"])


def _actor_row(actor: dict[str, Any]) -> list[object]:
    row = [actor["row"], actor["id"], actor["team"], actor["kind"], _describe_status(actor)]
    row += actor["levels"].values()
    row += [value or "-" for value in actor["fields"].values()]
    return row


def _describe_status(actor: dict[str, Any]) -> str:
    if actor["alive"]:
        return f"protected {actor['protection']}" if actor["protection"] else "alive"
    return f"back in {actor['countdown']}" if actor["countdown"] else "down"


def _slot_table_lines(entries: LongList) -> Iterator[str]:
    """Yield a table of effects or of attackers, with a column for each key that any entry uses."""
    if not entries:
        return

    used_keys = {key for entry in entries for key, value in entry.items() if value is not None}
    first = next(iter(entries))  # Every entry has the same keys.
    header = [key for key in first if key in used_keys]

    def make_row(entry: dict[str, Any]) -> list[object]:
        return ["-" if entry[key] is None else entry[key] for key in header]

    yield ""
    yield from format_table(header, entries.map(make_row), key_columns=2)


# States


def _state_lines(state: dict[str, Any]) -> Iterator[str]:
    """Yield each of the parts under the key "parts", with a blank line before it."""
    for name, part in state["parts"].items():
        yield ""
        if part["type"] == "objects":
            yield "Objects"
            yield from _objects_lines(part)
        elif part["type"] == "roster":
            yield f"Part {name} (roster)"
            yield from _roster_lines(part)
        else:
            yield f"Part {name} ({part['type']})"
            yield from _record_lines(part)


def _record_lines(part: dict[str, Any]) -> Iterator[str]:
    """Yield each array of a part, with its name, its type, its shape and its first values.

    `part` is what `inspect_data._part_data` gives for a `Record`, which is any part but a roster or
    the game's objects. If the part has a single array, as a `Resources` does, its name is usually
    the empty string. An array with an empty shape is a single value.
    """
    for name, array in part["fields"].items():
        title = f"{name} {array['dtype']}" if name else array["dtype"]
        if array["shape"]:
            title += str(list(array["shape"]))
        words = map(format_value, array["values"])
        omitted_count = array["size"] - len(array["values"])
        yield from _wrap_words(f"  {title}:", words, omitted_count)
    yield from omission_lines(part["field_count"], len(part["fields"]), "field")


def _objects_lines(part: dict[str, Any]) -> Iterator[str]:
    """Yield each of the game's objects, and then the rosters, arrays and generators among them."""
    for saved_object in part["objects"]:
        contents = [*saved_object["attributes"].items(), *saved_object["items"]]
        words = (f"{name}={short_repr(value)}" for name, value in contents)
        omitted_count = saved_object["size"] - len(saved_object["items"])
        heading = f"  {saved_object['path']} ({saved_object['class']}):"
        yield from _wrap_words(heading, words, omitted_count)
    yield from omission_lines(part["object_count"], len(part["objects"]), "object")

    yield from _state_lines(part)
    yield from omission_lines(part["part_count"], len(part["parts"]), "part")


def _wrap_words(heading: str, words: Iterable[str], omitted_count: int) -> Iterator[str]:
    """Yield the heading and the words, on lines that break between words and never inside one.

    If `--limit` left any words out, their number comes last.
    """
    if omitted_count:
        words = chain(words, [f"... and {omitted_count} more"])

    max_width = min(_WRAP_WIDTH, terminal_width())
    line = heading
    line_width = cell_len(heading)
    for word in words:
        word_width = len(word) if word.isascii() else cell_len(word)
        if line_width + 1 + word_width > max_width:
            yield line
            line = _WRAP_INDENT
            line_width = len(_WRAP_INDENT)
        line += f" {word}"
        line_width += 1 + word_width
    yield line


# Replays


def _replay_lines(replay: dict[str, Any]) -> Iterator[str]:
    """Yield a replay's totals, tables of its ticks and commands, and then its first state."""
    totals = f"{format_count(replay['ticks'], 'tick')}, {format_count(replay['players'], 'player')}"
    if replay["first_tick"]:
        totals += f", from tick {replay['first_tick']}"
    yield f"{totals}, final checksum {replay['final_checksum']}"

    steps = replay["steps"]
    if steps:
        input_titles = [f"input {player}" for player in range(replay["players"])]
        yield ""
        yield from format_table(["tick", "checksum", *input_titles], steps.map(_step_row))
    yield from omission_lines(replay["ticks"], len(steps), "tick")

    commands = replay["commands"]
    if commands:
        header = ["tick", "player", "command"]
        yield ""
        yield from format_table(header, commands.map(_command_row), key_columns=2)
    yield from omission_lines(replay["command_count"], len(commands), "command")

    yield ""
    yield "The first state:"
    yield from _state_lines(replay["first_state"])


def _step_row(step: dict[str, Any]) -> tuple[object, ...]:
    return step["tick"], step["checksum"], *step["inputs"]


def _command_row(command: dict[str, Any]) -> tuple[object, ...]:
    return command["tick"], command["player"], format_value(command["data"])
