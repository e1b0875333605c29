"""Make the command's text: safe lines, common phrases and tables.

Names and values come from files, so they may hold control characters, or letters that the
terminal's encoding lacks. `stream_text` escapes every line on its way out, and a subcommand need
not think about that.

Tables are laid out here as plain text. The tables of the `rich` library would cut off values that
do not fit, and are too slow for a large roster. `format_table` reads its rows once to measure the
columns, and again to print them. It works on a batch of rows at a time and, within a batch, on a
column at a time. That is for speed: one call of `_are_plain_ascii` usually shows that none of those
cells needs escaping, and that the width of each is its length.
"""

import math
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from rich.cells import cell_len

from tiptap_actors.cli.shared.long_lists import VALUES_PER_BATCH, LongList, split_into_batches
from tiptap_actors.errors import escape_controls, short_repr

_COLUMN_GAP = "  "
_LINES_PER_WRITE = 256
_CELLS_PER_BATCH = 4 * VALUES_PER_BATCH  # This trades memory for speed, and changes no output.


# The terminal


def stream_text(lines: Iterable[str]) -> Iterator[str]:
    """Yield the lines, escaped and with their endings, joined into pieces of many lines each."""
    for batch in split_into_batches(lines, _LINES_PER_WRITE):
        safe_lines = batch if _are_plain_ascii(batch) else map(escape_for_terminal, batch)
        yield "\n".join(safe_lines) + "\n"


def escape_for_terminal(text: str) -> str:
    """Escape each character that would control the terminal, or that stdout cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return escape_controls(text).encode(encoding, "backslashreplace").decode(encoding)


def terminal_width() -> float:
    """Return the width of the terminal, or infinity if the output goes to a pipe or a file."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf


def _are_plain_ascii(texts: list[str]) -> bool:
    """Return whether every character can be shown as it is, and is one column wide."""
    joined = "".join(texts)
    return joined.isascii() and joined.isprintable()


# Phrases


def format_count(count: int, noun: str) -> str:
    """Return a number with its noun, such as "1 tick" or "3 ticks"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def format_value(value: object) -> str:
    """Return a stored value as text. A string gets quotes, so that "" and "1" show as strings."""
    try:
        return repr(value) if isinstance(value, str) else str(value)
    except ValueError:  # Python refuses to print a very long integer.
        return short_repr(value)


def omission_lines(total: int, listed: int, noun: str) -> Iterator[str]:
    """Yield a line that says how many entries `--limit` left out, or nothing if it left none."""
    if total > listed:
        omitted = format_count(total - listed, f"more {noun}")
        yield f"... and {omitted} (--limit all shows them)"


# Tables


def format_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], key_columns: int = 1
) -> Iterator[str]:
    """Yield the lines of an aligned table, in which no value is ever cut short.

    Columns that do not fit the terminal continue in another table below. That table repeats the
    first `key_columns` columns, which say what each row is about. A pipe gets one line for each
    row, however long.
    """
    if not isinstance(rows, LongList):
        rows = list(rows)  # The rows are read more than once.

    columns = [_Column(position, title) for position, title in enumerate(header)]
    for cells_by_column in _transpose_in_batches(rows, len(columns)):
        for column in columns:
            column.measure(cells_by_column[column.position])

    for block_number, block in enumerate(_split_to_fit_terminal(columns, key_columns)):
        if block_number > 0:
            yield ""
        yield from _join_columns(column.pad([column.title, "-" * column.width]) for column in block)
        for cells_by_column in _transpose_in_batches(rows, len(columns)):
            yield from _join_columns(
                column.pad(cells_by_column[column.position]) for column in block
            )


class _Column:
    """One column of a table, which grows as wide as the widest cell that it has measured.

    `position` is its index in a row. `has_numbers` is whether any cell is not a string, in which
    case the whole column is aligned on the right.
    """

    def __init__(self, position: int, title: str) -> None:
        self.position = position
        self.title = title
        self.width = 0
        self.has_numbers = False
        self.measure([title])

    def measure(self, cells: Sequence[Any]) -> None:
        """Widen the column to fit these cells, and note whether they include numbers."""
        cell_types = set(map(type, cells))
        if cell_types != {str}:
            self.has_numbers = True
        if cell_types == {int}:
            cells = (min(cells), max(cells))  # The longest integer is one of these two.

        texts = list(map(str, cells))
        if _are_plain_ascii(texts):
            widest = max(map(len, texts))
        else:
            widest = max(cell_len(escape_for_terminal(text)) for text in texts)
        self.width = max(self.width, widest)

    def pad(self, cells: Sequence[Any]) -> Iterable[str]:
        """Return each cell as text that fills the column's width on the screen."""
        texts = list(map(str, cells))
        justify = str.rjust if self.has_numbers else str.ljust
        if _are_plain_ascii(texts):
            return map(justify, texts, repeat(self.width))

        padded = []
        for text in map(escape_for_terminal, texts):
            # `justify` counts characters, but on the screen a character may be 0, 1 or 2 wide.
            spaces = self.width - cell_len(text)
            padded.append(justify(text, len(text) + spaces))
        return padded


def _split_to_fit_terminal(columns: list[_Column], key_columns: int) -> list[list[_Column]]:
    """Return the columns in blocks, each of which is printed as a table of its own.

    Every block has the key columns and at least one more, even if those are too wide.
    """
    blocks = [columns[: key_columns + 1]]
    for column in columns[key_columns + 1 :]:
        used_width = sum(earlier.width + len(_COLUMN_GAP) for earlier in blocks[-1])
        if used_width + column.width > terminal_width():
            blocks.append(columns[:key_columns])
        blocks[-1].append(column)
    return blocks


def _transpose_in_batches(
    rows: Iterable[Sequence[object]], column_count: int
) -> Iterator[list[tuple[Any, ...]]]:
    """Yield, for each batch of rows, a list that has a tuple of cells for each column."""
    rows_per_batch = _CELLS_PER_BATCH // column_count + 1
    for batch in split_into_batches(rows, rows_per_batch):
        yield list(zip(*batch, strict=True))


def _join_columns(padded_columns: Iterable[Iterable[str]]) -> Iterator[str]:
    """Return the lines made by setting columns of padded cells side by side."""
    rows = zip(*padded_columns, strict=True)
    return (_COLUMN_GAP.join(row).rstrip() for row in rows)
