"""This module merges each kind with those that it extends and with the top level, into the model.

Whatever a kind leaves alone is shared with its parent, so loading takes time in step with the file.
"""

from typing import NamedTuple

from tiptap_actors._names import choices
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.rules import damage, effects, game
from tiptap_actors.rules.model import (
    MAX_ATTACKERS,
    UNCHANGED,
    Attackers,
    Decay,
    Kind,
    Model,
    Regen,
    Resource,
    Respawning,
    Stat,
)
from tiptap_actors.rules.names import Names, names_in
from tiptap_actors.rules.overriding import merged, parents_first, set_keys
from tiptap_actors.rules.values import Path, Table, dotted, refusal, require


def resolve(file: Table) -> Model:
    names, kinds = names_in(file), file.get("kinds", {})
    damage.check_names(file.get("damage", {}), ("damage",), names)
    for name, kind in kinds.items():
        _check_overrides(file, kind, ("kinds", name), names)
        damage.check_names(kind.get("damage", {}), ("kinds", name, "damage"), names)
    resolved_effects = effects.resolve(file.get("effects", {}), names)
    buffed = {m.name for each in resolved_effects for m in each.maximums(names.resources)}
    merger = _Merger(file, names, buffed)
    done = {"default": merger.top_level()}
    parents = {"default": None} | {name: kinds[name].get("extends", "default") for name in kinds}
    for name in parents_first(parents, "kinds", "extends"):
        if parent := parents[name]:
            done[name] = merger.extended(done[parent], kinds[name], ("kinds", name))
    return Model(
        resource_names=names.resources,
        kind_names=names.kinds,
        damage_type_names=names.damage,
        kinds=tuple(done[name].kind for name in names.kinds),
        effect_names=tuple(names.effects),
        effects=resolved_effects,
        attackers=_attackers(file["attackers"], names.limit) if "attackers" in file else None,
        allied=tuple(sorted(set(file["teams"].get("allied", ())))) if "teams" in file else None,
        ticks_per_second=file.get("ticks_per_second"),
        game=game.as_json(file.get("game", {})),
        bits=file.get("bits", 16),
        stat_names=names.stats,
        clock_names=names.clocks,
    )


def _attackers(keys: Table, limit: int) -> Attackers:
    require(keys, ("attackers",), "count", f"it is how many to remember, 1 to {MAX_ATTACKERS}")
    require(keys, ("attackers",), "ticks", f"it is how long to remember each, 1 to {limit}")
    return Attackers(**keys)


def _check_overrides(file: Table, kind: Table, path: Path, names: Names) -> None:
    for section in ("resources", "damage", "effects", "stats"):
        known = getattr(names, section)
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


class _Merged(NamedTuple):
    """A kind, and the tables that it came from. Their `damage` lacks the top level's."""

    kind: Kind
    tables: Table


class _Merger:
    def __init__(self, file: Table, names: Names, buffed: set[str]) -> None:
        self.file, self.names = file, names
        self.buffed = buffed  # the resources whose maximum some effect changes
        self.damage = damage.DamageTypes(file.get("damage", {}), names)
        self.turned_off = {name for name, keys in file.get("effects", {}).items() if keys is None}

    def top_level(self) -> _Merged:
        inherited = "resources", "respawn", "stats", "taken", "group", "game"
        tables = {key: self.file[key] for key in inherited if key in self.file}
        blank = Kind((), Respawning(), self.damage.of_kind({}, ()), tuple(sorted(self.turned_off)))
        return self.extended(_Merged(blank, {}), tables, ())

    def extended(self, parent: _Merged, own: Table, path: Path) -> _Merged:
        tables, names, was = merged(parent.tables, own), self.names, parent.kind
        changes: Table = {}
        if "resources" in own:
            changes["resources"] = tuple(
                self._resource(name, tables["resources"][name], (*path, "resources", name))
                if name in own["resources"]
                else was.resources[number]
                for number, name in enumerate(names.resources)
            )
        if "stats" in own:
            changes["stats"] = tuple(
                _stat(tables["stats"][name], (*path, "stats", name))
                if name in own["stats"]
                else was.stats[number]
                for number, name in enumerate(names.stats)
            )
        if "respawn" in own:
            respawn = Respawning(**tables["respawn"])
            changes["respawn"] = respawn._replace(ticks=1) if respawn.ticks == 0 else respawn
        if "damage" in own:
            changes["damage"] = self.damage.of_kind(tables["damage"], (*path, "damage"))
        if "effects" in own:
            immune = {name for name, can_have in tables["effects"].items() if not can_have}
            changes["immune"] = tuple(sorted(immune | self.turned_off))
        if "taken" in own:
            taken = names.factors(tables["taken"], (*path, "taken"))
            changes["taken"] = () if set(taken) == {UNCHANGED} else taken
        if "group" in own:
            changes["group"] = own["group"]
        if "game" in own:
            patch = game.patch_between(self.file.get("game", {}), tables["game"])
            changes["game"] = game.as_json(patch)
        return _Merged(was._replace(**changes), tables)

    def _resource(self, name: str, table: Table, path: Path) -> Resource:
        keys, limit = dict(table), self.names.limit
        require(keys, path, "max", f"it must be a whole number, 0 to {limit}")
        for key, record in (("regen", Regen), ("decay", Decay)):
            if keys.get(key) is not None:
                drift = set_keys(keys[key])
                if "rate" not in drift:
                    allowed = f"it must be a whole number, 0 to {limit}, unless rate is given"
                    require(drift, (*path, key), "amount", allowed)
                keys[key] = record(**{"amount": 0, **drift})
        varies = keys.get("per_actor_max") or name in self.buffed
        keys.setdefault("spawn", None if varies else keys["max"])
        if name == self.names.resources[0]:
            for key in ("max", "spawn"):
                if keys[key] == 0:
                    raise refusal((*path, key), 0, f"for the life resource it must be 1 to {limit}")
            if keys.get("keep"):
                raise refusal((*path, "keep"), True, "the life resource cannot be kept")
        return Resource(**keys)


def _stat(keys: Table, path: Path) -> Stat:
    require(keys, path, "base", "it is the stat's value with no effects")
    stat = Stat(**keys)
    if stat.min > stat.max:
        raise refusal((*path, "min"), stat.min, f"it cannot be above max, which is {stat.max}")
    return stat
