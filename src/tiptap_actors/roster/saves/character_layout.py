"""A character from other rules says enough of them to be migrated. This module gathers that.

The result is the header of a snapshot of one row, so that characters migrate as snapshots do.
"""

import re
from typing import Any

import msgspec

from tiptap_actors._names import NAME_RULE, is_name
from tiptap_actors.errors import printable, short_repr
from tiptap_actors.roster.memory.layout import EffectNote, Layout
from tiptap_actors.roster.saves.character_format import as_int, as_table, fault, whole, wrong
from tiptap_actors.rules.model import MAX_EFFECTS, MAX_INSTANCES, MAX_ROSTER_RESOURCES, MAX_STATS

_DEPTH_OF_A_NOTE = 3  # its `max` is a list of lists


def layout_of(data: dict[str, Any]) -> Layout:
    """Return a layout with just the kind, effects and stats that the character has."""
    for key in ("rules", "names"):
        if not isinstance(data.get(key), str) or not re.fullmatch("[0-9a-f]{16}", data[key]):
            raise wrong(data, (), key, "it must be 16 hexadecimal digits")
    if data.get("bits") not in (16, 32):
        raise wrong(data, (), "bits", "it must be 16 or 32")
    if not is_name(data.get("kind")):
        raise wrong(data, (), "kind", NAME_RULE)
    levels = _names(data, "levels", MAX_ROSTER_RESOURCES)
    if data.get("life") not in levels:
        raise wrong(data, (), "life", "it must name one of its levels")
    resources = (data["life"], *(name for name in levels if name != data["life"]))
    effects = {
        name: _effect(data["effects"], name, resources)
        for name in _names(data, "effects", MAX_EFFECTS)
    }

    def among(key: str, suffix: str = "") -> tuple[str, ...]:
        listed = as_table(data.get(key, {}), (key,))
        return tuple(name for name in resources if name + suffix in listed)

    return Layout(
        rules=data["rules"],
        capacity=1,
        resources=resources,
        delays=among("delays"),
        maximums=among("maximums"),
        kinds=(data["kind"],),
        regen_rates=among("carries", ".regen"),
        decay_rates=among("carries", ".decay"),
        effects=tuple(effects),
        stacking=tuple(name for name, (_, _, stacks) in effects.items() if stacks),
        pulsing=tuple(name for name, (note, _, _) in effects.items() if note.pulse),
        bits=32 if data["bits"] == 32 else 16,
        stats=tuple(_names(data, "stats", MAX_STATS)),
        instances=tuple((name, count) for name, (_, count, _) in effects.items() if count > 1),
        ticks_per_second=whole(data, (), "ticks_per_second", 0, 65535),
        notes=tuple((name, note) for name, (note, _, _) in effects.items()),
        wide_carries=data["bits"] == 32,  # which have room for a carry of either width
    )


def _names(data: dict[str, Any], key: str, most: int) -> list[str]:
    table = as_table(data.get(key, {}), (key,))
    if len(table) > most:
        raise fault((key,), f"has {len(table)} names; the limit is {most}")
    for name in table:
        if not is_name(name):
            raise fault((key,), f"has the name {short_repr(name)}; {NAME_RULE}")
    return sorted(table)


def _effect(
    effects: dict[str, Any], name: str, resources: tuple[str, ...]
) -> tuple[EffectNote, int, bool]:
    """Its note, how many instances it needs room for, and whether it has stacks."""
    path = "effects", name
    entry = as_table(effects[name], path)
    try:
        note = _note(entry.get("rule", {}))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise fault((*path, "rule"), f"is damaged: {printable(str(error)[:200])}") from None
    if note.clock is not None and not is_name(note.clock):
        raise fault((*path, "rule", "clock"), f"is {short_repr(note.clock)}; {NAME_RULE}")
    for resource, _, _, per_amount in note.max:
        if resource not in resources or (per_amount and not note.needs_amount):
            raise fault((*path, "rule", "max"), f"has a damaged entry for {short_repr(resource)}")
    instances = entry.get("instances")
    if not isinstance(instances, list) or not 1 <= len(instances) <= MAX_INSTANCES:
        raise wrong(entry, path, "instances", f"it must be a list of 1 to {MAX_INSTANCES}")
    first = as_table(instances[0], (*path, "instances", 0))
    # With no pulse, only an effect of several instances has a source.
    return (
        note,
        max(len(instances), 2 if "source" in first and not note.pulse else 1),
        "stacks" in first,
    )


def _note(stored: object) -> EffectNote:
    try:
        return msgspec.convert(stored, EffectNote)
    except msgspec.ValidationError:  # its numbers may have come back in other types
        return msgspec.convert(_with_ints(stored), EffectNote)


def _with_ints(value: object, depth: int = _DEPTH_OF_A_NOTE) -> object:
    """Return a copy of an effect's note in which each whole number is an `int`."""
    if isinstance(value, dict) and depth:
        return {key: _with_ints(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list) and depth:
        return [_with_ints(item, depth - 1) for item in value]
    return as_int(value)
