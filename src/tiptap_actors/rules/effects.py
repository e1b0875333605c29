"""This module resolves the effects: it fills in defaults, and checks the keys against each other.

Effects are the same for every kind, so nothing is merged here.
"""

from typing import Literal

from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import UNCHANGED, Effect, Modifier, Pulse
from tiptap_actors.rules.names import Names
from tiptap_actors.rules.values import (
    KeyPath,
    Table,
    bad_value,
    format_path,
    require_key,
    require_known,
)

_PULSE_ACTIONS: tuple[Literal["hit", "refill", "drain"], ...] = ("hit", "refill", "drain")
# These keys go as they are into the field of the same name, and `Effect` has their defaults.
_COPIED_KEYS = (
    "max_per_stack",
    "instances",
    "per",
    "healed",
    "group",
    "ends_with",
    "clock",
    "expires",
)
_ADVICE_ON_LISTING_ITSELF = {
    "cures": 'an effect cannot cure itself; again = "ignore" refuses it while it runs',
    "replaces": 'an effect cannot replace itself; again = "restart" begins it anew',
}


def resolve_effects(section: Table, names: Names) -> tuple[Effect, ...]:
    """Return the effects of a checked `[effects]` section, in the order of their numbers."""
    effects = []
    for name in names.effects:
        keys = section[name]
        if keys is None:
            # The file sets the effect to false. Every kind is immune, so its length is never used.
            keys = {"ticks": 1}
        effects.append(_make_effect(name, keys, names))
    return tuple(effects)


def _make_effect(name: str, keys: Table, names: Names) -> Effect:
    """Return the record for one effect, from its checked table and the defaults.

    Raises RulesError for a missing key, an unknown name, or keys that do not go together.
    """
    path = ("effects", name)
    require_key(keys, path, "ticks", f'it must be 1 to {names.limit - 1}, or "forever"')
    lasts_forever = keys["ticks"] is None  # `schema` gives None for "forever"

    pulse = None
    if keys.get("pulse") is not None:
        pulse = _make_pulse(keys["pulse"], (*path, "pulse"), names)
    has_pulse_that_hits = pulse is not None and pulse.action == "hit"

    # `Effect` holds the key `max` in two fields: one for whole numbers, and one for the rest.
    max_modifiers = _make_modifiers(keys.get("max", {}), names.resources, (*path, "max"))
    added_to_max = {modifier.name: modifier.add for modifier in max_modifiers}
    scaled_max = tuple(modifier for modifier in max_modifiers if not modifier.add)

    _check_instances(keys, max_modifiers, path)
    if "ends_with" in keys:
        require_known(keys["ends_with"], names.resources, (*path, "ends_with"))
    if "clock" in keys:
        _check_clock(keys["clock"], names, (*path, "clock"))

    return Effect(
        ticks=names.limit if lasts_forever else keys["ticks"],
        again=keys.get("again", "refresh"),
        max_stacks=keys.get("max_stacks", 1),
        keep=keys.get("keep", False),
        hostile=keys.get("hostile", has_pulse_that_hits),
        pulse=pulse,
        dealt=names.factors_by_type(keys.get("dealt", UNCHANGED), (*path, "dealt")),
        taken=names.factors_by_type(keys.get("taken", UNCHANGED), (*path, "taken")),
        max=tuple(added_to_max.get(resource, 0) for resource in names.resources),
        fill=keys.get("fill", False),
        cures=_listed_effects(name, keys, "cures", names),
        scaled_max=scaled_max,
        stats=_make_modifiers(keys.get("stats", {}), names.stats, (*path, "stats")),
        replaces=_listed_effects(name, keys, "replaces", names),
        **{key: keys[key] for key in _COPIED_KEYS if key in keys},
    )


def _check_clock(clock: str, names: Names, path: KeyPath) -> None:
    """Raise RulesError unless the file's `clocks` has this clock."""
    if not names.clocks:
        raise bad_value(path, clock, f"declare it above the first table, as clocks = [{clock!r}]")
    require_known(clock, names.clocks, path)


def _listed_effects(name: str, keys: Table, key: str, names: Names) -> tuple[str, ...]:
    """Return the effects that the effect `name` lists under "cures" or "replaces", sorted.

    Raises RulesError if one is unknown, or is the effect itself.
    """
    listed = keys.get(key, ())
    for position, other in enumerate(listed):
        path = ("effects", name, key, position)
        require_known(other, names.effects, path)
        if other == name:
            raise bad_value(path, other, _ADVICE_ON_LISTING_ITSELF[key])
    return tuple(sorted(set(listed)))


def _make_modifiers(
    given: Table, known_names: tuple[str, ...], path: KeyPath
) -> tuple[Modifier, ...]:
    """Return the records for an effect's `max` or `stats` by name, less those that change nothing.

    Raises RulesError for a resource or a stat that is not known.
    """
    for name in given:
        require_known(name, known_names, path, verb="has the name")

    modifiers = []
    for name in sorted(given):
        fields = given[name]
        if any(fields.values()):
            modifiers.append(Modifier(name, **fields))
    return tuple(modifiers)


def _check_instances(keys: Table, max_modifiers: tuple[Modifier, ...], path: KeyPath) -> None:
    """Raise RulesError if one of an effect's keys makes no sense with its number of instances.

    An *instance* is one running copy of an effect on an actor, with its own timer and amount. The
    key `instances` says how many an actor can have at once, and `per` says what begins a new one.

    An effect changes a maximum only once, however many instances run. So with several instances,
    there would be no single amount for the maximum to follow. A stat has no such restriction,
    because it adds up the amounts of all the instances.
    """
    if keys.get("instances", 1) == 1:
        if "per" in keys:
            raise bad_value((*path, "per"), keys["per"], "it needs instances = 2 or more")
        return

    if keys.get("per") == "application" and "again" in keys:
        advice = 'with per = "application", nothing is applied again: each begins its own instance'
        raise bad_value((*path, "again"), keys["again"], advice)
    for modifier in max_modifiers:
        if modifier.per_amount:
            advice = "a maximum can follow the amount only with instances = 1"
            raise bad_value((*path, "max", modifier.name), "amount", advice)


def _make_pulse(keys: Table, path: KeyPath, names: Names) -> Pulse:
    """Return the record for a `pulse` table. Raises RulesError if its keys do not go together."""
    require_key(keys, path, "every_ticks", f"it must be a whole number, 1 to {names.limit}")
    every_ticks = keys["every_ticks"]
    if keys.keys() == {"every_ticks"}:
        # Such a pulse only shows in the tick's results. With an amount of 1, it reports its stacks.
        return Pulse(every_ticks, "report", amount=1, damage_type="default", resource=names.life)

    actions = [action for action in _PULSE_ACTIONS if action in keys]
    if len(actions) != 1:
        given = " and ".join(actions) or "no amount"
        raise RulesError(f"{format_path(path)} has {given}; it needs one of hit, refill and drain")
    action = actions[0]

    right_key = "damage_type" if action == "hit" else "resource"
    wrong_key = "resource" if action == "hit" else "damage_type"
    if wrong_key in keys:
        advice = f"a pulse with {action} takes {right_key} instead"
        raise bad_value((*path, wrong_key), keys[wrong_key], advice)

    damage_type = keys.get("damage_type", "default")
    resource = keys.get("resource", names.life)
    require_known(damage_type, names.damage_types, (*path, "damage_type"))
    require_known(resource, names.resources, (*path, "resource"))
    return Pulse(every_ticks, action, keys[action], damage_type, resource)
