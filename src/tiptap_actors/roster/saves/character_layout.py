"""This module works out a `Layout` for a character that was exported under other rules.

Those rules are gone, but the character shows enough of them: its resources, its kind, its stats,
and a note for each running effect. The result is the header that a snapshot of this one actor would
have had, so that a character can migrate as a snapshot does.

Only what the layout needs is checked here. `CharacterFormat.read` then checks the rest.
"""

import re
from typing import Any, NamedTuple

import msgspec

from tiptap_actors._names import NAME_RULE, is_name
from tiptap_actors.errors import escape_controls, short_repr
from tiptap_actors.roster.memory.layout import MAX_TICKS_PER_SECOND, EffectNote, Layout
from tiptap_actors.roster.saves.character_values import (
    checked_table,
    error_at,
    int_if_whole,
    read_int,
    wrong_value,
)
from tiptap_actors.rules.model import MAX_EFFECTS, MAX_INSTANCES, MAX_ROSTER_RESOURCES, MAX_STATS

_NOTE_DEPTH = 3  # a note is a dictionary, and its `max` is a list of lists
_MOST_QUOTED = 200  # how many characters of msgspec's error a message repeats


class _StoredEffect(NamedTuple):
    """What a character shows of the rule of one running effect."""

    name: str
    note: EffectNote
    slot_count: int
    """How many instances the layout must have room for."""
    has_stacks: bool


def layout_of(data: dict[str, Any]) -> Layout:
    """Return a layout of one row, with just the kind, effects and stats that the character has.

    Raises SnapshotError if a key that this needs is damaged.
    """
    for key in ("rules", "names"):
        if not isinstance(data.get(key), str) or not re.fullmatch("[0-9a-f]{16}", data[key]):
            raise wrong_value(data, (), key, "it must be 16 hexadecimal digits")
    if data.get("bits") not in (16, 32):
        raise wrong_value(data, (), "bits", "it must be 16 or 32")
    if not is_name(data.get("kind")):
        raise wrong_value(data, (), "kind", NAME_RULE)

    level_names = _sorted_names(data, "levels", MAX_ROSTER_RESOURCES)
    if data.get("life") not in level_names:
        raise wrong_value(data, (), "life", "it must name one of its levels")
    resources = (data["life"], *(name for name in level_names if name != data["life"]))

    effect_names = _sorted_names(data, "effects", MAX_EFFECTS)
    effects = [_read_effect(name, data["effects"][name], resources) for name in effect_names]

    def resources_listed_in(key: str, suffix: str = "") -> tuple[str, ...]:
        table = checked_table(data.get(key, {}), (key,))
        return tuple(name for name in resources if name + suffix in table)

    return Layout(
        rules=data["rules"],
        capacity=1,
        resources=resources,
        delays=resources_listed_in("delays"),
        maximums=resources_listed_in("maximums"),
        kinds=(data["kind"],),
        regen_rates=resources_listed_in("carries", ".regen"),
        decay_rates=resources_listed_in("carries", ".decay"),
        effects=tuple(effect_names),
        stacking=tuple(effect.name for effect in effects if effect.has_stacks),
        pulsing=tuple(effect.name for effect in effects if effect.note.pulse),
        bits=32 if data["bits"] == 32 else 16,  # the stored number may be a float
        stats=tuple(_sorted_names(data, "stats", MAX_STATS)),
        instances=tuple(
            (effect.name, effect.slot_count) for effect in effects if effect.slot_count > 1
        ),
        ticks_per_second=read_int(data, (), "ticks_per_second", 0, MAX_TICKS_PER_SECOND),
        notes=tuple((effect.name, effect.note) for effect in effects),
        # A character does not say how wide its carries were, and wide ones have room for either.
        wide_carries=data["bits"] == 32,
    )


def _sorted_names(data: dict[str, Any], key: str, most: int) -> list[str]:
    """Return the names in the optional table `data[key]`, which may have `most` valid names."""
    table = checked_table(data.get(key, {}), (key,))
    if len(table) > most:
        raise error_at((key,), f"has {len(table)} names; the limit is {most}")
    for name in table:
        if not is_name(name):
            raise error_at((key,), f"has the name {short_repr(name)}; {NAME_RULE}")
    return sorted(table)


def _read_effect(name: str, stored: object, resources: tuple[str, ...]) -> _StoredEffect:
    """Return what `stored`, the character's `effects[name]`, shows of the effect's rule.

    Raises SnapshotError if the note or the list of instances is damaged. All instances of an effect
    have the keys "source" and "stacks" or all lack them, so only the first instance is read here.
    """
    path = ("effects", name)
    entry = checked_table(stored, path)

    try:
        note = _convert_note(entry.get("rule", {}))
    except (msgspec.ValidationError, UnicodeError) as error:  # UTF-8 cannot encode a lone surrogate
        reason = escape_controls(str(error)[:_MOST_QUOTED])
        raise error_at((*path, "rule"), f"is damaged: {reason}") from None
    if note.clock is not None and not is_name(note.clock):
        raise error_at((*path, "rule", "clock"), f"is {short_repr(note.clock)}; {NAME_RULE}")
    for resource, _add, _percent, per_amount in note.max:
        # `lost_bonuses` reads the effect's amount for a bonus with `per_amount`. Only
        # `needs_amount` ensures that the layout has a slot for that amount.
        if resource not in resources or (per_amount and not note.needs_amount):
            problem = f"has a damaged entry for {short_repr(resource)}"
            raise error_at((*path, "rule", "max"), problem)

    instances = entry.get("instances")
    if not isinstance(instances, list) or not 1 <= len(instances) <= MAX_INSTANCES:
        raise wrong_value(entry, path, "instances", f"it must be a list of 1 to {MAX_INSTANCES}")
    first_instance = checked_table(instances[0], (*path, "instances", 0))
    slot_count = len(instances)
    if "source" in first_instance and not note.pulse:
        # A layout gives an effect with no pulse a source only if it may have several instances.
        slot_count = max(slot_count, 2)
    return _StoredEffect(name, note, slot_count, "stacks" in first_instance)


def _convert_note(stored: object) -> EffectNote:
    """Return an effect's stored `rule` as a note, or raise msgspec.ValidationError."""
    try:
        return msgspec.convert(stored, EffectNote)
    except msgspec.ValidationError:  # a database may have given its numbers other types
        return msgspec.convert(_with_ints(stored, _NOTE_DEPTH), EffectNote)


def _with_ints(value: object, depth: int) -> object:
    """Return a copy of nested lists and tables in which each whole number is an `int`.

    `depth` bounds the recursion, because damaged data may be nested to any depth.
    """
    if isinstance(value, dict) and depth:
        return {key: _with_ints(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list) and depth:
        return [_with_ints(item, depth - 1) for item in value]
    return int_if_whole(value)
