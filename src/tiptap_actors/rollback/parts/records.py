"""This module writes and reads state snapshots.

A snapshot has one *record* for each part: the part's type, and its fields. The header gives each
field's name, dtype and shape, and the body has the fields' bytes in the same order. So a snapshot
can be read and compared without the game that wrote it. `_container` adds the envelope, and
docs/formats.md specifies the bytes.

All versions have the same header and body, and differ only in the record of the game's ordinary
objects. `_version_of_record` is all that this module knows about them:

    1    There is no such record. A state without ordinary objects is still written this way.
    2    There is a record named `OBJECTS`.
    3    That record also has the field `MARKS`.
    4    That record also has the field `ORIGINS`. A state with objects is written this way.

`objects.older_formats` interprets the objects of versions 2 and 3.
"""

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
"""The label of a record. An earlier release refuses a snapshot that has a label not listed here.

"random" is for Python's generator, and "generator" for NumPy's. "custom" is for an object with its
own `snapshot` and `restore`. "array" is the default: it suits any fields, and `diff` compares them
element by element.
"""
Fields: TypeAlias = dict[str, NDArray[Any]]
"""A part's arrays by name. If a part has a single array, its name is the empty string."""

OBJECTS = "(objects)"
"""The name of the part that holds all of a state's ordinary objects."""
MARKS = "marks"
"""The field that version 3 adds to that part."""
ORIGINS = "origins"
"""The field that version 4 adds to that part."""
_LATEST_VERSION = 4

MAX_DIMENSIONS = 32
# A field takes 20 bytes to declare and 500 to open, so a small file could otherwise fill memory.
MAX_FIELDS = 1 << 16
_MAX_NOMINAL_BYTES = 1 << 60  # NumPy's arithmetic on a shape must not overflow

_Length: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=MAX_LENGTH)]


class Record(NamedTuple):
    """One part as a snapshot holds it."""

    type: PartType
    fields: Fields


class _FieldHeader(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    """What the header says about one field. It is stored as `[name, dtype, shape]`."""

    name: str
    dtype: str
    shape: Annotated[tuple[_Length, ...], msgspec.Meta(max_length=MAX_DIMENSIONS)]


class _PartHeader(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """What the header says about one part. The attributes' names are the stored keys."""

    name: str
    type: PartType
    fields: list[_FieldHeader]


_HEADER_TYPE_BY_VERSION = [list[_PartHeader]] * _LATEST_VERSION


def as_field(data: bytes) -> NDArray[np.uint8]:
    """Return a view of some bytes as an array, so that they can be a field."""
    return np.frombuffer(data, np.uint8)


def describe_field(field: NDArray[Any]) -> str:
    """Return a field's dtype and shape as text, such as "uint16[2, 3]"."""
    return f"{field.dtype}{list(field.shape)}"


def version_of(records: dict[str, Record]) -> int:
    """Return the format version of a snapshot of these records: the lowest that can hold them."""
    return max(map(_version_of_record, records.values()), default=1)


def _version_of_record(record: Record) -> int:
    """Return the lowest format version that can hold a record."""
    if record.type != "objects":
        return 1
    if ORIGINS in record.fields:
        return 4
    if MARKS in record.fields:
        return 3
    return 2


def write(records: dict[str, Record]) -> bytes:
    """Return a snapshot of the records, which are keyed by the names of their parts.

    Raises TypeError for a field whose dtype is not portable, and SnapshotError for too many fields.
    """
    header = []
    body = []
    for part_name, record in records.items():
        field_headers = []
        for field_name, field in record.fields.items():
            field_headers.append(_FieldHeader(field_name, field.dtype.str, field.shape))
            body.append(np.ascontiguousarray(field))
        header.append(_PartHeader(part_name, record.type, field_headers))

    _check_field_count(header)
    _check_portable(header)
    return _container.seal(_container.STATE, version_of(records), header, *body)


def read(data: _container.Bytes) -> dict[str, Record]:
    """Return a snapshot's records by part name, or raise SnapshotError.

    The fields are read-only views of the data. Only the structure is checked here, and each part's
    `parse` checks what its own fields mean.
    """
    version, header, body = _container.unseal(_container.STATE, data, *_HEADER_TYPE_BY_VERSION)
    _check_field_count(header)

    records: dict[str, Record] = {}
    offset = 0
    for part in header:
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
            fields[field.name] = _read_field(body, offset, field, part.name)
            offset += fields[field.name].nbytes

        record = Record(part.type, fields)
        _check_fits_its_type(part.name, record, version)
        records[part.name] = record

    if offset != len(body):
        raise SnapshotError(f"the snapshot has {len(body) - offset} bytes that no part describes")
    return records


def _read_field(body: memoryview, offset: int, field: _FieldHeader, part_name: str) -> NDArray[Any]:
    """Return a view of the field that begins at `offset`, or raise SnapshotError."""
    if not PORTABLE_DTYPE.match(field.dtype):
        raise SnapshotError(
            f"part {part_name!r} has an array of the unknown type {short_repr(field.dtype)}"
        )
    dtype = np.dtype(field.dtype)

    size = math.prod(field.shape) * dtype.itemsize
    # An empty array takes no bytes, but NumPy still multiplies its other lengths.
    nominal_size = math.prod(length or 1 for length in field.shape) * dtype.itemsize
    if nominal_size >= _MAX_NOMINAL_BYTES or size > len(body) - offset:
        raise SnapshotError(f"part {part_name!r} has an array larger than the snapshot")

    view: NDArray[Any] = np.ndarray(field.shape, dtype, body, offset)
    check_text(view, f"part {part_name!r}")
    return view


def _check_fits_its_type(part_name: str, record: Record, version: int) -> None:
    """Raise SnapshotError for a record of a roster or of objects that no writer would produce."""
    if record.type == "roster" and list(record.fields) != [""]:
        raise SnapshotError(f"part {part_name!r} does not hold a roster")
    if record.type == "objects":
        fits_version = version == _version_of_record(record)
        if part_name != OBJECTS or not record.fields or not fits_version:
            raise SnapshotError(f"part {part_name!r} cannot hold objects")


def _check_field_count(header: list[_PartHeader]) -> None:
    """Raise SnapshotError if there are too many fields. A part with none counts as one."""
    count = sum(len(part.fields) or 1 for part in header)
    if count > MAX_FIELDS:
        raise SnapshotError(f"the snapshot has {count} fields; the limit is {MAX_FIELDS}")


def _check_portable(header: list[_PartHeader]) -> None:
    """Raise TypeError for a field that `read` would refuse for its dtype."""
    for part in header:
        for field in part.fields:
            if not PORTABLE_DTYPE.match(field.dtype):
                raise TypeError(
                    f"part {part.name!r} has a field of {field.dtype}, which is not portable"
                )
