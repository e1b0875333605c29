"""A guest whose game differs compares its snapshot with the host's, and reports what it found.

The host's snapshot is only ever given to `diff` here. The report is a stranger's data to the host,
so it has a bound, holds plain values alone, and is only shown.
"""

import contextlib
from typing import Any

import msgspec

from tiptap_actors.errors import SnapshotError, printable, short_repr
from tiptap_actors.net import limits
from tiptap_actors.net.compression import decompressed
from tiptap_actors.net.messages import Description, Differences, Snapshot, Value
from tiptap_actors.net.reports import Notice
from tiptap_actors.rollback import Difference, diff
from tiptap_actors.rollback.parts.differences import Described

_LONGEST_VALUE = limits.MAX_REPORT_BYTES // 16
_LONGEST_DESCRIPTION = 400


class Comparison:
    """`notice` is the guest's last. It gets no differences if a snapshot is missing or damaged."""

    def __init__(self, ours: bytes, notice: Notice) -> None:
        self._ours, self.notice = ours, notice

    def compare(self, hosts: Snapshot) -> Differences:
        with contextlib.suppress(SnapshotError):
            found = diff(self._ours, decompressed(hosts.data))
            self.notice = msgspec.structs.replace(self.notice, differences=found)
        return _report(self.notice.differences)


def _report(found: list[Difference]) -> Differences:
    """As many as fit, from the host's point of view."""
    first, room = [], limits.MAX_REPORT_BYTES - 64
    for each in found[: limits.MAX_REPORTED_DIFFERENCES]:
        place = printable(each.part), printable(each.field), each.index
        entry = *place, _sent(each.right), _sent(each.left)
        room -= len(msgspec.msgpack.encode(entry))
        if room < 0:
            break
        first.append(entry)
    return Differences(first, len(found))


def of_report(report: Differences) -> list[Difference]:
    return [
        Difference(part, field, index, _received(left), _received(right))
        for part, field, index, left, right in report.first
    ]


def _sent(value: Any) -> Value:
    kind = type(value)
    if kind is bytes and len(value) <= _LONGEST_VALUE:
        return (value,)
    is_plain = (
        kind in (type(None), bool, float)
        or (kind is int and -(2**63) <= value < 2**64)
        or (kind is str and len(value) <= _LONGEST_VALUE and value.isprintable())
    )
    plain: Value = value
    return plain if is_plain else Description(printable(short_repr(value)))


def _received(value: Value) -> object:
    if isinstance(value, Description):
        return Described(printable(value.text[:_LONGEST_DESCRIPTION]))
    return value[0] if isinstance(value, tuple) else value
