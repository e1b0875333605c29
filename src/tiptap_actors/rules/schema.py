"""This module lists the keys of a rule file, and the check for each.

Each table is checked before any merging, so an error gives the path that was typed.
"""

import functools
from collections.abc import Mapping
from typing import Any

from tiptap_actors.rules import game, times
from tiptap_actors.rules.model import (
    FOREVER,
    MAX_ATTACKERS,
    MAX_DAMAGE_TYPES,
    MAX_EFFECTS,
    MAX_KINDS,
    MAX_ROSTER_RESOURCES,
    MAX_STACKS,
    Layer,
)
from tiptap_actors.rules.shapes import listed, named, table, table_or, unless
from tiptap_actors.rules.values import Check, Path, flag, name, ratio, refusal, require, whole, word

_AMOUNT, _POSITIVE, _ROUNDING = whole(0), whole(1), word("down", "up")
_LAYERS = listed(
    table(resource=name, share=ratio(1), round=_ROUNDING, leak=_AMOUNT),
    MAX_ROSTER_RESOURCES,
    'a list with at most one layer a resource, such as [{ resource = "shield" }]',
)


def _layers(value: object, path: Path) -> tuple[Layer, ...]:
    layers: list[Layer] = []
    for position, keys in enumerate(_LAYERS(value, path)):
        require(keys, (*path, position), "resource", "a layer needs a resource")
        if any(layer.resource == keys["resource"] for layer in layers):
            place = (*path, position, "resource")
            raise refusal(place, keys["resource"], "a resource can be a layer only once")
        layers.append(Layer(**keys))
    return tuple(layers)


_RELATION = unless(
    "blocked",
    table(
        ', such as { scale = "1/2" }, or "blocked"',
        scale=ratio(65535),
        round=_ROUNDING,
        min=_AMOUNT,
    ),
)
_DAMAGE = table(
    absorb=_layers,
    flat=table_or(table(amount=_AMOUNT, leak=_AMOUNT), _AMOUNT),
    enemy=_RELATION,
    ally=_RELATION,
    self=_RELATION,
    floor=_AMOUNT,
    resist=unless(
        False,
        table(
            ', such as { resource = "armor", half_at = 100 }, or false',
            resource=name,
            half_at=_POSITIVE,
        ),
    ),
    ignores_protection=flag,
    needs_living_source=flag,
)


def _drift(per_second: int | None, **more: Check) -> Check:
    """Regen or decay."""
    keys = table(
        " or false",
        amount=_AMOUNT,
        every_ticks=times.ticks(per_second, 1),
        rate=times.rate(per_second),
        **more,
    )

    def check(value: Any, path: Path) -> Any:
        drift = keys(value, path)
        for key in ("amount", "every_ticks"):
            if key in drift and "rate" in drift:
                allowed = "give either rate, or amount and every_ticks"
                raise refusal((*path, key), value[key], allowed)
        return drift

    return unless(False, check)


def _effect(per_second: int | None) -> Check:
    factor = unless("blocked", ratio(65535, ', or "blocked"'))
    factors = table_or(named(factor, MAX_DAMAGE_TYPES, "default"), factor)
    pulse = table(
        ", such as { every_ticks = 30, hit = 4 }, or false",
        every_ticks=times.ticks(per_second, 1),
        **dict.fromkeys(("hit", "refill", "drain"), _AMOUNT),
        damage_type=name,
        resource=name,
    )
    return table(
        ticks=unless("forever", times.ticks(per_second, 1, FOREVER - 1, ', or "forever"')),
        again=word("refresh", "extend", "restart", "ignore"),
        max_stacks=whole(1, MAX_STACKS),
        keep=flag,
        hostile=flag,
        pulse=unless(False, pulse),
        dealt=factors,
        taken=factors,
        max=table_or(named(whole(-65535), MAX_ROSTER_RESOURCES), table(", like { health = 50 }")),
        fill=flag,
        cures=listed(name, MAX_EFFECTS, 'a list of effects, such as ["poison"]'),
    )


def _immunity(value: object, path: Path) -> None:
    raise refusal(path, value, "a kind can only set an effect to false, which makes it immune")


_PAIR = "a pair of different teams, such as [1, 2]"
_TEAMS = listed(whole(1, 255), 2, _PAIR)


def _pair(value: object, path: Path) -> tuple[int, ...]:
    if len(teams := set(_TEAMS(value, path))) != 2:
        raise refusal(path, value, f"it must be {_PAIR}")
    return tuple(sorted(teams))


@functools.lru_cache(maxsize=8)
def _file(per_second: int | None) -> Check:
    count = times.ticks(per_second, 0)
    resource = table(
        max=_AMOUNT,
        spawn=_AMOUNT,
        keep=flag,
        per_actor_max=flag,
        regen=_drift(per_second, delay_ticks=count, delay_after=word("hit", "use")),
        decay=_drift(per_second),
    )
    countdown = unless("manual", times.ticks(per_second, 0, alternative=', or "manual"'))
    sections = {
        "resources": named(resource, MAX_ROSTER_RESOURCES),
        "respawn": table(ticks=countdown, protection_ticks=count),
        "damage": named(_DAMAGE, MAX_DAMAGE_TYPES, "default"),
    }
    kind = table(**sections, effects=named(unless(False, _immunity), MAX_EFFECTS))
    return table(
        life=name,
        ticks_per_second=_POSITIVE,
        **sections,
        kinds=named(kind, MAX_KINDS),
        effects=named(unless(False, _effect(per_second)), MAX_EFFECTS),
        attackers=table(count=whole(1, MAX_ATTACKERS), ticks=times.ticks(per_second, 1)),
        teams=table(allied=listed(_pair, 255 * 254, "a list of pairs, such as [[1, 2]]")),
        game=game.as_json,
    )


def checked(mapping: object) -> dict[str, Any]:
    """The same tables, with every value in the model's form. Keys may still be missing."""
    per_second = None
    if isinstance(mapping, Mapping) and "ticks_per_second" in mapping:
        per_second = _POSITIVE(mapping["ticks_per_second"], ("ticks_per_second",))
    tables: dict[str, Any] = _file(per_second)(mapping, ())
    return tables
