"""This module merges each damage type for a kind, and checks the names that it mentions.

A type starts from `default`, then takes each type along its `like` chain, and then its own keys. At
each step the top level's table comes first, and the kind's after it.
"""

from tiptap_actors._names import choices
from tiptap_actors.errors import RulesError
from tiptap_actors.rules.model import MAX_DAMAGE_VARIANTS, Damage, Relation, Resist
from tiptap_actors.rules.names import Names
from tiptap_actors.rules.overriding import merged, set_keys
from tiptap_actors.rules.values import Path, Table, dotted, refusal, require, require_known


def check_names(tables: Table, path: Path, names: Names) -> None:
    for name, damage in tables.items():
        for key in ("resist", "flat"):
            keys = set_keys(damage[key]) if isinstance(damage.get(key), dict) else {}
            for which, known in (("resource", names.resources), ("stat", names.stats)):
                if which in keys:
                    require_known(keys[which], known, (*path, name, key, which))
        for position, layer in enumerate(damage.get("absorb", ())):
            place = (*path, name, "absorb", position, "resource")
            if layer.resource == names.resources[0]:
                raise refusal(place, layer.resource, "the life resource cannot be a layer")
            if layer.resource not in names.resources:
                known = names.resources[1:]
                allowed = choices(layer.resource, known) if known else "add it under [resources]"
                raise refusal(place, layer.resource, allowed)


class DamageTypes:
    """Gives each kind's damage types. A type that changes nothing shares the record of another."""

    def __init__(self, tables: Table, names: Names) -> None:
        self.names, self.variants = names, 0
        self.shared = {
            name: {key: value for key, value in tables.get(name, {}).items() if key != "like"}
            for name in names.damage
        }
        self.plain: dict[str, tuple[Table, Damage]] = {}
        self.plain = self._merged({}, ("damage",))

    def of_kind(self, own: Table, path: Path) -> tuple[Damage, ...]:
        types = self._merged(own, path) if own else self.plain
        return tuple([types[name][1] for name in self.names.damage])

    def _merged(self, own: Table, path: Path) -> dict[str, tuple[Table, Damage]]:
        types: dict[str, tuple[Table, Damage]] = {}
        for name, like in (("default", ""), *self.names.likes.items()):
            start = types.get(like)
            if self.plain and name not in own and start is self.plain.get(like):
                types[name] = self.plain[name]
            elif start and not self.shared[name] and name not in own:
                types[name] = start
            else:
                keys = merged(
                    merged(start[0] if start else {}, self.shared[name]), own.get(name, {})
                )
                types[name] = keys, self._record(dict(keys), (*path, name))
        return types

    def _record(self, keys: Table, path: Path) -> Damage:
        self.variants += 1
        if self.variants > MAX_DAMAGE_VARIANTS:
            raise RulesError(
                f"{dotted(path)} is past the limit of {MAX_DAMAGE_VARIANTS} variants of damage "
                "types. A kind that changes a type makes a variant of every type that starts "
                "from it, so use taken or stats for differences between kinds"
            )
        for relation in ("enemy", "ally", "self"):
            if keys.get(relation) is not None:
                keys[relation] = Relation(**keys[relation])
        if isinstance(keys.get("flat"), dict):
            flat = set_keys(keys["flat"])
            if "stat" not in flat:
                allowed = (
                    f"it must be a whole number, 0 to {self.names.limit}, unless stat is given"
                )
                require(flat, (*path, "flat"), "amount", allowed)
            keys["flat"], keys["flat_leak"] = flat.get("amount", 0), flat.get("leak", 0)
            keys["flat_stat"] = flat.get("stat")
        if keys.get("resist") is not None:
            resist, place = set_keys(keys["resist"]), (*path, "resist")
            if "stat" not in resist:
                allowed = "it names the resource whose level resists, unless stat is given"
                require(resist, place, "resource", allowed)
            allowed = f"it is the level that halves damage, 1 to {self.names.limit}"
            require(resist, place, "half_at", allowed)
            keys["resist"] = Resist(resist.get("resource"), resist["half_at"], resist.get("stat"))
        return Damage(**keys)
