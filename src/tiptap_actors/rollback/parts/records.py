"""A state snapshot is a list of named parts, each a few named arrays that describe themselves."""

import math
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _container
from tiptap_actors._names import is_name
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.parts.stored_arrays import MAX_LENGTH, PORTABLE_DTYPE, check_text

PartType: TypeAlias = Literal["roster", "array", "random", "generator", "custom", "objects"]
Fields: TypeAlias = dict[str, NDArray[Any]]

OBJECTS = "(objects)"
"""The name of the part that holds all of a state's objects. Version 1 cannot have it."""
MARKS = "marks"
"""The field of that part which version 2 lacks."""
ORIGINS = "origins"
"""The field of that part which version 3 lacks."""
MAX_DIMENSIONS = 32
MAX_FIELDS = 1 << 16  # a field takes 20 bytes to declare and 500 to open
_Length: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=MAX_LENGTH)]


class Record(NamedTuple):
    """One part as a snapshot holds it."""

    type: PartType
    fields: Fields


class _Field(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    name: str
    dtype: str
    shape: Annotated[tuple[_Length, ...], msgspec.Meta(max_length=MAX_DIMENSIONS)]


class _Part(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    name: str
    type: PartType
    fields: list[_Field]


def as_field(data: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8)


def described(field: NDArray[Any]) -> str:
    return f"{field.dtype}{list(field.shape)}"


def write(records: dict[str, Record]) -> bytes:
    header = [
        _Part(name, part_type, [_Field(key, f.dtype.str, f.shape) for key, f in fields.items()])
        for name, (part_type, fields) in records.items()
    ]
    _check_count(header)
    for part in header:
        if odd := [field.dtype for field in part.fields if not PORTABLE_DTYPE.match(field.dtype)]:
            raise TypeError(f"part {part.name!r} has a field of {odd[0]}, which is not portable")
    body = [np.ascontiguousarray(f) for _, fields in records.values() for f in fields.values()]
    version = max(map(_version_of, records.values()), default=1)
    return _container.seal(_container.STATE, version, header, *body)


def _version_of(record: Record) -> int:
    if record.type != "objects":
        return 1
    if ORIGINS in record.fields:
        return 4
    return 3 if MARKS in record.fields else 2


def read(data: _container.Bytes) -> dict[str, Record]:
    """The parts, as read-only views of the data. Each part's own kind checks what they mean."""
    version, parts, body = _container.unseal(_container.STATE, data, *[list[_Part]] * 4)
    _check_count(parts)
    records: dict[str, Record] = {}
    offset = 0
    for part in parts:
        if part.name in records or not is_name(part.name):
            raise SnapshotError(
                f"the snapshot has a repeated or invalid part, {short_repr(part.name)}"
            )
        fields: Fields = {}
        for field in part.fields:
            if field.name in fields:
                raise SnapshotError(
                    f"part {part.name!r} has the field {short_repr(field.name)} twice"
                )
            fields[field.name] = _view(body, offset, field, part.name)
            offset += fields[field.name].nbytes
        if part.type == "roster" and list(fields) != [""]:
            raise SnapshotError(f"part {part.name!r} does not hold a roster")
        record = records[part.name] = Record(part.type, fields)
        is_misplaced = part.name != OBJECTS or not fields or version != _version_of(record)
        if part.type == "objects" and is_misplaced:
            raise SnapshotError(f"part {part.name!r} cannot hold objects")
    if offset != len(body):
        raise SnapshotError(f"the snapshot has {len(body) - offset} bytes that no part describes")
    return records


def _check_count(parts: list[_Part]) -> None:
    count = sum(len(part.fields) or 1 for part in parts)
    if count > MAX_FIELDS:
        raise SnapshotError(f"the snapshot has {count} fields; the limit is {MAX_FIELDS}")


def _view(body: memoryview, offset: int, field: _Field, part: str) -> NDArray[Any]:
    if not PORTABLE_DTYPE.match(field.dtype):
        raise SnapshotError(
            f"part {part!r} has an array of the unknown type {short_repr(field.dtype)}"
        )
    dtype = np.dtype(field.dtype)
    # An empty array takes no bytes, but NumPy still multiplies its other lengths.
    too_many = math.prod(length or 1 for length in field.shape) * dtype.itemsize >> 60
    if too_many or math.prod(field.shape) * dtype.itemsize > len(body) - offset:
        raise SnapshotError(f"part {part!r} has an array larger than the snapshot")
    view: NDArray[Any] = np.ndarray(field.shape, dtype, body, offset)
    check_text(view, f"part {part!r}")
    return view
