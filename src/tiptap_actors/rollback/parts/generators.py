"""These parts save random generators: Python's `random.Random`, and NumPy's two sorts.

Neither Python nor NumPy checks much of a state that it is given. An index out of range can crash
the process, and a key of zeros gives only zeros, on which some draws loop for ever. So each `parse`
refuses a state that no real generator could be in.
"""

import ctypes
import math
import random
import struct
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.parts.part import Migration, Part, check_fields_alike
from tiptap_actors.rollback.parts.records import Fields, as_field

# Python's generator is a Mersenne Twister. Its state is a position, and then a key of 624 words.
_KEY_WORDS = 624
_POSITION_BYTES = 4
_TWISTER = struct.Struct(f"<I{_KEY_WORDS}I")


class _FieldFormat(NamedTuple):
    """How a snapshot stores one field of a `RandomPart`."""

    name: str
    dtype: str
    shape: tuple[int, ...]


_RANDOM_FIELDS = [
    _FieldFormat("key", "<u4", (_KEY_WORDS,)),
    _FieldFormat("position", "<u4", ()),
    _FieldFormat("has_gauss", "?", ()),
    _FieldFormat("gauss", "<f8", ()),
]
_ENCODED_FIELD_NAMES = [field.name.encode() for field in _RANDOM_FIELDS]

NUMPY_INTEGER_BYTES = 16
"""The stored size of each integer in a NumPy generator's state. The largest have 128 bits."""
# The greatest values of the small integers there. NumPy uses some as indices without checking them.
_NUMPY_LIMITS = {
    "pos": _KEY_WORDS,  # the position in a twister's key
    "buffer_pos": 4,  # the position in Philox's buffer of four words
    "has_gauss": 1,
    "has_uint32": 1,
    "uinteger": 0xFFFFFFFF,
}


class RandomPart(Part):
    """Saves a `random.Random`.

    A value is a pair: the twister's bytes, and `gauss_next`. The method `gauss` makes two numbers
    at a time, and `gauss_next` is the spare one, or None.

    `getstate` makes 625 integers, and takes as long as a whole frame of a small game. So where it
    is safe, the part copies the twister straight out of the generator's memory and back into it.
    """

    type = "random"

    def __init__(self, generator: random.Random) -> None:
        if type(generator).getstate is not random.Random.getstate:
            raise TypeError(f"a {type(generator).__name__} needs snapshot() and restore(data)")
        self.generator: Any = generator  # this reference also keeps `_memory` valid
        overrides_setstate = type(generator).setstate is not random.Random.setstate
        self._memory = None if overrides_setstate else _twister_memory(generator)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of the part must view the memory of the copied generator.
        return RandomPart, (self.generator,)

    def save(self, buffer: Any) -> Any:
        if self._memory is None:
            return _twister_from_getstate(self.generator), self.generator.gauss_next
        return self._memory.tobytes(), self.generator.gauss_next

    def load(self, value: Any) -> None:
        """Write the value into the generator's memory, or else pass it to `setstate`."""
        twister, gauss_next = value
        if self._memory is None:
            position, *key = _TWISTER.unpack(twister)
            self.generator.setstate((random.Random.VERSION, (*key, position), gauss_next))
        else:
            self._memory[:] = twister
            self.generator.gauss_next = gauss_next

    def matches(self, value: Any) -> bool:
        return bool(self.save(None) == value)

    def digest(self, value: Any, seed: int) -> int:
        """Return the same digest as `Part.digest`, without making arrays of the fields."""
        for name, data in zip(_ENCODED_FIELD_NAMES, _field_bytes(value), strict=True):
            seed = xxh3_64_intdigest(name, seed)
            seed = xxh3_64_intdigest(data, seed)
        return seed

    def fields(self, value: Any) -> Fields:
        return {
            field.name: np.ndarray(field.shape, field.dtype, data)
            for field, data in zip(_RANDOM_FIELDS, _field_bytes(value), strict=True)
        }

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        """Return the value in the fields, or raise SnapshotError if no generator could have it."""
        check_fields_alike(fields, self.fields(self.current()))
        _require_possible(fields["position"] <= _KEY_WORDS)
        _require_possible(_is_usable_twister_key(fields["key"]))
        twister = fields["position"].tobytes() + fields["key"].tobytes()

        has_gauss = fields["has_gauss"].tobytes()
        if has_gauss == b"\1":
            gauss_next = fields["gauss"].item()
            _require_possible(math.isfinite(gauss_next))
            return twister, gauss_next

        _require_possible(has_gauss == b"\0" and not any(fields["gauss"].tobytes()))
        return twister, None


def _twister_from_getstate(generator: random.Random) -> bytes:
    """Return the twister's bytes the slow way, which works on any Python."""
    _version, (*key, position), _gauss_next = random.Random.getstate(generator)
    return _TWISTER.pack(position, *key)


