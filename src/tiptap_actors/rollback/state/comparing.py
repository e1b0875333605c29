"""`diff` names the values on which two snapshots disagree. It needs no rules or game code."""

from typing import Any

from numpy.typing import NDArray

from tiptap_actors import _container
from tiptap_actors.rollback.objects.diff.comparison import Comparison
from tiptap_actors.rollback.objects.format import graph
from tiptap_actors.rollback.parts import records, rosters
from tiptap_actors.rollback.parts.array_differences import list_differences
from tiptap_actors.rollback.parts.differences import Difference
from tiptap_actors.rollback.parts.records import Record, described


def diff(snapshot_a: _container.Bytes, snapshot_b: _container.Bytes) -> list[Difference]:
    """Every difference between two state snapshots, or two roster snapshots, by part and field.

    Raises SnapshotError if either is damaged. Two rosters alone are the part "roster". Once the
    list has 100,000 differences, each further field adds only its first.

    A difference's `field` depends on the sort of part:

    Roster, by row    Each resource, with `RESOURCE.delay`, `.maximum`, `.regen_carry` and
                      `.decay_carry`; `spawned`, `generation`, `team`, `kind`, `countdown` and
                      `protection`; `EFFECT.remaining`, `.stacks`, `.next_pulse`, `.amount`,
                      `.source` and `.source_team`; `attacker.N` and `attacker.N.ticks`, where 0 is
                      the latest.
    Roster, whole     `elapsed`, `next_row`, `allied` by pair of teams, and the keys of its header.
    Array             "", or for a structured one each field, with dots for nested ones. Arrays of
                      unlike type or shape differ once, with those as the values.
    Generator         Those of its state. One side drew more numbers, or had another seed.
    Ordinary objects  The path from the part, such as `aliens[31].rect.x`. An object that one side
                      lacks differs once, and does not shift those after it.
    Own `snapshot()`  Each key of its dictionary, or "" for bytes, which differ as one value.
    """
    first = _container.frozen(snapshot_a)
    found: list[Difference] = []
    if first.startswith(_container.ROSTER):
        rosters.between_rosters("roster", rosters.read(first), rosters.read(snapshot_b), found)
        return found
    return _between_states(records.read(first), records.read(snapshot_b))


def _between_states(left: dict[str, Record], right: dict[str, Record]) -> list[Difference]:
    found: list[Difference] = []
    left_rosters, right_rosters = rosters.opened(left), rosters.opened(right)
    graphs = graph.of_state(left), graph.of_state(right)
    for name in sorted(left | right):
        types = [side[name].type if name in side else None for side in (left, right)]
        if {"objects"} == set(types) - {None}:
            found += Comparison(*graphs, _between_two).differences()
        elif types[0] != types[1]:
            found.append(Difference(name, "", None, *types))
        elif types[0] == "roster":
            rosters.between_rosters(name, left_rosters[name], right_rosters[name], found)
        else:
            _between_records(name, left[name], right[name], found)
    return found


def _between_two(left: Record, right: Record) -> list[Difference]:
    return _between_states({"": left}, {"": right})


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
            list_differences(part, name, a, b, found)


def _whole(record: Record, field: NDArray[Any] | None) -> Any:
    """A field whose single bytes would tell a reader nothing."""
    if field is None:
        return None
    if field.ndim == 0:
        return field.item()
    if record.type == "generator" and field.nbytes == 16:
        return int.from_bytes(field.tobytes(), "little")
    return field.tobytes()
