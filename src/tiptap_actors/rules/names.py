"""`Names` has all the names that a rule file defines, against which its references are checked."""

from collections.abc import Collection
from typing import Any, NamedTuple

from tiptap_actors._names import choices, nearest
from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import LIMITS, MAX_ROSTER_RESOURCES, UNCHANGED, Factors
from tiptap_actors.rules.overriding import parents_first
from tiptap_actors.rules.values import Path, Table, dotted, refusal, require_known


class Names(NamedTuple):
    """The names under each section, in the order of their numbers."""

    resources: tuple[str, ...]
    damage: tuple[str, ...]
    effects: dict[str, None]  # a dictionary, since there may be many to look through
    stats: tuple[str, ...]
    clocks: tuple[str, ...]
    kinds: tuple[str, ...]
    likes: dict[str, str]
    """The type that each damage type but "default" starts from. Each comes after its own."""
    limit: int

    def factors(self, given: Any, path: Path) -> Factors:
        """A `dealt` or `taken`, for each damage type."""
        if not isinstance(given, dict):
            return (given,) * len(self.damage)
        for name in given:
            require_known(name, self.damage, path, "has the name")
        by_type = {"default": given.get("default", UNCHANGED)}
        for name, like in self.likes.items():
            by_type[name] = given.get(name, by_type[like])
        return tuple(by_type[name] for name in self.damage)


def names_in(file: Table) -> Names:
    resources, life = file.get("resources", {}), file.get("life", "health")
    if not resources:
        needed = f"rules need 1 to {MAX_ROSTER_RESOURCES}, as in [resources.health]"
        raise RulesError(f"resources is missing; {needed}")
    if life not in resources:
        allowed = f"it names the resource that kills, so {choices(life, resources)}"
        if "life" in file:
            raise refusal(("life",), life, allowed)
        raise RulesError(f'life is missing from the top, and there is no "health"; {allowed}')
    kinds, damage = file.get("kinds", {}), file.get("damage", {})
    if "default" in kinds:
        raise RulesError('kinds.default is not allowed; kind "default" is the top-level rules')
    _check_default_spelling(damage)
    likes = {name: keys.get("like", "default") for name, keys in damage.items()}
    likes["default"] = damage.get("default", {}).get("like")
    return Names(
        resources=_numbered(life, resources),
        damage=_numbered("default", damage),
        effects=dict.fromkeys(sorted(file.get("effects", {}))),
        stats=tuple(sorted(file.get("stats", {}))),
        clocks=tuple(sorted(set(file.get("clocks", ())))),
        kinds=_numbered("default", kinds),
        likes={name: likes[name] for name in parents_first(likes, "damage", "like") if likes[name]},
        limit=LIMITS[file.get("bits", 16)],
    )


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
