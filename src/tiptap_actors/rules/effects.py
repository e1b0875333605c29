"""This module fills in each effect's defaults, and checks the names that it mentions."""

from typing import Any, Literal

from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import FOREVER, Effect, Pulse, Ratio
from tiptap_actors.rules.values import Path, Table, dotted, refusal, require, require_known

_ACTIONS: tuple[Literal["hit", "refill", "drain"], ...] = ("hit", "refill", "drain")
_ONE = Ratio(1, 1)


def resolve(
    tables: Table, resources: tuple[str, ...], damage_types: tuple[str, ...]
) -> tuple[Effect, ...]:
    """The effects, in the order of their names."""

    def effect(name: str, keys: Table, path: Path) -> Effect:
        require(keys, path, "ticks", f'it must be 1 to {FOREVER - 1}, or "forever"')
        pulse = keys.get("pulse")
        if pulse is not None:
            pulse = _pulse(pulse, (*path, "pulse"), resources, damage_types)
        additions = keys.get("max", {})
        for resource in additions:
            require_known(resource, resources, (*path, "max"), "has the name")
        for position, cured in enumerate(keys.get("cures", ())):
            require_known(cured, sorted(tables), (*path, "cures", position))
            if cured == name:
                allowed = 'an effect cannot cure itself; again = "ignore" refuses it while it runs'
                raise refusal((*path, "cures", position), cured, allowed)
        return Effect(
            ticks=keys["ticks"] or FOREVER,
            again=keys.get("again", "refresh"),
            max_stacks=keys.get("max_stacks", 1),
            keep=keys.get("keep", False),
            hostile=keys.get("hostile", pulse is not None and pulse.action == "hit"),
            pulse=pulse,
            dealt=_factors(keys.get("dealt", _ONE), (*path, "dealt"), damage_types),
            taken=_factors(keys.get("taken", _ONE), (*path, "taken"), damage_types),
            max=tuple(additions.get(resource, 0) for resource in resources),
            fill=keys.get("fill", False),
            cures=tuple(sorted(set(keys.get("cures", ())))),
        )

    # Every kind is immune to an effect that is false, so its length is never used.
    return tuple(
        effect(name, {"ticks": 1} if keys is None else keys, ("effects", name))
        for name, keys in sorted(tables.items())
    )


def _pulse(
    keys: Table, path: Path, resources: tuple[str, ...], damage_types: tuple[str, ...]
) -> Pulse:
    require(keys, path, "every_ticks", "it must be a whole number, 1 to 65535")
    actions = [action for action in _ACTIONS if action in keys]
    if len(actions) != 1:
        given = " and ".join(actions) or "no amount"
        raise RulesError(f"{dotted(path)} has {given}; it needs one of hit, refill and drain")
    action = actions[0]
    own, other = ("damage_type", "resource") if action == "hit" else ("resource", "damage_type")
    if other in keys:
        raise refusal((*path, other), keys[other], f"a pulse with {action} takes {own} instead")
    damage_type, resource = keys.get("damage_type", "default"), keys.get("resource", resources[0])
    require_known(damage_type, damage_types, (*path, "damage_type"))
    require_known(resource, resources, (*path, "resource"))
    return Pulse(keys["every_ticks"], action, keys[action], damage_type, resource)


def _factors(given: Any, path: Path, damage_types: tuple[str, ...]) -> tuple[Ratio | None, ...]:
    by_type = given if isinstance(given, dict) else {"default": given}
    for name in by_type:
        require_known(name, damage_types, path, "has the name")
    return tuple(by_type.get(name, by_type.get("default", _ONE)) for name in damage_types)
