"""This module turns the model back into the tables of a rule file.

The keys in `_IF_USED`, and the sections that a file may lack, are left out at their defaults.
"""

from typing import Any

from tiptap_actors.rules import game
from tiptap_actors.rules.model import (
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

# How a rule file spells each setting that the model holds as None. Any other is left out.
_OFF = {
    "ticks": "manual",
    **dict.fromkeys(("regen", "decay", "resist"), False),
    **dict.fromkeys(("enemy", "ally", "self"), "blocked"),
}
_IF_USED = (
    *("max_per_stack", "stats", "instances", "per", "healed", "group", "replaces", "ends_with"),
    *("clock", "expires"),
)


def tables(model: Model, kind_number: int) -> Table:
    return with_effects(model, kind_number, all_effects(model))


def all_effects(model: Model) -> Table:
    """Return each effect's table by its name. They are the same for every kind."""
    named = zip(model.effect_names, model.effects, strict=True)
    return {name: of_effect(effect, model) for name, effect in named}


def with_effects(model: Model, kind_number: int, effects: Table) -> Table:
    """Return a kind's tables and these effects, with False for each that the kind is immune to."""
    immunities = dict.fromkeys(model.kinds[kind_number].immune, False)
    return of_kind(model, kind_number) | {"effects": effects | immunities}


def of_kind(model: Model, kind_number: int) -> Table:
    """All but the effects."""
    kind = model.kinds[kind_number]
    optional = {
        "bits": model.bits != 16 and model.bits,
        "ticks_per_second": model.ticks_per_second,
        "clocks": list(model.clock_names),
        "stats": dict(zip(model.stat_names, _plain(kind.stats), strict=True)),
        "group": kind.group,
        "attackers": _plain(model.attackers),
        "teams": None if model.allied is None else {"allied": _plain(model.allied)},
        "game": game.of_kind(model, kind_number),
    }
    return {
        "life": model.resource_names[0],
        "resources": dict(zip(model.resource_names, _plain(kind.resources), strict=True)),
        "respawn": _plain(kind.respawn),
        "damage": dict(zip(model.damage_type_names, _plain(kind.damage), strict=True)),
        **({"taken": _factors(kind.taken, model)} if kind.taken else {}),
        **{key: value for key, value in optional.items() if value},
    }


def of_effect(effect: Effect, model: Model) -> Table:
    keys = effect._asdict() | {
        "ticks": "forever" if effect.ticks == model.limit else effect.ticks,
        "pulse": _plain(effect.pulse) or False,
        "dealt": _factors(effect.dealt, model),
        "taken": _factors(effect.taken, model),
        "max": _modifiers(effect.maximums(model.resource_names)),
        "cures": list(effect.cures),
        "stats": _modifiers(effect.stats),
        "healed": _factor(effect.healed),
        "replaces": list(effect.replaces),
    }
    unused = [key for key in _IF_USED if getattr(effect, key) == Effect._field_defaults[key]]
    for key in ("scaled_max", *unused, *["again"] * (effect.per == "application")):
        del keys[key]
    return keys


def _factor(factor: Ratio | None) -> object:
    return "blocked" if factor is None else _plain(factor)


def _factors(by_type: Factors, model: Model) -> object:
    differing = {
        name: _factor(factor)
        for name, factor in zip(model.damage_type_names, by_type, strict=True)
        if name == "default" or factor != by_type[0]
    }
    return differing if len(differing) > 1 else differing["default"]


def _modifiers(modifiers: tuple[Modifier, ...]) -> Table:
    by_amount = {1: "amount", -1: "-amount"}
    return {
        each.name: each.add or by_amount.get(each.per_amount) or f"{each.percent:+}%"
        for each in modifiers
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Ratio):
        numerator, denominator = value
        return numerator if denominator == 1 else f"{numerator}/{denominator}"
    if not isinstance(value, tuple):
        return value
    if not hasattr(value, "_fields"):
        return [_plain(item) for item in value]
    keys = {
        key: _OFF[key] if item is None else _plain(item)
        for key, item in zip(value._fields, value, strict=True)
        if item is not None or key in _OFF
    }
    match value:
        case Regen() | Decay() if value.rate:
            del keys["amount"], keys["every_ticks"]
        case Damage():
            leak, stat = keys.pop("flat_leak"), keys.pop("flat_stat", None)
            if leak or stat:
                keys["flat"] = ({"stat": stat} if stat else {"amount": value.flat}) | {"leak": leak}
        case Pulse(action="report"):
            return {"every_ticks": value.every_ticks}
        case Pulse():
            on = "damage_type" if value.action == "hit" else "resource"
            return {"every_ticks": value.every_ticks, value.action: value.amount, on: keys[on]}
    return keys
