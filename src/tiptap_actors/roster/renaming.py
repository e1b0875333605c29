"""A patch may rename things. This module gives a save's names as the new rules have them.

One table of renames serves saves of every age, so a save passes over pairs that it has no use for.
"""

from collections import Counter
from collections.abc import Mapping

import msgspec

from tiptap_actors._names import choices, composed, nearest
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.roster import schema
from tiptap_actors.roster.columns import Columns
from tiptap_actors.roster.layout import OF_EFFECTS, OF_RESOURCES, EffectNote, Layout

Renamed = Mapping[str, str | None] | None


def checked_renames(renamed: Renamed) -> Renamed:
    if renamed is None:
        return None
    if not isinstance(renamed, Mapping) or not all(
        isinstance(old, str) and isinstance(new, str | None) for old, new in renamed.items()
    ):
        allowed = "it must map old names to new ones, or to None"
        raise TypeError(f"renamed is {short_repr(renamed)}; {allowed}")
    return {composed(old): new and composed(new) for old, new in renamed.items()}


def under_new_names(old: Columns, new: Layout, renamed: Renamed) -> Columns:
    """The same columns. What the rules no longer have keeps its old name."""
    was = old.layout
    if was.rules == new.rules:
        return old
    resources = _new_names("resource", was.resources, new.resources, renamed)
    effects = _new_names("effect", was.effects, new.effects, renamed)
    keys = {
        **dict.fromkeys(("resources", *OF_RESOURCES), resources),
        **dict.fromkeys(("effects", *OF_EFFECTS), effects),
        "stats": _new_names("stat", was.stats, new.stats, renamed),
        "kinds": _new_names("kind", was.kinds, new.kinds, renamed),
    }

    def renamed_note(note: EffectNote) -> EffectNote:
        maximums = tuple((resources[name], *numbers) for name, *numbers in note.max)
        return msgspec.structs.replace(note, max=maximums)

    layout = msgspec.structs.replace(
        was,
        **{key: tuple(names[name] for name in getattr(was, key)) for key, names in keys.items()},
        bonuses=tuple((effects[effect], resources[name], n) for effect, name, n in was.bonuses),
        instances=tuple((effects[name], count) for name, count in was.instances),
        notes=tuple((effects[name], renamed_note(note)) for name, note in was.notes),
    )
    return Columns(schema.placed(layout), old.memory)


def _new_names(
    sort: str, old: tuple[str, ...], new: tuple[str, ...], renamed: Renamed
) -> dict[str, str]:
    pairs, known, had = renamed or {}, set(new), set(old)
    names, gone = {name: name for name in old}, []
    for name in old:
        # Where the rules had both names and kept this one, the pair is from an earlier patch.
        is_past = name in known and pairs.get(name) in had and not _is_swapped(name, pairs)
        last = name if is_past and sort != "kind" else _end_of_chain(name, pairs, known)
        if last in known:
            names[name] = last or name
        elif last is not None and name not in known:
            gone.append(name)
    counts = Counter(names.values())
    fresh = [name for name in new if name not in counts]
    if gone and fresh:
        _check_spelling(pairs, gone, fresh)
        # A kind that goes is refused only if some actor has it, so nothing is lost in silence.
        if renamed != {} and sort != "kind":
            raise SnapshotError(
                f"the {sort} {gone[0]!r} has gone and {fresh[0]!r} is new; pass renamed="
                f"{{{gone[0]!r}: {fresh[0]!r}}} if they are the same, "
                f"or renamed={{{gone[0]!r}: None}} if not"
            )
    shared, count = max(counts.items(), key=lambda pair: pair[1], default=("", 0))
    if count > 1 and sort != "kind":  # kinds can merge
        namesakes = [name for name in old if names[name] == shared]
        raise SnapshotError(f"renamed gives the {sort}s {short_repr(namesakes)} the same name")
    return names


def _end_of_chain(name: str, pairs: Mapping[str, str | None], known: set[str]) -> str | None:
    """Follows renames to the first name that the rules have, or as far as they go."""
    last: str | None = name
    for _ in pairs:  # a circle cannot go on for longer
        if last not in pairs or (last := pairs[last or ""]) in known:
            break
    return last


def _is_swapped(name: str, pairs: Mapping[str, str | None]) -> bool:
    return _end_of_chain(name, pairs, {name}) == name


def _check_spelling(pairs: Mapping[str, str | None], gone: list[str], fresh: list[str]) -> None:
    for before, after in pairs.items():
        if before in gone:
            last = _end_of_chain(before, pairs, set())
            raise SnapshotError(f"renamed has {short_repr(last)}; {choices(last, fresh)}")
        if after in fresh and nearest(before, gone):
            raise SnapshotError(f"renamed has {short_repr(before)}; {choices(before, gone)}")
