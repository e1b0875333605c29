"""The `inspect` command shows what a snapshot or replay holds. It needs no rules or game code."""

import argparse
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from rich.cells import cell_len

from tiptap_actors.cli import contents, options, stored
from tiptap_actors.cli.actors import of_roster
from tiptap_actors.cli.long_lists import LongList
from tiptap_actors.cli.output import Answer, counted, left_out, readable, room, table
from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.replay.recording import Recording
from tiptap_actors.roster.memory.columns import Columns

SUMMARY = "show what a snapshot or replay holds"

_VALUES_WIDTH = 79


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Columns such as shield.delay appear only if a listed actor has a value there. The latest "
        "attacker comes first, and a source of 0 is WORLD. A replay shows each tick's inputs with "
        "the checksum of the state before them."
    )
    parser.add_argument("file", metavar="FILE", help=stored.HELP)
    options.add_limit_argument(parser)


def run(arguments: argparse.Namespace) -> Answer:
    file = stored.load(arguments.file)
    data = {"file": arguments.file, "format": file.format, "bytes": len(file.data)}
    if isinstance(file.content, Columns):
        data |= of_roster(file.content, arguments.limit)
        lines = _roster(data)
    elif isinstance(file.content, Recording):
        data |= contents.of_replay(file.content, arguments.limit)
        lines = _replay(data)
    else:
        data |= contents.of_state(file.content, arguments.limit)
        lines = _state(data)
    return Answer(data, chain([f"{arguments.file}: {file.format}, {len(file.data)} bytes"], lines))


def _roster(roster: dict[str, Any]) -> Iterator[str]:
    yield "Tick {elapsed}: {spawned} of {capacity} rows spawned, {alive} alive".format_map(roster)
    yield "Rules {fingerprint}, checksum {checksum}".format_map(roster)
    for name, value in roster["fields"].items():
        yield f"{name.capitalize()}: {str(value).removeprefix('[').removesuffix(']') or 'none'}"
    if actors := roster["actors"]:
        first, keys = next(iter(actors)), ("row", "id", "team", "kind")
        rows = actors.mapped(
            lambda actor: (
                [actor[key] for key in keys]
                + [_status(actor), *actor["levels"].values()]
                + [value or "-" for value in actor["fields"].values()]
            )
        )
        yield ""
        yield from table([*keys, "status", *first["levels"], *first["fields"]], rows)
    yield from left_out(roster["spawned"], len(actors), "actor")
    yield from _entries(roster["effects"])
    yield from _entries(roster["attackers"])


def _entries(entries: LongList) -> Iterator[str]:
    """A table with a column for each key at which any entry has a value."""
    if entries:
        used = {key for entry in entries for key, value in entry.items() if value is not None}
        keys = [key for key in next(iter(entries)) if key in used]
        rows = entries.mapped(lambda entry: ["-" if entry[k] is None else entry[k] for k in keys])
        yield ""
        yield from table(keys, rows, keys=2)


def _status(actor: dict[str, Any]) -> str:
    if actor["alive"]:
        return f"protected {actor['protection']}" if actor["protection"] else "alive"
    return f"back in {actor['countdown']}" if actor["countdown"] else "down"


def _state(state: dict[str, Any]) -> Iterator[str]:
    for name, part in state["parts"].items():
        yield ""
        if part["type"] == "objects":
            yield from _objects(part)
            continue
        yield f"Part {name} ({part['type']})"
        if part["type"] == "roster":
            yield from _roster(part)
            continue
        for key, field in part["fields"].items():
            title = f"{key} {field['dtype']}" if key else field["dtype"]
            words = _with_count(
                map(readable, field["values"]), field["size"] - len(field["values"])
            )
            yield from _wrapped(f"  {title}{list(field['shape']) or ''}:", words)
        yield from left_out(part["field_count"], len(part["fields"]), "field")


def _objects(part: dict[str, Any]) -> Iterator[str]:
    yield "Objects"
    for each in part["objects"]:
        named = [*each["attributes"].items(), *each["items"]]
        words = (f"{name}={short_repr(value)}" for name, value in named)
        hidden = each["size"] - len(each["items"])
        yield from _wrapped(f"  {each['path']} ({each['class']}):", _with_count(words, hidden))
    yield from left_out(part["object_count"], len(part["objects"]), "object")
    yield from _state(part)
    yield from left_out(part["part_count"], len(part["parts"]), "part")


def _with_count(words: Iterable[str], hidden: int) -> Iterable[str]:
    return chain(words, [f"... and {hidden} more"] if hidden else [])


def _wrapped(line: str, words: Iterable[str]) -> Iterator[str]:
    """Lines that break between words and never inside one."""
    width, used = min(_VALUES_WIDTH, room()), cell_len(line)
    for word in words:
        needed = 1 + (len(word) if word.isascii() else cell_len(word))
        if used + needed > width:
            yield line
            line, used = "   ", 3
        line += f" {word}"
        used += needed
    yield line


def _replay(replay: dict[str, Any]) -> Iterator[str]:
    length = f"{counted(replay['ticks'], 'tick')}, {counted(replay['players'], 'player')}"
    if replay["first_tick"]:
        length += f", from tick {replay['first_tick']}"
    yield f"{length}, final checksum {replay['final_checksum']}"
    if steps := replay["steps"]:
        players = [f"input {player}" for player in range(replay["players"])]
        rows = steps.mapped(lambda step: (step["tick"], step["checksum"], *step["inputs"]))
        yield ""
        yield from table(["tick", "checksum", *players], rows)
    yield from left_out(replay["ticks"], len(steps), "tick")
    if commands := replay["commands"]:
        rows = commands.mapped(lambda each: (each["tick"], each["player"], readable(each["data"])))
        yield ""
        yield from table(["tick", "player", "command"], rows, keys=2)
    yield from left_out(replay["command_count"], len(commands), "command")
    yield ""
    yield "The first state:"
    yield from _state(replay["first_state"])
