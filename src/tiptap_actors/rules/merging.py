"""This module resolves a checked file into the model. Most of its code is for the kinds.

Each kind has a parent: the kind that it `extends`, or else the top level, which is the kind
"default". Parents are resolved first. A kind's own tables are merged over its parent's, and only
the records that those tables touch are made again. All the others are shared with the parent, so
the time that loading takes grows only with the size of the file.

Defaults are filled in after merging. That is why a kind that raises `max` spawns at the new `max`.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from tiptap_actors._names import describe_choices
from tiptap_actors.errors import RulesError, short_repr
from tiptap_actors.rules import damage, effects, game
from tiptap_actors.rules.model import (
    DEFAULT_BITS,
    MAX_ATTACKERS,
    UNCHANGED,
    Attackers,
    Decay,
    Effect,
    Factors,
    Kind,
    Model,
    Regen,
    Resource,
    Respawning,
    Stat,
)
from tiptap_actors.rules.names import Names, collect_names
from tiptap_actors.rules.overriding import merge, parents_first, without_unset
from tiptap_actors.rules.values import KeyPath, Table, bad_value, format_path, require_key

_Record = TypeVar("_Record")

# A kind inherits these from the top level. `damage` is inherited too, but by `DamageResolver`.
_INHERITED_SECTIONS = ("resources", "respawn", "stats", "taken", "group", "game")
# These keys of a resource must be the same for every kind. Each is a flag that is false by default.
_TOP_LEVEL_RESOURCE_KEYS = ("keep", "per_actor_max")


def resolve(file: Table) -> Model:
    """Return the model for a file that `schema` has checked. Raises RulesError."""
    names = collect_names(file)
    damage.check_mentioned_names(file.get("damage", {}), ("damage",), names)
    for name, kind in file.get("kinds", {}).items():
        path = ("kinds", name)
        _check_adds_no_names(kind, path, names)
        _check_keeps_top_level_keys(kind, path, file)
        damage.check_mentioned_names(kind.get("damage", {}), (*path, "damage"), names)

    # The effects come first, since a kind's default `spawn` depends on whether any changes `max`.
    resolved_effects = effects.resolve_effects(file.get("effects", {}), names)
    kinds = _KindResolver(file, names, resolved_effects).resolve_all()

    attackers = None
    if "attackers" in file:
        attackers = _make_attackers(file["attackers"], names.limit)
    allied = None
    if "teams" in file:
        allied = tuple(sorted(set(file["teams"].get("allied", ()))))

    return Model(
        resource_names=names.resources,
        kind_names=names.kinds,
        damage_type_names=names.damage_types,
        kinds=kinds,
        effect_names=tuple(names.effects),
        effects=resolved_effects,
        attackers=attackers,
        allied=allied,
        ticks_per_second=file.get("ticks_per_second"),
        game=game.as_json(file.get("game", {})),
        bits=file.get("bits", DEFAULT_BITS),
        stat_names=names.stats,
        clock_names=names.clocks,
    )


def _make_attackers(keys: Table, limit: int) -> Attackers:
    """Return the record for `[attackers]`. Raises RulesError if it lacks a key."""
    path = ("attackers",)
    require_key(keys, path, "count", f"it is how many to remember, 1 to {MAX_ATTACKERS}")
    require_key(keys, path, "ticks", f"it is how long to remember each, 1 to {limit}")
    return Attackers(**keys)


def _check_adds_no_names(kind: Table, path: KeyPath, names: Names) -> None:
    """Raise RulesError if a kind has a resource, damage type, effect or stat of its own."""
    names_by_section = {
        "resources": names.resources,
        "damage": names.damage_types,
        "effects": names.effects,
        "stats": names.stats,
    }
    for section, known_names in names_by_section.items():
        for name in kind.get(section, {}):
            if name not in known_names:
                place = format_path((*path, section, name))
                advice = (
                    describe_choices(name, known_names)
                    if known_names
                    else f"add it under [{section}]"
                )
                raise RulesError(f"{place}: a kind cannot add {short_repr(name)}; {advice}")


def _check_keeps_top_level_keys(kind: Table, path: KeyPath, file: Table) -> None:
    """Raise RulesError if a kind changes a key of a resource that only the top level can set."""
    for name, resource in kind.get("resources", {}).items():
        for key in _TOP_LEVEL_RESOURCE_KEYS:
            if key in resource and resource[key] != file["resources"][name].get(key, False):
                advice = f"a kind cannot change it; set it in {format_path(('resources', name))}"
                raise bad_value((*path, "resources", name, key), resource[key], advice)


class _ResolvedKind(NamedTuple):
    """A kind's record, with the merged tables from which the kinds that extend it start.

    The `damage` of those tables has only the overrides of kinds, without the top level's keys.
    """

    record: Kind
    tables: Table


class _KindResolver:
    """Resolves the kinds of one file."""

    def __init__(self, file: Table, names: Names, resolved_effects: tuple[Effect, ...]) -> None:
        self._file = file
        self._names = names
        self._damage_resolver = damage.DamageResolver(file.get("damage", {}), names)
        # Every kind is immune to an effect that the top level sets to false.
        self._disabled_effects = {
            name for name, keys in file.get("effects", {}).items() if keys is None
        }
        self._maximums_changed_by_effects = {
            modifier.name
            for effect in resolved_effects
            for modifier in effect.maximums(names.resources)
        }

    def resolve_all(self) -> tuple[Kind, ...]:
        """Return every kind's record, in the order of their numbers. Raises RulesError."""
        resolved = {"default": self._resolve_top_level()}

        kinds = self._file.get("kinds", {})
        parents: dict[str, str | None] = {"default": None}
        for name, kind in kinds.items():
            parents[name] = kind.get("extends", "default")

        for name in parents_first(parents, "kinds", "extends"):
            parent = parents[name]
            if parent is not None:
                resolved[name] = self._extend(resolved[parent], kinds[name], ("kinds", name))
        return tuple(resolved[name].record for name in self._names.kinds)

    def _resolve_top_level(self) -> _ResolvedKind:
        """Resolve the kind "default", as if it extended a kind with no resources or stats."""
        blank = Kind(
            resources=(),
            respawn=Respawning(),
            damage=self._damage_resolver.resolve({}, ()),
            immune=tuple(sorted(self._disabled_effects)),
        )
        tables = {key: self._file[key] for key in _INHERITED_SECTIONS if key in self._file}
        return self._extend(_ResolvedKind(blank, {}), tables, ())

    def _extend(self, parent: _ResolvedKind, own: Table, path: KeyPath) -> _ResolvedKind:
        """Return a kind that is its parent with the tables `own`, which lie at `path`, on top."""
        names = self._names
        tables = merge(parent.tables, own)

        def remake_overridden(
            section: str,
            section_names: tuple[str, ...],
            inherited: tuple[_Record, ...],
            make_record: Callable[[str, Table, KeyPath], _Record],
        ) -> tuple[_Record, ...]:
            """Return a section's records: a new one for each name in `own`, else the parent's."""
            records = []
            for number, name in enumerate(section_names):
                if name in own[section]:
                    records.append(make_record(name, tables[section][name], (*path, section, name)))
                else:
                    records.append(inherited[number])
            return tuple(records)

        changes: Table = {}  # by the fields of `Kind`
        if "resources" in own:
            changes["resources"] = remake_overridden(
                "resources", names.resources, parent.record.resources, self._make_resource
            )
        if "stats" in own:
            changes["stats"] = remake_overridden(
                "stats", names.stats, parent.record.stats, _make_stat
            )
        if "respawn" in own:
            changes["respawn"] = _make_respawning(tables["respawn"])
        if "damage" in own:
            changes["damage"] = self._damage_resolver.resolve(tables["damage"], (*path, "damage"))
        if "effects" in own:
            immunities = {name for name, can_have in tables["effects"].items() if not can_have}
            changes["immune"] = tuple(sorted(immunities | self._disabled_effects))
        if "taken" in own:
            changes["taken"] = self._make_taken(tables["taken"], (*path, "taken"))
        if "group" in own:
            changes["group"] = own["group"]
        if "game" in own:
            patch = game.patch_between(self._file.get("game", {}), tables["game"])
            changes["game"] = game.as_json(patch)
        return _ResolvedKind(parent.record._replace(**changes), tables)

    def _make_taken(self, given: object, path: KeyPath) -> Factors:
        """Return a kind's factor for each damage type, or nothing if all of them are 1."""
        factors = self._names.factors_by_type(given, path)
        return () if set(factors) == {UNCHANGED} else factors

    def _make_resource(self, name: str, keys: Table, path: KeyPath) -> Resource:
        """Return the record for a resource's merged keys. Raises RulesError."""
        limit = self._names.limit
        require_key(keys, path, "max", f"it must be a whole number, 0 to {limit}")

        fields = dict(keys)
        if keys.get("regen") is not None:
            fields["regen"] = Regen(
                **_regen_or_decay_fields(keys["regen"], (*path, "regen"), limit)
            )
        if keys.get("decay") is not None:
            fields["decay"] = Decay(
                **_regen_or_decay_fields(keys["decay"], (*path, "decay"), limit)
            )
        if "spawn" not in keys:
            # The resource spawns full. None stands for the actor's own maximum, whatever it is.
            maximum_varies = keys.get("per_actor_max") or name in self._maximums_changed_by_effects
            fields["spawn"] = None if maximum_varies else keys["max"]

        resource = Resource(**fields)
        if name == self._names.life:
            _check_life_resource(resource, path, limit)
        return resource


