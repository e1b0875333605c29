"""This module resolves the damage types for each kind, and checks the names that they mention.

A type starts from `default`, then takes each type along its `like` chain, and then its own keys. At
each step the top level's table comes first, and the kind's after it. So if `lava` is like `fire`,
these tables are merged for a tank, and later ones win:

    damage.default, kinds.tank.damage.default,
    damage.fire,    kinds.tank.damage.fire,
    damage.lava,    kinds.tank.damage.lava

There can be thousands of kinds and hundreds of types, so a record is shared wherever nothing has
changed it. Each record that does have to be made is a *variant*, and their number is limited.
"""

from typing import NamedTuple

from tiptap_actors._names import describe_choices
from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import MAX_DAMAGE_VARIANTS, Damage, Relation, Resist
from tiptap_actors.rules.names import Names
from tiptap_actors.rules.overriding import merge, without_unset
from tiptap_actors.rules.values import (
    KeyPath,
    Table,
    bad_value,
    format_path,
    require_key,
    require_known,
)


def check_mentioned_names(damage_types: Table, path: KeyPath, names: Names) -> None:
    """Raise RulesError if a `damage` section mentions a resource or a stat that it cannot use."""
    for name, keys in damage_types.items():
        for key in ("resist", "flat"):
            if isinstance(keys.get(key), dict):
                _check_resource_or_stat(without_unset(keys[key]), (*path, name, key), names)
        for position, layer in enumerate(keys.get("absorb", ())):
            layer_path = (*path, name, "absorb", position, "resource")
            _check_layer_resource(layer.resource, layer_path, names)


def _check_resource_or_stat(keys: Table, path: KeyPath, names: Names) -> None:
    """Raise RulesError if a `resist` or a `flat` names an unknown resource or stat."""
    if "resource" in keys:
        require_known(keys["resource"], names.resources, (*path, "resource"))
    if "stat" in keys:
        require_known(keys["stat"], names.stats, (*path, "stat"))


def _check_layer_resource(resource: str, path: KeyPath, names: Names) -> None:
    """Raise RulesError unless a layer's resource exists and is not the life resource."""
    if resource == names.life:
        raise bad_value(path, resource, "the life resource cannot be a layer")
    if resource not in names.resources:
        others = names.resources[1:]  # all but the life resource, which is first
        advice = describe_choices(resource, others) if others else "add it under [resources]"
        raise bad_value(path, resource, advice)


class _Variant(NamedTuple):
    """A resolved damage type, with the merged keys from which the types that are like it start."""

    keys: Table
    record: Damage


class DamageResolver:
    """Resolves the damage types of each kind of one file, and counts the variants that it makes."""

    def __init__(self, top_level_damage: Table, names: Names) -> None:
        self._names = names
        self._variant_count = 0

        self._top_level_keys: dict[str, Table] = {}
        for name in names.damage_types:
            keys = dict(top_level_damage.get(name, {}))
            keys.pop("like", None)  # `names.damage_parents` has that
            self._top_level_keys[name] = keys

        self._top_level_variants: dict[str, _Variant] = {}  # empty while they are being resolved
        self._top_level_variants = self._resolve_variants({}, ("damage",))

    def resolve(self, overrides: Table, path: KeyPath) -> tuple[Damage, ...]:
        """Return a kind's damage types in the order of their numbers. Raises RulesError.

        `overrides` is the kind's `damage` section, merged over those of the kinds that it extends.
        """
        if overrides:
            variants = self._resolve_variants(overrides, path)
        else:
            variants = self._top_level_variants
        return tuple([variants[name].record for name in self._names.damage_types])

    def _resolve_variants(self, overrides: Table, path: KeyPath) -> dict[str, _Variant]:
        """Return the variant of each damage type by its name, for a kind with these overrides."""
        top_level = self._top_level_variants
        variants: dict[str, _Variant] = {}
        no_parent = ""  # which cannot be a name
        for name, parent_name in (("default", no_parent), *self._names.damage_parents.items()):
            parent = variants.get(parent_name)
            is_overridden = name in overrides
            if top_level and not is_overridden and parent is top_level.get(parent_name):
                # The kind changes neither this type nor any that it starts from.
                variants[name] = top_level[name]
            elif parent and not is_overridden and not self._top_level_keys[name]:
                # The type adds nothing to its parent.
                variants[name] = parent
            else:
                keys = parent.keys if parent else {}
                keys = merge(keys, self._top_level_keys[name])
                keys = merge(keys, overrides.get(name, {}))
                variants[name] = self._new_variant(keys, (*path, name))
        return variants

    def _new_variant(self, keys: Table, path: KeyPath) -> _Variant:
        """Return the variant with these merged keys. Raises RulesError if there are too many."""
        self._variant_count += 1
        if self._variant_count > MAX_DAMAGE_VARIANTS:
            raise RulesError(
                f"{format_path(path)} is past the limit of {MAX_DAMAGE_VARIANTS} variants of "
                "damage types. A kind that changes a type makes a variant of every type that "
                "starts from it, so use taken or stats for differences between kinds"
            )
        return _Variant(keys, _make_damage(keys, path, self._names.limit))


def _make_damage(keys: Table, path: KeyPath, limit: int) -> Damage:
    """Return the record for a type's merged keys. Raises RulesError if a table lacks a key.

    A key whose value is not a table goes as it is into the field of the same name.
    """
    fields = dict(keys)
    for relation in ("enemy", "ally", "self"):
        if keys.get(relation) is not None:
            fields[relation] = Relation(**keys[relation])
    if isinstance(keys.get("flat"), dict):
        fields |= _flat_fields(without_unset(keys["flat"]), (*path, "flat"), limit)
    if keys.get("resist") is not None:
        fields["resist"] = _make_resist(without_unset(keys["resist"]), (*path, "resist"), limit)
    return Damage(**fields)


def _flat_fields(keys: Table, path: KeyPath, limit: int) -> Table:
    """Return the three fields of `Damage` that hold a `flat` table."""
    if "stat" not in keys:
        advice = f"it must be a whole number, 0 to {limit}, unless stat is given"
        require_key(keys, path, "amount", advice)
    return {
        "flat": keys.get("amount", 0),
        "flat_leak": keys.get("leak", 0),
        "flat_stat": keys.get("stat"),
    }


def _make_resist(keys: Table, path: KeyPath, limit: int) -> Resist:
    """Return the record for a `resist` table."""
    if "stat" not in keys:
        advice = "it names the resource whose level resists, unless stat is given"
        require_key(keys, path, "resource", advice)
    require_key(keys, path, "half_at", f"it is the level that halves damage, 1 to {limit}")
    return Resist(resource=keys.get("resource"), half_at=keys["half_at"], stat=keys.get("stat"))