def _twister_memory(generator: random.Random) -> memoryview | None:
    """Return a writable view of the twister inside a generator, or None if it cannot be found.

    In every CPython so far, the twister follows the object's header. The view is trusted only if
    it shows the same bytes as `getstate` does.
    """
    if sys.implementation.name != "cpython":
        return None
    header_size = object.__basicsize__
    if type(generator).__basicsize__ < header_size + _TWISTER.size:
        return None

    address = id(generator) + header_size
    memory = memoryview((ctypes.c_char * _TWISTER.size).from_address(address))
    if memory.tobytes() != _twister_from_getstate(generator):
        return None
    return memory.cast("B")


def _field_bytes(value: Any) -> tuple[bytes, bytes, bytes, bytes]:
    """Return the bytes of each field of a `RandomPart`'s value, in `_RANDOM_FIELDS` order."""
    twister, gauss_next = value
    position = twister[:_POSITION_BYTES]
    key = twister[_POSITION_BYTES:]
    if gauss_next is None:
        return key, position, b"\0", bytes(8)
    return key, position, b"\1", struct.pack("<d", gauss_next)


class GeneratorPart(Part):
    """Saves a NumPy `Generator`.

    A value is its bit generator's `state`, which is a tree of dictionaries. Each leaf of the tree
    becomes a field, named by its own key alone.
    """

    type = "generator"

    def __init__(self, generator: np.random.Generator) -> None:
        self.generator = generator

    def save(self, buffer: Any) -> Any:
        return self.generator.bit_generator.state

    def load(self, value: Any) -> None:
        self.generator.bit_generator.state = value

    def matches(self, value: Any) -> bool:
        try:
            return bool(self.current() == value)
        except ValueError:  # some generators' states hold arrays, which `==` cannot compare
            return super().matches(value)

    def fields(self, value: Any) -> Fields:
        """Return each leaf of the state as an array, in the order of the keys."""
        fields: Fields = {}
        for holder, key in _leaf_places(value):
            leaf = holder[key]
            if isinstance(leaf, str):
                fields[key] = np.array(leaf.encode())
            elif isinstance(leaf, float):
                fields[key] = np.array(leaf, "<f8")
            elif isinstance(leaf, np.ndarray):
                fields[key] = leaf
            else:
                fields[key] = as_field(int(leaf).to_bytes(NUMPY_INTEGER_BYTES, "little"))
        return dict(sorted(fields.items()))

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        """Return a tree shaped like the live generator's state, with leaves from the fields."""
        state = self.current()  # NumPy makes a new tree each time, so it may be overwritten
        check_fields_alike(fields, self.fields(state))
        for holder, key in _leaf_places(state):
            holder[key] = _parse_leaf(key, fields[key], holder[key], state)
        return state


class RandomStatePart(GeneratorPart):
    """Saves NumPy's older `RandomState`, whose state also has the spare result of a normal draw."""

    def __init__(self, generator: np.random.RandomState) -> None:
        self.random_state = generator

    def save(self, buffer: Any) -> Any:
        return self.random_state.get_state(legacy=False)

    def load(self, value: Any) -> None:
        self.random_state.set_state(value)


def _leaf_places(tree: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Return `(dictionary, key)` for each leaf of a tree of dictionaries."""
    places = []
    for key, item in tree.items():
        if isinstance(item, dict):
            places += _leaf_places(item)
        else:
            places.append((tree, key))
    return places


def _parse_leaf(key: str, field: NDArray[Any], live_leaf: object, state: dict[str, Any]) -> object:
    """Return a field as a leaf of the same type as `live_leaf`, or raise SnapshotError.

    `state` is the tree that the leaf belongs to.
    """
    if isinstance(live_leaf, str):  # the name of the bit generator
        if field != live_leaf.encode():
            raise SnapshotError(f"the snapshot is not of a {live_leaf} generator")
        return live_leaf

    if isinstance(live_leaf, np.ndarray):
        if state["bit_generator"] == "MT19937":
            _require_possible(_is_usable_twister_key(field))
        return field.copy()

    if isinstance(live_leaf, float):
        _require_possible(math.isfinite(field.item()))
        return field.item()

    number = int.from_bytes(field.tobytes(), "little")
    if key == "inc":  # the increment of a PCG generator is always odd
        _require_possible(number % 2 == 1)
    elif key in _NUMPY_LIMITS:
        _require_possible(number <= _NUMPY_LIMITS[key])
    return number


def _is_usable_twister_key(key: NDArray[Any]) -> bool:
    """Return whether any word of the key after the first is not zero.

    The first word is left out, because the twister uses only one bit of it.
    """
    return bool(key[1:].any())


def _require_possible(condition: object) -> None:
    """Raise SnapshotError unless a condition that every real generator meets is true."""
    if not condition:
        raise SnapshotError("no generator can be in the state that the snapshot holds")
