"""This module lists the keys of a rule file, and the check for each.

Each table is checked before any merging, so an error gives the path that was typed.
"""

import functools
import re
from collections.abc import Mapping
from typing import Any

from tiptap_actors.rules import game, model, times
from tiptap_actors.rules.model import MAX_EFFECTS, MAX_ROSTER_RESOURCES, MAX_STATS, Layer
from tiptap_actors.rules.shapes import either, listed, named, table, table_or, unless
from tiptap_actors.rules.times import Units
from tiptap_actors.rules.values import (
    Check,
    Path,
    exact,
    flag,
    name,
    ratio,
    refusal,
    require,
    whole,
    word,
)

_ROUNDING, _TICK_RATE = word("down", "up"), whole(1, 65535)
_FACTOR = unless("blocked", ratio(65535, ', or "blocked"'))
_FACTORS = table_or(named(_FACTOR, model.MAX_DAMAGE_TYPES, "default"), _FACTOR)
_STAT_VALUE = whole(model.MIN_STAT, model.MAX_STAT)
_PERCENT = re.compile(r"\s*([+\u2212-]?)\s*(\d{1,30})\s*%\s*")


def _amount(units: Units, low: int = 0) -> Check:
    return whole(low, units.limit, limit=units.limit)


def _bits(value: object, path: Path) -> int:
    if (bits := exact(value)) not in model.LIMITS:
        raise refusal(path, value, "it must be 16 or 32")
    return int(bits or 0)


def _layers(units: Units) -> Check:
    each = table(resource=name, share=ratio(1), round=_ROUNDING, leak=_amount(units))
    example = 'a list with at most one layer a resource, such as [{ resource = "shield" }]'
    tables = listed(each, MAX_ROSTER_RESOURCES, example)

    def check(value: object, path: Path) -> tuple[Layer, ...]:
        layers: list[Layer] = []
        for position, keys in enumerate(tables(value, path)):
            require(keys, (*path, position), "resource", "a layer needs a resource")
            if any(layer.resource == keys["resource"] for layer in layers):
                place = (*path, position, "resource")
                raise refusal(place, keys["resource"], "a resource can be a layer only once")
            layers.append(Layer(**keys))
        return tuple(layers)

    return check


def _damage(units: Units, like: Check) -> Check:
    amount = _amount(units)
    example = ', such as { scale = "1/2" }, or "blocked"'
    relation = unless("blocked", table(example, scale=ratio(65535), round=_ROUNDING, min=amount))
    example = ', such as { resource = "armor", half_at = 100 }, or false'
    resist = table(example, resource=name, stat=name, half_at=_amount(units, 1))
    flat = table(amount=amount, stat=name, leak=amount)
    keys = table(
        absorb=_layers(units),
        flat=table_or(either(flat, ("stat",), ("amount",)), amount),
        enemy=relation,
        ally=relation,
        self=relation,
        floor=amount,
        resist=unless(False, either(resist, ("stat",), ("resource",))),
        ignores_protection=flag,
        needs_living_source=flag,
        like=like,
    )
    return named(keys, model.MAX_DAMAGE_TYPES, "default")


def _top_level_only(value: object, path: Path) -> None:
    raise refusal(path, value, "a kind cannot change it; set it in the top level's [damage]")


def _drift(units: Units, **more: Check) -> Check:
    """Regen or decay."""
    every, rate = times.ticks(units, 1), times.rate(units)
    keys = table(" or false", amount=_amount(units), every_ticks=every, rate=rate, **more)
    return unless(False, either(keys, ("rate",), ("amount", "every_ticks")))


def _base_alone(value: object, path: Path) -> dict[str, int]:
    return {"base": _STAT_VALUE(value, path)}


def _modifier(low: int, high: int) -> Check:
    """Gives the numbers of a `Modifier`."""
    number = whole(low, high, ', a percentage such as "+30%", or "amount"', high)

    def check(value: object, path: Path) -> dict[str, int]:
        if isinstance(value, str) and value in ("amount", "+amount", "-amount"):
            return {"per_amount": -1 if value == "-amount" else 1}
        if not (isinstance(value, str) and "%" in value):
            return {"add": number(value, path)}
        typed = _PERCENT.fullmatch(value)
        if not typed or not typed[1] or int(typed[2]) > model.MAX_PERCENT:
            allowed = f"a percentage is a whole number of up to {model.MAX_PERCENT} with its sign"
            raise refusal(path, value, f'{allowed}: "+30%" adds 30, and "-30%" takes 30 away')
        return {"percent": int(typed[2]) if typed[1] == "+" else -int(typed[2])}

    return check


def _fill(value: object, path: Path) -> object:
    if isinstance(value, str) and value != "share":
        raise refusal(path, value, 'it must be true, false or "share"')
    return "share" if isinstance(value, str) else flag(value, path)


