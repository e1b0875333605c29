"""This module turns the model back into the tables of a rule file, for one kind at a time.

`Rules.from_dict` can read the result. Most fields are written under their own names, so a new field
of a resource or a damage type appears with no change here. Defaults are written out, except for the
sections that a file may lack and the keys in `_EFFECT_KEYS_IF_USED`.
"""

from typing import Any

from tiptap_actors.rules import game
from tiptap_actors.rules.model import (
    DEFAULT_BITS,
    Damage,
    Decay,
    Effect,
    Factors,
    Model,
    Modifier,
    Pulse,
    Ratio,
    Regen,
)
from tiptap_actors.rules.values import Table

# How a rule file spells each setting that the model holds as None. Any other None is left out.
_SPELLING_OF_NONE = {
    "ticks": "manual",
    "regen": False,
    "decay": False,
    "resist": False,
    "enemy": "blocked",
    "ally": "blocked",
    "self": "blocked",
}
# These keys of an effect are written only if they differ from their defaults. The docstring of
# `Rules.resolved` names them too.
_EFFECT_KEYS_IF_USED = (
    "max_per_stack",
    "stats",
    "instances",
    "per",
    "healed",
    "group",
    "replaces",
    "ends_with",
    "clock",
    "expires",
)


def write_resolved(model: Model, kind_number: int) -> Table:
    """Return all the tables of one kind, which is what `Rules.resolved` gives."""
    return write_kind_with_effects(model, kind_number, write_all_effects(model))


def write_all_effects(model: Model) -> Table:
    """Return each effect's table by its name. They are the same for every kind."""
    named_effects = zip(model.effect_names, model.effects, strict=True)
    return {name: write_effect(effect, model) for name, effect in named_effects}


def write_kind_with_effects(model: Model, kind_number: int, effects: Table) -> Table:
    """Return a kind's tables and these effects, with False for each that the kind is immune to.

    The effects are a parameter so that a caller that writes many kinds can write them only once.
    """
    immunities = dict.fromkeys(model.kinds[kind_number].immune, False)
    return write_kind(model, kind_number) | {"effects": effects | immunities}


def write_kind(model: Model, kind_number: int) -> Table:
    """Return all the tables of one kind, apart from `effects`."""
    kind = model.kinds[kind_number]
    written = {
        "life": model.resource_names[0],
        "resources": _write_by_name(model.resource_names, kind.resources),
        "respawn": _write_value(kind.respawn),
        "damage": _write_by_name(model.damage_type_names, kind.damage),
    }
    if kind.taken:
        written["taken"] = _write_factors(kind.taken, model)

    left_out_if_empty = {
        "bits": None if model.bits == DEFAULT_BITS else model.bits,
        "ticks_per_second": model.ticks_per_second,
        "clocks": list(model.clock_names),
        "stats": _write_by_name(model.stat_names, kind.stats),
        "group": kind.group,
        "attackers": _write_value(model.attackers),
        "teams": None if model.allied is None else {"allied": _write_value(model.allied)},
        "game": game.table_of_kind(model, kind_number),
    }
    return written | {key: value for key, value in left_out_if_empty.items() if value}


def write_effect(effect: Effect, model: Model) -> Table:
    """Return the table of one effect."""
    keys = effect._asdict() | {
        "ticks": "forever" if effect.ticks == model.limit else effect.ticks,
        "pulse": False if effect.pulse is None else _write_pulse(effect.pulse),
        "dealt": _write_factors(effect.dealt, model),
        "taken": _write_factors(effect.taken, model),
        "max": _write_modifiers(effect.maximums(model.resource_names)),
        "cures": list(effect.cures),
        "stats": _write_modifiers(effect.stats),
        "healed": _write_factor(effect.healed),
        "replaces": list(effect.replaces),
    }

    del keys["scaled_max"]  # "max" has those modifiers too
    if effect.per == "application":
        del keys["again"]  # a file may not have both
    for key in _EFFECT_KEYS_IF_USED:
        if getattr(effect, key) == Effect._field_defaults[key]:
            del keys[key]
    return keys


def _write_pulse(pulse: Pulse) -> Table:
    """Return a pulse's table, in which the action is the key of the amount."""
    keys: Table = {"every_ticks": pulse.every_ticks}
    if pulse.action == "hit":
        keys |= {"hit": pulse.amount, "damage_type": pulse.damage_type}
    elif pulse.action != "report":
        keys |= {pulse.action: pulse.amount, "resource": pulse.resource}
    return keys


def _write_factor(factor: Ratio | None) -> object:
    return "blocked" if factor is None else _write_value(factor)


def _write_factors(factors: Factors, model: Model) -> object:
    """Return a `dealt` or a `taken`: one factor, or a table of "default" and those that differ."""
    default_factor = factors[0]
    differing = {
        name: _write_factor(factor)
        for name, factor in zip(model.damage_type_names, factors, strict=True)
        if factor != default_factor
    }
    if not differing:
        return _write_factor(default_factor)
    return {"default": _write_factor(default_factor)} | differing


def _write_modifiers(modifiers: tuple[Modifier, ...]) -> Table:
    return {modifier.name: _write_modifier(modifier) for modifier in modifiers}


def _write_modifier(modifier: Modifier) -> int | str:
    """Return a change to a maximum or a stat as a file spells it: 5, "-amount" or "+30%"."""
    if modifier.add:
        return modifier.add
    if modifier.per_amount:
        return "amount" if modifier.per_amount > 0 else "-amount"
    return f"{modifier.percent:+}%"


def _write_by_name(names: tuple[str, ...], records: tuple[Any, ...]) -> Table:
    return {name: _write_record(record) for name, record in zip(names, records, strict=True)}


def _write_value(value: Any) -> Any:
    """Return a value of the model as a file has it: a record as a table, and a tuple as a list."""
    if isinstance(value, Ratio):
        numerator, denominator = value
        return numerator if denominator == 1 else f"{numerator}/{denominator}"
    if not isinstance(value, tuple):
        return value
    if hasattr(value, "_fields"):
        return _write_record(value)
    return [_write_value(item) for item in value]


def _write_record(record: Any) -> Table:
    """Return the table for any record of the model but an effect or its pulse."""
    keys: Table = {}
    for key, value in zip(record._fields, record, strict=True):
        if value is not None:
            keys[key] = _write_value(value)
        elif key in _SPELLING_OF_NONE:
            keys[key] = _SPELLING_OF_NONE[key]

    if isinstance(record, (Regen, Decay)) and record.rate is not None:
        del keys["amount"], keys["every_ticks"]  # a file may not have these with a rate
    elif isinstance(record, Damage):
        # Three fields hold the one key `flat`.
        del keys["flat_leak"]
        keys.pop("flat_stat", None)
        keys["flat"] = _write_flat(record)
    return keys


def _write_flat(damage: Damage) -> int | Table:
    """Return a damage type's `flat`, as a plain number if that says it all."""
    if damage.flat_stat is not None:
        return {"stat": damage.flat_stat, "leak": damage.flat_leak}
    if damage.flat_leak:
        return {"amount": damage.flat, "leak": damage.flat_leak}
    return damage.flat
