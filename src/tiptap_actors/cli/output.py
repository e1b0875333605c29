"""What a command answers with, and how that becomes text or JSON.

Tables are laid out here as plain text. Rich's own would cut off values that do not fit, and are
too slow for a large roster.
"""

import json
import math
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rich.cells import cell_len

from tiptap_actors.errors import printable

OK, NO, TROUBLE = 0, 1, 2
_GAP = "  "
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
    return repr(value) if isinstance(value, str) else str(value)


def left_out(total: int, shown: int, noun: str) -> Iterator[str]:
    if total > shown:
        yield f"... and {counted(total - shown, f'more {noun}')} (--limit all shows them)"


def room() -> float:
    """The terminal's width. A pipe has no edge."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf


def table(header: Sequence[str], rows: Iterable[Sequence[object]], keys: int = 1) -> Iterator[str]:
    """Aligned lines that never cut a value short.

    Columns that do not fit a terminal continue in a table below, after the first `keys` again.
    A pipe gets one line for each row, however long.
    """
    columns = [_column(title, cells) for title, *cells in zip(header, *rows, strict=True)]
    blocks = [columns[: keys + 1]]
    for column in columns[keys + 1 :]:
        if cell_len(_GAP.join(each[0] for each in [*blocks[-1], column])) > room():
            blocks.append(columns[:keys])
        blocks[-1].append(column)
    for block in blocks:
        if block is not blocks[0]:
            yield ""
        yield from (_GAP.join(cells).rstrip() for cells in zip(*block, strict=True))


def _column(title: str, cells: Sequence[Any]) -> list[str]:
    """The title, a rule and the cells, padded to one width. Numbers line up on the right."""
    texts = [displayable(str(cell)) for cell in (title, *cells)]
    width = max(map(cell_len, texts))
    texts.insert(1, "-" * width)
    if any(not isinstance(cell, str) for cell in cells):
        return [" " * (width - cell_len(text)) + text for text in texts]
    return [text + " " * (width - cell_len(text)) for text in texts]


def as_json(data: dict[str, Any]) -> str:
    """One line of ASCII."""
    return json.dumps(_portable(data), allow_nan=False)


def _portable(value: Any) -> Any:
    """The value with a string in place of anything that JSON cannot carry exactly."""
    match value:
        case dict():
            return {key: _portable(item) for key, item in value.items()}
        case list() | tuple():
            return [_portable(item) for item in value]
        case bytes():
            return value.hex()
        case int():
            return value if abs(value) <= _LARGEST_EXACT else hex(value)
        case float() if math.isfinite(value):
            return value
        case None:
            return None
    return str(value)
