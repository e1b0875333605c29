"""This module collects the names that a rule file defines, and gives each its number.

A name's *number* is its position among the names of its section. The rest of resolving checks every
name that a rule mentions against these.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from tiptap_actors._names import describe_choices, nearest_name
from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import (
    DEFAULT_BITS,
    LIMITS,
    MAX_ROSTER_RESOURCES,
    UNCHANGED,
    Factors,
)
from tiptap_actors.rules.overriding import parents_first
from tiptap_actors.rules.values import KeyPath, Table, bad_value, format_path, require_known

# How alike to "default", from 0 to 1, a name must be to count as a misspelling. This is stricter
# than for a mere suggestion, because a match refuses the file.
_LIKENESS_TO_DEFAULT = 0.85


class Names(NamedTuple):
    """The names under each section of a file, in the order of their numbers."""

    resources: tuple[str, ...]
    damage_types: tuple[str, ...]
    effects: dict[str, None]  # a dictionary, since there may be many to look through
    stats: tuple[str, ...]
    clocks: tuple[str, ...]
    kinds: tuple[str, ...]
    damage_parents: dict[str, str]
    """The `like` of each damage type but "default". A type's entry comes after its parent's."""
    limit: int
    """The largest level, amount or tick count."""

    @property
    def life(self) -> str:
        """The resource whose emptying kills."""
        return self.resources[0]

    def factors_by_type(self, given: Any, path: KeyPath) -> Factors:
        """Return the factor for each damage type, from a checked `dealt` or `taken`.

        That is either one factor for all types, or a table by type. A type that the table lacks has
        its parent's factor. Raises RulesError if the table has an unknown type.
        """
        if not isinstance(given, dict):
            return (given,) * len(self.damage_types)
        for name in given:
            require_known(name, self.damage_types, path, verb="has the name")

        factors = {"default": given.get("default", UNCHANGED)}
        for name, parent in self.damage_parents.items():
            factors[name] = given.get(name, factors[parent])
        return tuple(factors[name] for name in self.damage_types)


def collect_names(file: Table) -> Names:
    """Return the names in a checked file. Raises RulesError if they cannot make a game."""
    resources = file.get("resources", {})
    kinds = file.get("kinds", {})
    damage_types = file.get("damage", {})

    life = _life_resource(file)
    if "default" in kinds:
        raise RulesError('kinds.default is not allowed; kind "default" is the top-level rules')
    _check_default_spelling(damage_types)

    return Names(
        resources=_first_then_sorted(life, resources),
        damage_types=_first_then_sorted("default", damage_types),
        effects=dict.fromkeys(sorted(file.get("effects", {}))),
        stats=tuple(sorted(file.get("stats", {}))),
        clocks=tuple(sorted(set(file.get("clocks", ())))),
        kinds=_first_then_sorted("default", kinds),
        damage_parents=_damage_parents(damage_types),
        limit=LIMITS[file.get("bits", DEFAULT_BITS)],
    )


def _life_resource(file: Table) -> str:
    """Return the name of the life resource. Raises RulesError if the file has no such resource."""
    resources = file.get("resources", {})
    if not resources:
        advice = f"rules need 1 to {MAX_ROSTER_RESOURCES}, as in [resources.health]"
        raise RulesError(f"resources is missing; {advice}")

    life: str = file.get("life", "health")
    if life not in resources:
        advice = f"it names the resource that kills, so {describe_choices(life, resources)}"
        if "life" in file:
            raise bad_value(("life",), life, advice)
        raise RulesError(f'life is missing from the top, and there is no "health"; {advice}')
    return life


def _damage_parents(damage_types: Table) -> dict[str, str]:
    """Return `Names.damage_parents`. Raises RulesError for a `like` that is unknown or circular."""
    parents = {name: keys.get("like", "default") for name, keys in damage_types.items()}
    # "default" has no parent. If the file gives it one, `parents_first` reports the circle.
    parents["default"] = damage_types.get("default", {}).get("like")
    in_order = parents_first(parents, "damage", "like")
    return {name: parents[name] for name in in_order if name != "default"}


def _first_then_sorted(first: str, names: Collection[str]) -> tuple[str, ...]:
    return (first, *sorted(set(names) - {first}))


def _check_default_spelling(damage_types: Collection[str]) -> None:
    """Raise RulesError if the file has no damage type "default", but one that is spelt much alike.

    A misspelt "default" is a valid new type, and would leave every plain hit without armour.
    """
    if "default" in damage_types:
        return
    for name in damage_types:
        if nearest_name(name, ["default"], likeness=_LIKENESS_TO_DEFAULT):
            raise RulesError(
                f"{format_path(('damage', name))} would be a new damage type. Did you mean "
                "'default'? If not, add an empty [damage.default]"
            )
