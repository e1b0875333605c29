"""This module merges kinds and damage types with the defaults, and checks names across tables."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from tiptap_actors._names import choices, nearest
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.rules import effects
from tiptap_actors.rules.model import (
    MAX_ATTACKERS,
    MAX_ROSTER_RESOURCES,
    Attackers,
    Damage,
    Decay,
    Effect,
    Kind,
    Model,
    Regen,
    Relation,
    Resist,
    Resource,
    Respawning,
)
from tiptap_actors.rules.values import Path, Table, dotted, refusal, require, require_known


class _Names(NamedTuple):
    """The names under each section, in the order of their numbers."""

    resources: tuple[str, ...]
    damage: tuple[str, ...]
    effects: tuple[str, ...]


def resolve(file: Table) -> Model:
    resources, life = file.get("resources", {}), file.get("life", "health")
    if not resources:
        needed = f"rules need 1 to {MAX_ROSTER_RESOURCES}, as in [resources.health]"
        raise RulesError(f"resources is missing; {needed}")
    if life not in resources:
        allowed = f"it names the resource that kills, so {choices(life, resources)}"
        if "life" in file:
            raise refusal(("life",), life, allowed)
        raise RulesError(f'life is missing from the top, and there is no "health"; {allowed}')
    kinds = file.get("kinds", {})
    if "default" in kinds:
        raise RulesError('kinds.default is not allowed; kind "default" is the top-level rules')
    damage, effect_tables = file.get("damage", {}), file.get("effects", {})
    names = _Names(
        _numbered(life, resources), _numbered("default", damage), tuple(sorted(effect_tables))
    )
    kind_names = _numbered("default", kinds)
    _check_default_spelling(damage)
    _check_damage(file, (), names.resources)
    for name, kind in kinds.items():
        _check_overrides(file, kind, ("kinds", name), names)
        _check_damage(kind, ("kinds", name), names.resources)
    resolved_effects = effects.resolve(effect_tables, names.resources, names.damage)
    merger = _Merger(file, names, resolved_effects)
    resolved = [merger.kind({}, ())]
    resolved += [merger.kind(kinds[name], ("kinds", name)) for name in kind_names[1:]]
    return Model(
        resource_names=names.resources,
        kind_names=kind_names,
        damage_type_names=names.damage,
        kinds=tuple(resolved),
        effect_names=names.effects,
        effects=resolved_effects,
        attackers=_attackers(file["attackers"]) if "attackers" in file else None,
        allied=tuple(sorted(set(file["teams"].get("allied", ())))) if "teams" in file else None,
        ticks_per_second=file.get("ticks_per_second"),
        game=file.get("game", "{}"),
    )


def _attackers(keys: Table) -> Attackers:
    require(keys, ("attackers",), "count", f"it is how many to remember, 1 to {MAX_ATTACKERS}")
    require(keys, ("attackers",), "ticks", "it is how long to remember each, 1 to 65535")
    return Attackers(**keys)


def _numbered(first: str, names: Collection[str]) -> tuple[str, ...]:
    return (first, *sorted(set(names) - {first}))


def _check_default_spelling(damage_types: Collection[str]) -> None:
    """A misspelt "default" is a valid new type, and would leave every plain hit without armour."""
    if "default" not in damage_types:
        for name in damage_types:
            if nearest(name, ["default"], likeness=0.85):
                raise RulesError(
                    f"{dotted(('damage', name))} would be a new damage type. Did you mean "
                    "'default'? If not, add an empty [damage.default]"
                )


def _check_damage(section: Table, path: Path, resources: tuple[str, ...]) -> None:
    for name, damage in section.get("damage", {}).items():
        if "resource" in (resist := damage.get("resist") or {}):
            place: Path = (*path, "damage", name, "resist", "resource")
            require_known(resist["resource"], resources, place)
        for position, layer in enumerate(damage.get("absorb", ())):
            place = (*path, "damage", name, "absorb", position, "resource")
            if layer.resource == resources[0]:
                raise refusal(place, layer.resource, "the life resource cannot be a layer")
            if layer.resource not in resources:
                known = resources[1:]
                allowed = choices(layer.resource, known) if known else "add it under [resources]"
                raise refusal(place, layer.resource, allowed)


def _check_overrides(file: Table, kind: Table, path: Path, names: _Names) -> None:
    for section, known in names._asdict().items():
        for name in kind.get(section, {}):
            if name not in known:
                place = dotted((*path, section, name))
                allowed = choices(name, known) if known else f"add it under [{section}]"
                raise RulesError(f"{place}: a kind cannot add {short_repr(name)}; {allowed}")
    for name, resource in kind.get("resources", {}).items():
        for key in ("keep", "per_actor_max"):
            if key in resource and resource[key] != file["resources"][name].get(key, False):
                allowed = f"a kind cannot change it; set it in {dotted(('resources', name))}"
                raise refusal((*path, "resources", name, key), resource[key], allowed)


def _merged(*tables: Table) -> Table:
    """Later tables win. Tables merge by key, and anything else replaces."""
    result: Table = {}
    for table in tables:
        for key, value in table.items():
            below = result.get(key)
            result[key] = below | value if type(below) is type(value) is dict else value
    return result


class _Merger:
    def __init__(self, file: Table, names: _Names, effects: Iterable[Effect]) -> None:
        self.file, self.names = file, names
        self.changed_by_effects = {
            names.resources[at] for each in effects for at, added in enumerate(each.max) if added
        }
        self.plain_damage = {name: self.damage(name, {}, ()) for name in names.damage}

    def kind(self, overrides: Table, path: Path) -> Kind:
        resources = tuple(self.resource(name, overrides, path) for name in self.names.resources)
        respawn = Respawning(**_merged(self.file.get("respawn", {}), overrides.get("respawn", {})))
        if respawn.ticks == 0:
            respawn = respawn._replace(ticks=1)
        own = overrides.get("damage", {})
        damage = tuple(
            self.damage(name, own, path) if name in own or "default" in own else plain
            for name, plain in self.plain_damage.items()
        )
        effects = self.file.get("effects", {}) | overrides.get("effects", {})
        immune = tuple(name for name in self.names.effects if effects[name] is None)
        return Kind(resources, respawn, damage, immune)

    def resource(self, name: str, overrides: Table, path: Path) -> Resource:
        own = overrides.get("resources", {}).get(name, {})
        keys = _merged(self.file["resources"][name], own)
        path = (*path, "resources", name)
        require(keys, path, "max")
        for key, record in (("regen", Regen), ("decay", Decay)):
            if keys.get(key) is not None:
                keys[key] = record(**_one_pace(keys[key], own.get(key, {}), (*path, key)))
        varies = keys.get("per_actor_max") or name in self.changed_by_effects
        keys.setdefault("spawn", None if varies else keys["max"])
        if name == self.names.resources[0]:
            for key in ("max", "spawn"):
                if keys[key] == 0:
                    raise refusal((*path, key), 0, "for the life resource it must be 1 to 65535")
            if keys.get("keep"):
                raise refusal((*path, "keep"), True, "the life resource cannot be kept")
        return Resource(**keys)

    def damage(self, name: str, own: Table, path: Path) -> Damage:
        shared = self.file.get("damage", {})
        keys = _merged(
            *[source.get(key, {}) for key in ("default", name) for source in (shared, own)]
        )
        for relation in ("enemy", "ally", "self"):
            if keys.get(relation) is not None:
                keys[relation] = Relation(**keys[relation])
        if isinstance(flat := keys.get("flat"), dict):
            require(flat, (*path, "damage", name, "flat"), "amount")
            keys |= {"flat": flat["amount"], "flat_leak": flat.get("leak", 0)}
        if (resist := keys.get("resist")) is not None:
            place = (*path, "damage", name, "resist")
            require(resist, place, "resource", "it names the resource whose level resists")
            require(resist, place, "half_at", "it is the level that halves damage, 1 to 65535")
            keys["resist"] = Resist(**resist)
        return Damage(**keys)


def _one_pace(drift: Table, own: Table, path: Path) -> Table:
    """A kind's `rate` replaces an inherited `amount` and `every_ticks`, and the reverse."""
    if "rate" in drift and not own.keys() & {"amount", "every_ticks"}:
        return drift | {"amount": 0, "every_ticks": 1}
    require(drift, path, "amount", "it must be a whole number, 0 to 65535, unless rate is given")
    return drift | {"rate": None}
