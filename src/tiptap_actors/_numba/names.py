"""This module finds the number of a name that compiled code gets only as it runs.

The names of one sort, such as the resources, become a constant hash table, so the search needs
neither Python nor the GIL. A name is compared as Python stores it, with 1, 2 or 4 bytes for each
character. The same name in another Unicode form is not found here, and `arguments` then asks
Python.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.core import cgutils, types
from numpy.typing import NDArray

from tiptap_actors._arrays import Cells
from tiptap_actors._kernel.constants import NONE
from tiptap_actors._numba import compiler
from tiptap_actors._numba.cells import CellsType
from tiptap_actors._numba.lowering import WORD, Builder, Context, Value
from tiptap_actors._numba.tables import add_constant_cells

_BYTE_CELLS = CellsType("B")
_SLOTS_PER_NAME = 4  # at least; a table that is mostly empty keeps searches short
_HASH_MASK = 2**32 - 1
_SCATTER_FACTOR = 0x61C88647  # 2**32 divided by the square of the golden ratio
_SCATTER_SHIFT = 24


class _NameTable(NamedTuple):
    """A hash table of names. A name whose slot is taken goes in the next free slot."""

    slots: NDArray[np.int64]
    """A name's number, or NONE, in each slot. The length is a power of two."""
    starts: NDArray[np.int64]
    """Where each name starts in `spellings`, by its number, and then where the last one ends."""
    spellings: NDArray[np.int64]
    """For each name, the width of its characters and then the bytes of those characters."""


def emit_search(context: Context, builder: Builder, names: Sequence[str], text: Value) -> Value:
    """Emit the search for a string among the names. The result is the name's number, or NONE."""
    string = cgutils.create_struct_proxy(types.unicode_type)(context, builder, text)
    width = builder.sext(string.kind, WORD)  # a string's "kind" is the bytes in each character
    table = _build_table(names)

    typed_arguments = [
        (_BYTE_CELLS, string.data),
        (types.int64, builder.mul(string.length, width)),
        (types.int64, width),
        (types.int64, WORD(len(table.slots) - 1)),
        add_constant_cells(builder, table.slots),
        add_constant_cells(builder, table.starts),
        add_constant_cells(builder, table.spellings),
    ]
    argument_types, values = zip(*typed_arguments, strict=True)
    signature = compiler.signature_of(_search, *argument_types)
    return compiler.emit_call(_search, context, builder, signature, values)


def _build_table(names: Sequence[str]) -> _NameTable:
    """Return the hash table in which `_search` finds each name's position among the names."""
    spellings = [_spelling_of(name) for name in names]
    slot_count = _SLOTS_PER_NAME * 2 ** len(names).bit_length()
    slots = np.full(slot_count, NONE, np.int64)
    for number, spelling in enumerate(spellings):
        character_bytes = list(spelling[1:])
        slot = _hash(character_bytes, len(character_bytes)) % slot_count
        while slots[slot] != NONE:
            slot = (slot + 1) % slot_count
        slots[slot] = number

    starts = np.cumsum([0, *map(len, spellings)], dtype=np.int64)
    return _NameTable(slots, starts, np.array(list(b"".join(spellings)), np.int64))


def _spelling_of(name: str) -> bytes:
    """Return a byte with the width of the name's characters, and then those characters."""
    code_points = np.array([ord(character) for character in name])
    characters = code_points.astype(np.min_scalar_type(code_points.max()))
    return bytes([characters.itemsize]) + characters.tobytes()


@compiler.declare
def _hash(text: Cells, size: int) -> int:
    """Hash `size` bytes. Python runs this to build a table, and compiled code to search one."""
    total = 0
    for position in range(size):
        total = (total * 33 + text[position]) & _HASH_MASK  # Bernstein's hash
    # Names such as "fire1" and "fire2" would otherwise fill a long run of neighbouring slots.
    return (total * _SCATTER_FACTOR) >> _SCATTER_SHIFT


def _search(
    text: Cells,
    size: int,
    width: int,
    slot_mask: int,
    slots: Cells,
    starts: Cells,
    spellings: Cells,
) -> int:
    """Return the number of a name in a `_NameTable`, or NONE. Numba compiles this function.

    `text` has `size` bytes, and each of its characters takes `width` of them. `slot_mask` is the
    number of slots less 1. The table always has an empty slot, so the search always ends.
    """
    slot = _hash(text, size) & slot_mask
    while slots[slot] != NONE:
        number = slots[slot]
        start = starts[number]
        # A spelling has one entry for the width, and then an entry for each byte.
        if starts[number + 1] - start == 1 + size and spellings[start] == width:
            differing_bits = 0  # this stays 0 only if every byte is equal
            for position in range(size):
                differing_bits |= text[position] ^ spellings[start + 1 + position]
            if differing_bits == 0:
                return number
        slot = (slot + 1) & slot_mask
    return NONE
