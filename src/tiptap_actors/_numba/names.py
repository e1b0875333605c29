"""This module finds the number of a name that compiled code gets only as it runs.

The names of one sort, such as the resources, become a constant hash table, so the search needs
neither Python nor the GIL. A name is compared as Python stores it, with 1, 2 or 4 bytes for each
character. The same name in another form is not found here, and the caller must then ask Python.
"""

from collections.abc import Sequence

import numpy as np
from numba.core import cgutils, types
from numpy.typing import NDArray

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.constants import NONE
from tiptap_actors._numba import compiler
from tiptap_actors._numba.cells import CellsType
from tiptap_actors._numba.lowering import WORD, Builder, Context, Value
from tiptap_actors._numba.tables import constant_cells

_BYTES = CellsType("B")
_HASH_MASK = 2**32 - 1


def emit_search(context: Context, builder: Builder, names: Sequence[str], text: Value) -> Value:
    """Emit the search for a string among the names. It gives the name's number, or NONE."""
    string = cgutils.create_struct_proxy(types.unicode_type)(context, builder, text)
    width = builder.sext(string.kind, WORD)
    slots, starts, spellings = _tables_of(names)
    arguments = [
        (_BYTES, string.data),
        (types.int64, builder.mul(string.length, width)),
        (types.int64, width),
        (types.int64, WORD(len(slots) - 1)),
        constant_cells(builder, slots),
        constant_cells(builder, starts),
        constant_cells(builder, spellings),
    ]
    given, values = zip(*arguments, strict=True)
    return compiler.call(_search, context, builder, compiler.signature_of(_search, *given), values)


def _tables_of(names: Sequence[str]) -> tuple[NDArray[np.int64], ...]:
    """Return the hash table's slots, where each name's spelling starts, and all the spellings.

    A slot has a name's number or NONE. At most a quarter are in use, so that searches are short.
    """
    spellings = [_spelling_of(name) for name in names]
    slots = np.full(4 << len(names).bit_length(), NONE, np.int64)
    for number, spelling in enumerate(spellings):
        characters = list(spelling[1:])
        slot = _hash(characters, len(characters)) % len(slots)
        while slots[slot] != NONE:
            slot = (slot + 1) % len(slots)
        slots[slot] = number
    starts = np.cumsum([0, *map(len, spellings)], dtype=np.int64)
    return slots, starts, np.array(list(b"".join(spellings)), np.int64)


def _spelling_of(name: str) -> bytes:
    """Return a byte with the width of the name's characters, and then those characters."""
    code_points = np.array([ord(character) for character in name])
    characters = code_points.astype(np.min_scalar_type(code_points.max()))
    return bytes([characters.itemsize]) + characters.tobytes()


@compiler.declare
def _hash(text: Cells, size: int) -> int:
    total = 0
    for position in range(size):
        total = (total * 33 + text[position]) & _HASH_MASK
    # Names such as "fire1" and "fire2" would otherwise fill a long run of neighbouring slots.
    return total * 0x61C88647 >> 24


def _search(
    text: Cells,
    size: int,
    width: int,
    last_slot: int,
    slots: Cells,
    starts: Cells,
    spellings: Cells,
) -> int:
    slot = _hash(text, size) & last_slot
    while slots[slot] != NONE:
        number = slots[slot]
        start = starts[number]
        if starts[number + 1] - start == 1 + size and spellings[start] == width:
            differences = 0
            for position in range(size):
                differences |= text[position] ^ spellings[start + 1 + position]
            if differences == 0:
                return number
        slot = (slot + 1) & last_slot
    return NONE
