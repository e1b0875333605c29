"""A character from other rules says enough of them to be migrated. This module gathers that.

The result is the header of a snapshot of one row, so that characters migrate as snapshots do.
"""

import re
from typing import Any

import msgspec

from tiptap_actors._names import NAME_RULE, is_name
from tiptap_actors.errors import printable, short_repr
from tiptap_actors.roster.character_format import as_table, digest, fault, whole, wrong
from tiptap_actors.roster.layout import EffectNote, Layout
from tiptap_actors.roster.renaming import Renamed
from tiptap_actors.rules.model import MAX_EFFECTS, MAX_INSTANCES, MAX_ROSTER_RESOURCES, MAX_STATS


def layout_of(data: dict[str, Any], now: Layout, renamed: Renamed) -> Layout:
    """`now` is the layout of today's rules."""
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
        effects=_all_it_had(list(effects), now.effects, data["names"][:8], renamed),
        stacking=tuple(name for name, (_, _, stacks) in effects.items() if stacks),
        pulsing=tuple(name for name, (note, _, _) in effects.items() if note.pulse),
        bits=32 if data["bits"] == 32 else 16,
        stats=_all_it_had(_names(data, "stats", MAX_STATS), now.stats, data["names"][8:], renamed),
        instances=tuple((name, count) for name, (_, count, _) in effects.items() if count > 1),
        ticks_per_second=whole(data, (), "ticks_per_second", 0, 65535),
        notes=tuple((name, note) for name, (note, _, _) in effects.items()),
    )


def _names(data: dict[str, Any], key: str, most: int) -> list[str]:
    table = as_table(data.get(key, {}), (key,))
    if len(table) > most:
        raise fault((key,), f"has {len(table)} names; the limit is {most}")
    for name in table:
        if not is_name(name):
            raise fault((key,), f"has the name {short_repr(name)}; {NAME_RULE}")
    return sorted(table)


def _all_it_had(
    listed: list[str], now: tuple[str, ...], stored: str, renamed: Renamed
) -> tuple[str, ...]:
    """The effects or stats of the old rules, as far as the digest shows them.

    They are known if none of today's is new, or only those that the listed were renamed to.
    Otherwise a listed name that today's rules still have is taken to mean the same.
    """
    pairs, known = renamed or {}, set(now)
    targets = {pairs.get(name) for name in listed}
    for names in (known, known - targets):
        if digest(whole_set := sorted({*listed, *names})) == stored:
            return tuple(whole_set)
    kept = {pairs.get(name) for name in listed if name in known}
    return tuple(sorted({*listed, *(name for name in now if name in kept)}))


def _effect(
    effects: dict[str, Any], name: str, resources: tuple[str, ...]
) -> tuple[EffectNote, int, bool]:
    """Its note, how many instances it needs room for, and whether it has stacks."""
    path = "effects", name
    entry = as_table(effects[name], path)
    try:
        note = msgspec.convert(entry.get("rule"), EffectNote)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise fault((*path, "rule"), f"is damaged: {printable(str(error)[:200])}") from None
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
