"""`diff`: the values on which two snapshots disagree."""

import argparse
from collections.abc import Iterator

import msgspec
import numpy as np

from tiptap_actors.cli import options, stored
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
from tiptap_actors.rollback import Difference, comparing, diff
from tiptap_actors.rollback.records import Record
from tiptap_actors.roster.layout import Columns

SUMMARY = "compare two snapshots; exit 0 if the same, 1 if different"

MAX_DIFFERENCES = 2_000_000  # `rollback.diff` builds them all, at about 200 bytes each
_BYTES_SHOWN = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("left", metavar="LEFT", help="a roster or state snapshot")
    parser.add_argument("right", metavar="RIGHT", help="another of the same sort")
    options.add_snapshot_arguments(parser)


def run(arguments: argparse.Namespace) -> Answer:
    paths = arguments.left, arguments.right
    left, right = (stored.load(path, stored.SNAPSHOTS, arguments.max_mib) for path in paths)
    if left.format != right.format:
        raise CommandError(f"{paths[0]} is a {left.format}, but {paths[1]} is a {right.format}")
    if _count_unequal(left.content, right.content) > MAX_DIFFERENCES:
        message = f"{paths[0]} and {paths[1]} differ in over {MAX_DIFFERENCES} values"
        raise CommandError(f"{message}, too many to list")
    found = diff(left.data, right.data)
    listed = found[: arguments.limit]
    data = {
        "left": paths[0],
        "right": paths[1],
        "count": len(found),
        "differences": [msgspec.structs.asdict(each) for each in listed],
    }
    return Answer(data, _lines(paths, listed, len(found)), NO if found else OK)


def _count_unequal(left: object, right: object) -> int:
    """How many rows and array elements differ, found without making an object for each."""
    match left, right:
        case dict() as ours, dict() as theirs:
            return sum(_count_unequal(ours[name], theirs.get(name)) for name in ours)
        case Record("array", ours), Record("array", theirs):
            return _count_unequal(ours, theirs)
        case Columns() as one, Columns() as other:
            rows = min(one.layout.capacity, other.layout.capacity)
            ours, theirs = comparing._columns(one), comparing._columns(other)
            shared = ours.keys() & theirs.keys()
            return sum(int(np.sum(ours[key][:rows] != theirs[key][:rows])) for key in shared)
        case np.ndarray() as a, np.ndarray() as b if (a.dtype, a.shape) == (b.dtype, b.shape):
            return int(np.count_nonzero(comparing._bits_differ(a, b)))
    return 0


def _lines(paths: tuple[str, str], listed: list[Difference], count: int) -> Iterator[str]:
    if not count:
        yield f"{paths[0]} and {paths[1]} are the same"
        return
    yield f"{counted(count, 'difference')} between {paths[0]} (left) and {paths[1]} (right)"
    if listed:
        yield ""
        yield from table(("place", "left", "right"), map(_row, listed))
    yield from left_out(count, len(listed), "difference")


def _row(difference: Difference) -> tuple[str, ...]:
    place, left, right = difference.place, difference.left, difference.right
    blobs = [side if isinstance(side, bytes) else b"" for side in (left, right)]
    if max(map(len, blobs)) > _BYTES_SHOWN:
        start = _first_unequal(*blobs)
        window = slice(start, start + _BYTES_SHOWN)
        place += f"[{start}:{window.stop}]"
        left, right = (side[window] if isinstance(side, bytes) else side for side in (left, right))
    return place, _cell(left), _cell(right)


def _first_unequal(left: bytes, right: bytes) -> int:
    shared = min(len(left), len(right))
    unequal = np.frombuffer(left, np.uint8, shared) != np.frombuffer(right, np.uint8, shared)
    return int(unequal.argmax()) if unequal.any() else shared


def _cell(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex(" ") or "no bytes"
    return "absent" if value is None else readable(value)
