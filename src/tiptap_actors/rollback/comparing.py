"""Names the values on which two snapshots disagree. It needs neither rules nor game code."""

from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _container
from tiptap_actors.rollback import records
from tiptap_actors.rollback.records import Record, described
from tiptap_actors.rollback.results import MAX_DIFFERENCES, Difference
from tiptap_actors.roster import snapshots
from tiptap_actors.roster.layout import Columns


def diff(snapshot_a: _container.Bytes, snapshot_b: _container.Bytes) -> list[Difference]:
    """Every difference between two state snapshots, or two roster snapshots, by part and field.

    Raises SnapshotError if either is damaged. Two rosters alone are the part "roster". Once the
    list has 100,000 differences, each further field adds only its first.
    """
    first = _container.frozen(snapshot_a)
    found: list[Difference] = []
    if first.startswith(_container.ROSTER):
        _between_rosters("roster", snapshots.read(first), snapshots.read(snapshot_b), found)
        return found
    left, right = records.read(first), records.read(snapshot_b)
    left_rosters, right_rosters = records.rosters(left), records.rosters(right)
    for name in sorted(left | right):
        types = [side[name].type if name in side else None for side in (left, right)]
        if types[0] != types[1]:
            found.append(Difference(name, "", None, *types))
        elif types[0] == "roster":
            _between_rosters(name, left_rosters[name], right_rosters[name], found)
        else:
            _between_records(name, left[name], right[name], found)
    return found


def _between_records(part: str, left: Record, right: Record, found: list[Difference]) -> None:
    for name in left.fields | right.fields:
        a, b = left.fields.get(name), right.fields.get(name)
        forms = [None if side is None else described(side) for side in (a, b)]
        if left.type != "array":
            if a is None or b is None or forms[0] != forms[1] or a.tobytes() != b.tobytes():
                found.append(Difference(part, name, None, _whole(left, a), _whole(right, b)))
        elif a is None or b is None or forms[0] != forms[1]:
            found.append(Difference(part, name, None, *forms))
        else:
            _list(part, name, a, b, found)


def _whole(record: Record, field: NDArray[Any] | None) -> Any:
    """A field whose single bytes would tell a reader nothing."""
    if field is None:
        return None
    if field.ndim == 0:
        return field.item()
    if record.type == "generator" and field.nbytes == 16:
        return int.from_bytes(field.tobytes(), "little")
    return field.tobytes()


def _bits_differ(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    """By bits, so that NaN equals itself and -0.0 is not 0.0."""
    bits = f"u{a.itemsize}" if a.itemsize in (1, 2, 4, 8) else f"V{a.itemsize}"
    return np.asarray(a.view(bits) != b.view(bits))


def _list(part: str, field: str, a: NDArray[Any], b: NDArray[Any], found: list[Difference]) -> None:
    differs = a != b if a.dtype == object else _bits_differ(a, b)
    # A Difference is hundreds of times the size of the byte it tells of.
    places = np.flatnonzero(differs)[: max(MAX_DIFFERENCES - len(found), 1)]
    if not len(places):
        return
    indices: list[Any] = places.tolist() if a.ndim else [None]
    if a.ndim > 1:
        axes = [axis.tolist() for axis in np.unravel_index(places, a.shape)]
        indices = list(zip(*axes, strict=True))
    # As a Python value NaT would be None, which means absent.
    values = [
        list(v) if v.dtype.kind in "mM" else v.tolist() for v in (a.flat[places], b.flat[places])
    ]
    found += map(Difference, repeat(part), repeat(field), indices, *values)


def _between_rosters(part: str, left: Columns, right: Columns, found: list[Difference]) -> None:
    summaries = _summary(left), _summary(right)
    found += [
        Difference(part, name, None, summaries[0][name], summaries[1][name])
        for name in summaries[0]
        if summaries[0][name] != summaries[1][name]
    ]
    rows = min(left.layout.capacity, right.layout.capacity)
    ours, theirs = _columns(left), _columns(right)
    for key, a in ours.items():
        if (b := theirs.get(key)) is not None:
            _list(part, key[1], a[:rows], b[:rows], found)


def _summary(roster: Columns) -> dict[str, Any]:
    layout, (elapsed, next_row) = roster.layout, roster.clock.tolist()
    names = ("rules", "capacity", "resources", "delays", "maximums", "kinds")
    header = {name: getattr(layout, name) for name in names}
    return header | {"elapsed": elapsed, "next_row": next_row}


def _columns(roster: Columns) -> dict[tuple[str, str], NDArray[Any]]:
    """By group and name, since a resource may be called "team"."""
    layout, alive = roster.layout, roster.levels[0] != 0
    columns: dict[tuple[str, str], NDArray[Any]] = {
        ("row", "spawned"): roster.spawned(),
        ("row", "generation"): roster.generations(),
        ("row", "team"): roster.teams(),
        ("row", "kind"): np.array(layout.kinds, object)[roster.kinds],
    }
    columns |= {("level", name): roster.levels[at] for at, name in enumerate(layout.resources)}
    columns["row", "countdown"] = roster.timers * ~alive
    columns["row", "protection"] = roster.timers * alive
    for suffix, names, cells in (
        ("delay", layout.delays, roster.delays),
        ("maximum", layout.maximums, roster.maximums),
    ):
        columns |= {(suffix, f"{name}.{suffix}"): cells[at] for at, name in enumerate(names)}
    return columns
