"""This module turns the model back into the tables of a rule file."""

import json
from typing import Any

from tiptap_actors.rules.model import FOREVER, Damage, Decay, Effect, Model, Pulse, Ratio, Regen
from tiptap_actors.rules.values import Table

# How a rule file spells each setting that the model holds as None. Any other is left out.
_OFF = {
    "ticks": "manual",
    **dict.fromkeys(("regen", "decay", "resist"), False),
    **dict.fromkeys(("enemy", "ally", "self"), "blocked"),
}


def tables(model: Model, kind_number: int) -> Table:
    kind = model.kinds[kind_number]
    optional = {
        "ticks_per_second": model.ticks_per_second,
        "attackers": _plain(model.attackers),
        "teams": None if model.allied is None else {"allied": _plain(model.allied)},
        "game": json.loads(model.game),
    }
    return {
        "life": model.resource_names[0],
        "resources": dict(zip(model.resource_names, _plain(kind.resources), strict=True)),
        "respawn": _plain(kind.respawn),
        "damage": dict(zip(model.damage_type_names, _plain(kind.damage), strict=True)),
        "effects": {
            name: name not in kind.immune and _effect(effect, model)
            for name, effect in zip(model.effect_names, model.effects, strict=True)
        },
    } | {key: value for key, value in optional.items() if value}


def _effect(effect: Effect, model: Model) -> Table:
    def factors(by_type: tuple[Ratio | None, ...]) -> object:
        differing = {
            name: "blocked" if factor is None else _plain(factor)
            for name, factor in zip(model.damage_type_names, by_type, strict=True)
            if name == "default" or factor != by_type[0]
        }
        return differing if len(differing) > 1 else differing["default"]

    additions = zip(model.resource_names, effect.max, strict=True)
    return effect._asdict() | {
        "ticks": "forever" if effect.ticks == FOREVER else effect.ticks,
        "pulse": _plain(effect.pulse) or False,
        "dealt": factors(effect.dealt),
        "taken": factors(effect.taken),
        "max": {name: added for name, added in additions if added},
        "cures": list(effect.cures),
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
            if leak := keys.pop("flat_leak"):
                keys["flat"] = {"amount": value.flat, "leak": leak}
        case Pulse():
            on = "damage_type" if value.action == "hit" else "resource"
            return {
                "every_ticks": value.every_ticks,
                value.action: value.amount,
                on: keys[on],
            }
    return keys
