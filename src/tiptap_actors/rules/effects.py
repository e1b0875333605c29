"""This module fills in each effect's defaults, and checks the names that it mentions."""

from typing import Literal

from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import UNCHANGED, Effect, Modifier, Pulse
from tiptap_actors.rules.names import Names
from tiptap_actors.rules.values import Path, Table, dotted, refusal, require, require_known

_ACTIONS: tuple[Literal["hit", "refill", "drain"], ...] = ("hit", "refill", "drain")
_AS_GIVEN = "max_per_stack", "instances", "per", "healed", "group", "ends_with", "clock", "expires"


def resolve(tables: Table, names: Names) -> tuple[Effect, ...]:
    """The effects, in the order of their names."""
    # Every kind is immune to an effect that is false, so its length is never used.
    return tuple(
        _effect(name, {"ticks": 1} if tables[name] is None else tables[name], names)
        for name in names.effects
    )


def _effect(name: str, keys: Table, names: Names) -> Effect:
    path = "effects", name
    require(keys, path, "ticks", f'it must be 1 to {names.limit - 1}, or "forever"')
    pulse = None if keys.get("pulse") is None else _pulse(keys["pulse"], (*path, "pulse"), names)
    maximums = _modifiers(keys.get("max", {}), names.resources, (*path, "max"))
    added = {each.name: each.add for each in maximums}
    _check_instances(keys, maximums, path)
    if "ends_with" in keys:
        require_known(keys["ends_with"], names.resources, (*path, "ends_with"))
    if "clock" in keys:
        _check_clock(keys["clock"], names, (*path, "clock"))
    return Effect(
        ticks=keys["ticks"] or names.limit,
        again=keys.get("again", "refresh"),
        max_stacks=keys.get("max_stacks", 1),
        keep=keys.get("keep", False),
        hostile=keys.get("hostile", pulse is not None and pulse.action == "hit"),
        pulse=pulse,
        dealt=names.factors(keys.get("dealt", UNCHANGED), (*path, "dealt")),
        taken=names.factors(keys.get("taken", UNCHANGED), (*path, "taken")),
        max=tuple(added.get(resource, 0) for resource in names.resources),
        fill=keys.get("fill", False),
        cures=_others(name, keys, "cures", names),
        scaled_max=tuple(each for each in maximums if not each.add),
        stats=_modifiers(keys.get("stats", {}), names.stats, (*path, "stats")),
        replaces=_others(name, keys, "replaces", names),
        **{key: keys[key] for key in _AS_GIVEN if key in keys},
    )


def _check_clock(clock: str, names: Names, path: Path) -> None:
    if not names.clocks:
        raise refusal(path, clock, f"declare it above the first table, as clocks = [{clock!r}]")
    require_known(clock, names.clocks, path)


def _others(name: str, keys: Table, key: str, names: Names) -> tuple[str, ...]:
    for position, other in enumerate(keys.get(key, ())):
        require_known(other, names.effects, ("effects", name, key, position))
        if other == name:
            advice = {
                "cures": 'an effect cannot cure itself; again = "ignore" refuses it while it runs',
                "replaces": 'an effect cannot replace itself; again = "restart" begins it anew',
            }
            raise refusal(("effects", name, key, position), other, advice[key])
    return tuple(sorted(set(keys.get(key, ()))))


def _modifiers(given: Table, known: tuple[str, ...], path: Path) -> tuple[Modifier, ...]:
    for name in given:
        require_known(name, known, path, "has the name")
    return tuple(
        Modifier(name, **given[name]) for name in sorted(given) if any(given[name].values())
    )


def _check_instances(keys: Table, maximums: tuple[Modifier, ...], path: Path) -> None:
    if keys.get("instances", 1) == 1:
        if "per" in keys:
            raise refusal((*path, "per"), keys["per"], "it needs instances = 2 or more")
        return
    if keys.get("per") == "application" and "again" in keys:
        allowed = 'with per = "application", nothing is applied again: each begins its own instance'
        raise refusal((*path, "again"), keys["again"], allowed)
    for each in maximums:
        if each.per_amount:
            allowed = "a maximum can follow the amount only with instances = 1"
            raise refusal((*path, "max", each.name), "amount", allowed)


def _pulse(keys: Table, path: Path, names: Names) -> Pulse:
    require(keys, path, "every_ticks", f"it must be a whole number, 1 to {names.limit}")
    life, actions = names.resources[0], [action for action in _ACTIONS if action in keys]
    if len(keys) == 1:  # with an amount of 1, it reports its stacks
        return Pulse(keys["every_ticks"], "report", 1, "default", life)
    if len(actions) != 1:
        given = " and ".join(actions) or "no amount"
        raise RulesError(f"{dotted(path)} has {given}; it needs one of hit, refill and drain")
    action = actions[0]
    own, other = ("damage_type", "resource") if action == "hit" else ("resource", "damage_type")
    if other in keys:
        raise refusal((*path, other), keys[other], f"a pulse with {action} takes {own} instead")
    damage_type, resource = keys.get("damage_type", "default"), keys.get("resource", life)
    require_known(damage_type, names.damage, (*path, "damage_type"))
    require_known(resource, names.resources, (*path, "resource"))
    return Pulse(keys["every_ticks"], action, keys[action], damage_type, resource)
