"""Each command returns an `Answer`, which this module prints as text or as JSON.

Tables are laid out here as plain text. Rich's own would cut off values that do not fit, and are
too slow for a large roster.
"""

import json
import math
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from rich.cells import cell_len

from tiptap_actors.cli.long_lists import VALUES_AT_ONCE, LongList, batches
from tiptap_actors.errors import printable, short_repr

OK, NO, TROUBLE = 0, 1, 2
_GAP = "  "
_LINES_AT_ONCE = 256
_LARGEST_EXACT = 1 << 53  # beyond it, a JSON reader that uses doubles rounds an integer


class Answer(NamedTuple):
    """`data` is printed with --json and `lines` without. A complaint follows either, as trouble."""

    data: dict[str, Any]
    lines: Iterable[str]
    status: int = OK
    complaint: str = ""


class CommandError(Exception):
    """Ends the command with one line on stderr."""

    def __init__(self, message: str, status: int = TROUBLE) -> None:
        super().__init__(message)
        self.status = status


def displayable(text: str) -> str:
    """The text with an escape for whatever would steer the terminal or is not in its encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def readable(value: object) -> str:
    """A stored value, with quotes where it is text so that "" and "1" show for what they are."""
    try:
        return repr(value) if isinstance(value, str) else str(value)
    except ValueError:  # Python refuses to print a very long integer
        return short_repr(value)


def left_out(total: int, listed: int, noun: str) -> Iterator[str]:
    if total > listed:
        yield f"... and {counted(total - listed, f'more {noun}')} (--limit all shows them)"


def room() -> float:
    """The terminal's width. A pipe has no edge."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf


def as_text(lines: Iterable[str]) -> Iterator[str]:
    """The lines, displayable and ended, in pieces."""
    for batch in batches(lines, _LINES_AT_ONCE):
        yield "\n".join(batch if _is_plain(batch) else map(displayable, batch)) + "\n"


def _is_plain(texts: list[str]) -> bool:
    """Whether each letter can be shown as it is, in one cell."""
    joined = "".join(texts)
    return joined.isascii() and joined.isprintable()


def table(header: Sequence[str], rows: Iterable[Sequence[object]], keys: int = 1) -> Iterator[str]:
    """Aligned lines that never cut a value short.

    Columns that do not fit a terminal continue in a table below, after the first `keys` again.
    A pipe gets one line for each row, however long.
    """
    rows = rows if isinstance(rows, LongList) else list(rows)
    columns = [_Column(at, title) for at, title in enumerate(header)]
    for cells in _by_column(rows, len(header)):
        for column, its_cells in zip(columns, cells, strict=True):
            column.fit(its_cells)
    blocks = [columns[: keys + 1]]
    for column in columns[keys + 1 :]:
        if sum(each.width + len(_GAP) for each in blocks[-1]) + column.width > room():
            blocks.append(columns[:keys])
        blocks[-1].append(column)
    for block in blocks:
        if block is not blocks[0]:
            yield ""
        yield from _lines(column.padded([column.title, "-" * column.width]) for column in block)
        for cells in _by_column(rows, len(header)):
            yield from _lines(column.padded(cells[column.at]) for column in block)


def _by_column(rows: Iterable[Sequence[object]], width: int) -> Iterator[list[tuple[Any, ...]]]:
    for batch in batches(rows, 4 * VALUES_AT_ONCE // width + 1):
        yield list(zip(*batch, strict=True))


def _lines(columns: Iterable[Iterable[str]]) -> Iterator[str]:
    return map(str.rstrip, map(_GAP.join, zip(*columns, strict=True)))


class _Column:
    """As wide as its widest cell. Numbers line up on the right."""

    def __init__(self, at: int, title: str) -> None:
        self.at, self.title, self.width, self.has_numbers = at, title, 0, False
        self.fit([title])

    def fit(self, cells: Sequence[Any]) -> None:
        types = set(map(type, cells))
        self.has_numbers |= types != {str}
        texts = list(map(str, (min(cells), max(cells)) if types == {int} else cells))
        widths = map(len, texts) if _is_plain(texts) else map(cell_len, map(displayable, texts))
        self.width = max(self.width, *widths)

    def padded(self, cells: Sequence[Any]) -> Iterable[str]:
        texts, pad = list(map(str, cells)), str.rjust if self.has_numbers else str.ljust
        if _is_plain(texts):
            return map(pad, texts, repeat(self.width))
        return [pad(t, self.width + len(t) - cell_len(t)) for t in map(displayable, texts)]


class Encoded:
    """Holds the JSON of a value that an answer repeats many times, so that it is encoded once."""

    def __init__(self, value: Any) -> None:
        self.text = "".join(as_json(value))


def as_json(value: Any) -> Iterator[str]:
    """Yield one line of ASCII with no ending, in pieces.

    Only dictionaries may hold a `LongList` or an `Encoded`.
    """
    if isinstance(value, Encoded):
        yield value.text
    elif isinstance(value, dict):
        yield "{"
        for at, (key, item) in enumerate(value.items()):
            yield f"{', ' if at else ''}{json.dumps(key)}: "
            yield from as_json(item)
        yield "}"
    elif isinstance(value, LongList):
        yield "["
        for at, piece in enumerate(value.pieces()):
            yield (", " if at else "") + json.dumps(_portable(piece))[1:-1]
        yield "]"
    else:
        yield json.dumps(_portable(value))


def _portable(value: Any) -> Any:
    """The value with a string in place of anything that JSON cannot carry exactly."""
    if isinstance(value, int):
        return value if abs(value) <= _LARGEST_EXACT else hex(value)
    if isinstance(value, str) or value is None:
        return value
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_portable, value))
    if isinstance(value, bytes):
        return value.hex()
    return value if isinstance(value, float) and math.isfinite(value) else str(value)