def _effect(units: Units) -> Check:
    """An effect with a clock has the same keys as others, but no times in seconds."""
    in_plain_ticks = _effect_keys(units)
    on_clock = _effect_keys(units._replace(is_on_clock=True))

    def check(value: object, path: Path) -> Any:
        has_clock = isinstance(value, Mapping) and "clock" in value
        return (on_clock if has_clock else in_plain_ticks)(value, path)

    return check


def _effect_keys(units: Units) -> Check:
    pulse = table(
        ", such as { every_ticks = 30, hit = 4 }, or false",
        every_ticks=times.ticks(units, 1),
        **dict.fromkeys(("hit", "refill", "drain"), _amount(units)),
        damage_type=name,
        resource=name,
    )
    maximums = named(_modifier(-units.limit, units.limit), MAX_ROSTER_RESOURCES)
    others = listed(name, MAX_EFFECTS, 'a list of effects, such as ["poison"]')
    return table(
        ticks=unless("forever", times.ticks(units, 1, ', or "forever"', has_forever=True)),
        again=word("refresh", "extend", "restart", "ignore"),
        max_stacks=whole(1, model.MAX_STACKS),
        keep=flag,
        hostile=flag,
        pulse=unless(False, pulse),
        dealt=_FACTORS,
        taken=_FACTORS,
        max=table_or(maximums, table(", like { health = 50 }")),
        fill=_fill,
        cures=others,
        max_per_stack=flag,
        stats=named(_modifier(model.MIN_STAT, model.MAX_STAT), MAX_STATS),
        instances=whole(1, model.MAX_INSTANCES),
        per=word("source", "application"),
        healed=_FACTOR,
        group=name,
        replaces=others,
        ends_with=name,
        clock=name,
        expires=word("all", "stack"),
    )


def _can_have(value: object, path: Path) -> bool:
    if not isinstance(value, bool):
        allowed = "a kind can only set an effect to false, which makes it immune, or to true"
        raise refusal(path, value, allowed)
    return value


_CLOCKS = f'a list of up to {model.MAX_CLOCKS} names, such as ["turn_start", "attack"]'
_PAIR = "a pair of different teams, such as [1, 2]"
_TEAMS = listed(whole(1, 255), 2, _PAIR)


def _pair(value: object, path: Path) -> tuple[int, ...]:
    if len(teams := set(_TEAMS(value, path))) != 2:
        raise refusal(path, value, f"it must be {_PAIR}")
    return tuple(sorted(teams))


@functools.lru_cache(maxsize=8)
def _file(units: Units) -> Check:
    count = times.ticks(units, 0)
    resource = table(
        max=_amount(units),
        spawn=_amount(units),
        keep=flag,
        per_actor_max=flag,
        regen=_drift(units, delay_ticks=count, delay_after=word("hit", "use")),
        decay=_drift(units),
    )
    stat = table_or(table(base=_STAT_VALUE, min=_STAT_VALUE, max=_STAT_VALUE), _base_alone)
    countdown = unless("manual", times.ticks(units, 0, ', or "manual"'))
    of_any_kind = {
        "resources": named(resource, MAX_ROSTER_RESOURCES),
        "respawn": table(ticks=countdown, protection_ticks=count),
        "stats": named(stat, MAX_STATS),
        "taken": _FACTORS,
        "group": name,
        "game": game.checked,
    }
    kind = table(
        **of_any_kind,
        damage=_damage(units, _top_level_only),
        effects=named(_can_have, MAX_EFFECTS),
        extends=name,
    )
    return table(
        life=name,
        bits=_bits,
        ticks_per_second=_TICK_RATE,
        clocks=listed(name, model.MAX_CLOCKS, _CLOCKS),
        **of_any_kind,
        damage=_damage(units, name),
        kinds=named(kind, model.MAX_KINDS),
        effects=named(unless(False, _effect(units)), MAX_EFFECTS),
        attackers=table(count=whole(1, model.MAX_ATTACKERS), ticks=times.ticks(units, 1)),
        teams=table(allied=listed(_pair, 255 * 254, "a list of pairs, such as [[1, 2]]")),
    )


def checked(mapping: object) -> dict[str, Any]:
    """The same tables, with every value in the model's form. Keys may still be missing."""
    top = mapping if isinstance(mapping, Mapping) else {}
    per_second = None
    if "ticks_per_second" in top:
        per_second = _TICK_RATE(top["ticks_per_second"], ("ticks_per_second",))
    limit = model.LIMITS[_bits(top.get("bits", 16), ("bits",))]
    tables: dict[str, Any] = _file(Units(per_second, limit))(mapping, ())
    return tables
