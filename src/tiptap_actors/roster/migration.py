"""This module opens a save under other rules or a larger capacity, matching things by name."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors._kernel import bits
from tiptap_actors._names import choices, composed, nearest
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.roster import schema
from tiptap_actors.roster.columns import Columns
from tiptap_actors.roster.layout import OF_EFFECTS, OF_RESOURCES, Layout, of_each_kind
from tiptap_actors.rules.model import Model

Renamed = Mapping[str, str] | None


def checked_renames(renamed: Renamed) -> dict[str, str] | None:
    if renamed is None:
        return None
    if not isinstance(renamed, Mapping) or not all(
        isinstance(name, str) for pair in renamed.items() for name in pair
    ):
        raise TypeError(f"renamed is {short_repr(renamed)}; it must map old names to new ones")
    return {composed(old): composed(new) for old, new in renamed.items()}


def under_new_names(old: Columns, new: Layout, renamed: Renamed) -> Columns:
    was = old.layout
    if was.rules == new.rules:
        return old
    resources = _new_names("resource", was.resources, new.resources, renamed)
    effects = _new_names("effect", was.effects, new.effects, renamed)
    # A kind that goes is refused only if some actor has it, so nothing is lost in silence.
    kinds = _new_names("kind", was.kinds, new.kinds, renamed or {})
    keys = dict.fromkeys(("resources", *OF_RESOURCES), resources) | {"kinds": kinds}
    keys |= dict.fromkeys(("effects", *OF_EFFECTS), effects)
    changes = {key: tuple(names[name] for name in getattr(was, key)) for key, names in keys.items()}
    bonuses = tuple((effects[effect], resources[name], n) for effect, name, n in was.bonuses)
    layout = msgspec.structs.replace(was, **changes, bonuses=bonuses)
    return Columns(schema.placed(layout), old.memory)


def _new_names(
    sort: str, old: tuple[str, ...], new: tuple[str, ...], renamed: Renamed
) -> dict[str, str]:
    """Pairs that are of no use to this save are passed over, since they may serve an older one."""
    pairs = renamed or {}
    names = {name: pairs[name] if pairs.get(name) in new else name for name in old}
    gone = [name for name in old if names[name] not in new]
    fresh = [name for name in new if name not in names.values()]
    if gone and fresh:
        if renamed is None:
            raise SnapshotError(
                f"the {sort} {gone[0]!r} has gone and {fresh[0]!r} is new; pass renamed="
                f"{{{gone[0]!r}: {fresh[0]!r}}} if they are the same, or renamed={{}} if not"
            )
        for before, after in pairs.items():
            if before in gone:
                raise SnapshotError(f"renamed has {short_repr(after)}; {choices(after, fresh)}")
            if after in fresh and nearest(before, gone):
                raise SnapshotError(f"renamed has {short_repr(before)}; {choices(before, gone)}")
    for name in old:
        namesakes = [other for other in old if names[other] == names[name]]
        if len(namesakes) > 1 and sort != "kind":  # kinds can merge
            raise SnapshotError(f"renamed gives the {sort}s {short_repr(namesakes)} the same name")
    return names


def migrate_into(new: Columns, old: Columns, model: Model) -> None:
    """Fill the saved columns of `new`, which starts blank."""
    for column in new.placement.saved:
        before = old.slots(column)
        for slot, values in new.slots(column).items():
            if slot in before:
                values[: len(before[slot])] = before[slot]
                if column.most:
                    np.minimum(values, column.most(model, slot), out=values)
    for column in new.placement.saved:
        if column.migrate:
            column.migrate(new, old, model)


def take_back_bonuses(rows: _kernel.Rows, new: Columns, old: Columns, model: Model) -> None:
    """Where running effects now add less to a maximum, the level follows as if they had ended."""
    used = slice(old.layout.capacity)
    for number, resource in enumerate(new.layout.resources):
        if resource in old.layout.resources and (old.layout.bonuses or new.layout.bonuses):
            by_kind = np.array([rule.max for rule in of_each_kind(model, resource)])
            base = by_kind[new["kinds"][0, used]]
            if resource in new.layout.maximums:
                own = new["own_maximums"][new.layout.maximums.index(resource), used]
                base = np.where(own, own, base)
            sums = [_with_bonuses(base, columns, resource) for columns in (old, new)]
            before, after = np.clip(sums, 1 if number == bits.LIFE else 0, bits.MAX_LEVEL)
            falls = before - after
            for row in np.flatnonzero(falls > 0).tolist():
                _kernel.follow_maximum_down(rows, row, number, falls.item(row))


def _with_bonuses(base: NDArray[Any], columns: Columns, resource: str) -> NDArray[Any]:
    for effect, name, bonus in columns.layout.bonuses:
        if name == resource:
            base = base + columns.running([effect])[0, : len(base)] * bonus
    return base
