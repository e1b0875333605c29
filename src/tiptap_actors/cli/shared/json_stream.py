"""Write an answer's data as one line of ASCII JSON, a piece at a time.

The `json` module does the encoding. This module only walks the dictionaries at the top of the data,
so that it can treat two sorts of value in them specially:

- A `LongList` is encoded a batch at a time. One call of `json.dumps` would need every entry in
  memory at once, and then the whole text too.
- An `EncodedJson` is copied to the output, so that a value which recurs is encoded only once.

Both may appear only as values of dictionaries, and never inside a list.
"""

import json
import math
from collections.abc import Iterator
from typing import Any

from tiptap_actors.cli.shared.long_lists import LongList

_LARGEST_EXACT_INTEGER = 1 << 53  # Beyond this, a JSON reader that uses doubles rounds an integer.


class EncodedJson:
    """A value that has been encoded in advance. `text` is its JSON."""

    def __init__(self, value: Any) -> None:
        self.text = "".join(stream_json(value))


def stream_json(value: Any) -> Iterator[str]:
    """Yield pieces of text that join into the value's JSON, with no line ending."""
    if isinstance(value, EncodedJson):
        yield value.text
    elif isinstance(value, dict):
        yield from _stream_dict(value)
    elif isinstance(value, LongList):
        yield from _stream_long_list(value)
    else:
        yield json.dumps(_make_portable(value))


def _stream_dict(dictionary: dict[str, Any]) -> Iterator[str]:
    yield "{"
    separator = ""
    for key, value in dictionary.items():
        yield f"{separator}{json.dumps(key)}: "
        yield from stream_json(value)
        separator = ", "
    yield "}"


def _stream_long_list(entries: LongList) -> Iterator[str]:
    yield "["
    separator = ""
    for batch in entries.batches():
        without_brackets = json.dumps(_make_portable(batch))[1:-1]
        yield separator + without_brackets
        separator = ", "
    yield "]"


def _make_portable(value: Any) -> Any:
    """Return the value with a string in place of anything that JSON cannot carry exactly.

    Bytes and huge integers become hexadecimal. NaN, the infinities and values of any type that JSON
    lacks become their `str`.
    """
    if isinstance(value, int):
        return value if abs(value) <= _LARGEST_EXACT_INTEGER else hex(value)
    if isinstance(value, str) or value is None:
        return value
    if isinstance(value, dict):
        return {key: _make_portable(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_make_portable, value))
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and math.isfinite(value):
        return value
    return str(value)
