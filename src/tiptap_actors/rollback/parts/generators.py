"""These parts save random generators. They refuse a state that would crash or hang one."""

import ctypes
import math
import random
import struct
import sys
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from tiptap_actors.errors import SnapshotError
from tiptap_actors.rollback.parts.part import Migration, Part, check_alike
from tiptap_actors.rollback.parts.records import Fields, as_field

# NumPy uses some of these as indices without checking them.
_LIMITS = {"pos": 624, "buffer_pos": 4, "has_gauss": 1, "has_uint32": 1, "uinteger": 0xFFFFFFFF}

_KEY_WORDS = 624
_TWISTER = struct.Struct(f"<I{_KEY_WORDS}I")  # the position, then the key
_FIELDS = [
    ("key", "<u4", (_KEY_WORDS,)),
    ("position", "<u4", ()),
    ("has_gauss", "?", ()),
    ("gauss", "<f8", ()),
]
_FIELD_NAMES = [name.encode() for name, _, _ in _FIELDS]


def _twister_by_calls(generator: random.Random) -> bytes:
    _, (*key, position), _ = random.Random.getstate(generator)
    return _TWISTER.pack(position, *key)


def _twister_in_place(generator: random.Random) -> memoryview | None:
    """The generator's own memory, if it is laid out as in every CPython so far.

    `getstate` makes 625 integers, and takes as long as a whole frame of a small game.
    """
    start = object.__basicsize__
    if (
        sys.implementation.name != "cpython"
        or type(generator).__basicsize__ < start + _TWISTER.size
    ):
        return None
    memory = memoryview((ctypes.c_char * _TWISTER.size).from_address(id(generator) + start))
    return memory.cast("B") if memory.tobytes() == _twister_by_calls(generator) else None


class RandomPart(Part):
    """A value is the Mersenne Twister's bytes, and the spare result of `gauss` or None."""

    type = "random"

    def __init__(self, generator: random.Random) -> None:
        if type(generator).getstate is not random.Random.getstate:
            raise TypeError(f"a {type(generator).__name__} needs snapshot() and restore(data)")
        self.generator: Any = generator  # which also keeps its memory alive
        plain = type(generator).setstate is random.Random.setstate
        self._memory = _twister_in_place(generator) if plain else None

    def __reduce__(self) -> tuple[Any, ...]:
        return RandomPart, (self.generator,)

    def save(self, buffer: Any) -> Any:
        if self._memory is None:
            return _twister_by_calls(self.generator), self.generator.gauss_next
        return self._memory.tobytes(), self.generator.gauss_next

    def load(self, value: Any) -> None:
        twister, gauss_next = value
        if self._memory is None:
            position, *key = _TWISTER.unpack(twister)
            self.generator.setstate((random.Random.VERSION, (*key, position), gauss_next))
        else:
            self._memory[:], self.generator.gauss_next = twister, gauss_next

    def matches(self, value: Any) -> bool:
        return bool(self.save(None) == value)

    def digest(self, value: Any, seed: int) -> int:
        for name, data in zip(_FIELD_NAMES, _field_bytes(value), strict=True):
            seed = xxh3_64_intdigest(data, xxh3_64_intdigest(name, seed))
        return seed

    def fields(self, value: Any) -> Fields:
        return {
            name: np.ndarray(shape, dtype, data)
            for (name, dtype, shape), data in zip(_FIELDS, _field_bytes(value), strict=True)
        }

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        check_alike(fields, self.fields(self.current()))
        _require(fields["position"] <= _KEY_WORDS and fields["key"][1:].any())
        has_gauss, gauss = fields["has_gauss"].tobytes(), fields["gauss"]
        if has_gauss == b"\1":
            _require(math.isfinite(gauss_next := gauss.item()))
        else:
            _require(not any(has_gauss + gauss.tobytes()))
            gauss_next = None
        return fields["position"].tobytes() + fields["key"].tobytes(), gauss_next


def _field_bytes(value: Any) -> tuple[bytes, bytes, bytes, bytes]:
    twister, gauss_next = value
    position, key = twister[:4], twister[4:]
    if gauss_next is None:
        return key, position, b"\0", bytes(8)
    return key, position, b"\1", struct.pack("<d", gauss_next)


class GeneratorPart(Part):
    """A value is the bit generator's `state`, a tree of dictionaries."""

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
        except ValueError:  # some generators' states hold arrays
            return super().matches(value)

    def fields(self, value: Any) -> Fields:
        fields: Fields = {}
        for holder, key in _leaves(value):
            leaf = holder[key]
            if isinstance(leaf, str):
                leaf = np.array(leaf.encode())
            elif isinstance(leaf, float):
                leaf = np.array(leaf, "<f8")
            elif not isinstance(leaf, np.ndarray):
                leaf = as_field(int(leaf).to_bytes(16, "little"))
            fields[key] = leaf
        return dict(sorted(fields.items()))

    def parse(self, fields: Fields, migration: Migration | None) -> Any:
        value = self.current()
        check_alike(fields, self.fields(value))
        for holder, key in _leaves(value):
            if isinstance(holder[key], str):
                if fields[key] != holder[key].encode():
                    raise SnapshotError(f"the snapshot is not of a {holder[key]} generator")
            elif isinstance(holder[key], np.ndarray):
                holder[key] = fields[key].copy()
                _require(value["bit_generator"] != "MT19937" or holder[key][1:].any())
            elif isinstance(holder[key], float):
                holder[key] = fields[key].item()
                _require(math.isfinite(holder[key]))
            else:
                holder[key] = number = int.from_bytes(fields[key].tobytes(), "little")
                _require(number % 2 == 1 if key == "inc" else number <= _LIMITS.get(key, number))
        return value


class RandomStatePart(GeneratorPart):
    """For NumPy's older generator, whose state also has the spare result of a normal draw."""

    def __init__(self, generator: np.random.RandomState) -> None:
        self.random_state = generator

    def save(self, buffer: Any) -> Any:
        return self.random_state.get_state(legacy=False)

    def load(self, value: Any) -> None:
        self.random_state.set_state(value)


def _leaves(tree: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    leaves = []
    for key, item in tree.items():
        leaves += _leaves(item) if isinstance(item, dict) else [(tree, key)]
    return leaves


def _require(possible: object) -> None:
    if not possible:
        raise SnapshotError("no generator can be in the state that the snapshot holds")