def _regen_or_decay_fields(keys: Table, path: KeyPath, limit: int) -> Table:
    """Return the fields of a `Regen` or a `Decay`, which must have an amount or a rate."""
    fields = without_unset(keys)
    if "rate" in fields:
        fields["amount"] = 0
    advice = f"it must be a whole number, 0 to {limit}, unless rate is given"
    require_key(fields, path, "amount", advice)
    return fields


def _check_life_resource(resource: Resource, path: KeyPath, limit: int) -> None:
    """Raise RulesError if the life resource could be 0 at a spawn, or be kept at a respawn.

    An actor is alive only while its life resource is above 0. With a `max` or a `spawn` of 0, it
    would spawn dead. With `keep`, a respawn would leave its life at the 0 with which it died.
    """
    advice = f"for the life resource it must be 1 to {limit}"
    if resource.max == 0:
        raise bad_value((*path, "max"), 0, advice)
    if resource.spawn == 0:
        raise bad_value((*path, "spawn"), 0, advice)
    if resource.keep:
        raise bad_value((*path, "keep"), True, "the life resource cannot be kept")


def _make_respawning(keys: Table) -> Respawning:
    """Return the record for `respawn`. A countdown can end only in a tick, so 0 becomes 1."""
    respawning = Respawning(**keys)
    return respawning._replace(ticks=1) if respawning.ticks == 0 else respawning


def _make_stat(name: str, keys: Table, path: KeyPath) -> Stat:
    """Return the record for a stat's merged keys. Raises RulesError.

    `base` may lie outside `min` and `max`, since the stat's value is kept within them during play.
    `name` is unused. It is there so that this can be called in the same way as `_make_resource`.
    """
    require_key(keys, path, "base", "it is the stat's value with no effects")
    stat = Stat(**keys)
    if stat.min > stat.max:
        raise bad_value((*path, "min"), stat.min, f"it cannot be above max, which is {stat.max}")
    return stat
