"""A character is one actor as a dictionary of names and numbers, which a server stores as JSON.

This module maps that dictionary to the cells of a row, and back. It is a stored format, and it may
come back damaged, so reading checks every key. The order of the keys does not matter.

    version           1, or 2 with an effect on a clock, a `remainder` or a carry above 65535
    rules             The fingerprint of the rules, in hex.
    bits, life        Those keys of the rules.
    ticks_per_second  Likewise, or 0 if they have none.
    names             The XXH32, in hex, of all the rules' effects, sorted and joined by newlines;
                      then that of the stats. Migration makes no use of it.
    kind, team        A name and a number.
    levels            Every level, by name.

The other keys are left out where they would be empty or 0.

    protection, countdown    Ticks left.
    delays, maximums, stats  By name: regen delays, own maximums and own bases.
    carries                  By `RESOURCE.regen` or `RESOURCE.decay`: a rate's unpaid fraction, over
                             its denominator.
    effects                  By name: `instances`, oldest first, and `rule`, which is the effect's
                             note as in a roster snapshot's header (`docs/formats.md`).

An instance has `remaining`, which is ticks or "forever". Where its effect has a use for them, it
also has `stacks`, `amount`, `next_pulse`, `source` ("self" or "world") and `source_team`.
The total of its stacks is `amount * stacks + remainder`, and a `remainder` of 0 is left out.

A database may give a whole number back as a float or a `Decimal`, and may leave out an empty table.
Such a character reads as the same actor.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import msgspec
import xxhash

from tiptap_actors._kernel import constants
from tiptap_actors._names import choices
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.roster.memory.columns import Placement
from tiptap_actors.roster.memory.layout import EffectNote
from tiptap_actors.roster.saves import validation
from tiptap_actors.rules.model import MAX_STACKS, MAX_STAT, MIN_STAT, Model
from tiptap_actors.rules.values import Path, dotted, exact

VERSION = 2
ITSELF = -1  # as a source, until the actor has its id

Cell = tuple[str, int, int]
"""A column's name, a slot in it, and a value."""
Views = Mapping[str, Any]
"""Each saved column as a flat memoryview."""

# The tables that list what an actor has by name, with their columns
_TABLES = {"delays": "delays", "maximums": "own_maximums", "carries": "carries"}
_OF_INSTANCES = {
    "stacks": "stacks",
    "amount": "amounts",
    "next_pulse": "pulse_waits",
    "source": "sources",
    "source_team": "pulse_teams",
}
_OF_RULES = "version", "rules", "bits", "ticks_per_second", "names", "life"
_KEYS = dict.fromkeys(
    (*_OF_RULES, "kind", "team", "levels", "protection", "countdown", *_TABLES, "stats", "effects")
)


class Character(NamedTuple):
    team: int
    kind: int
    cells: list[Cell]


def fault(path: Path, problem: str) -> SnapshotError:
    return SnapshotError(f"the character's {dotted(path)} {problem}")


def wrong(table: Mapping[str, Any], path: Path, key: str, allowed: str) -> SnapshotError:
    found = short_repr(table[key]) if key in table else "missing"
    return fault((*path, key), f"is {found}; {allowed}")


def as_int(value: object) -> object:
    """Return a whole number of any type, such as 5.0, as an `int`, and anything else as it is."""
    if isinstance(value, (int, str)):
        return value
    number = exact(value)
    return int(number) if number is not None and number.denominator == 1 else value


def whole(table: Mapping[str, Any], path: Path, key: str, low: int, high: int) -> int:
    """Return the whole number under the key, or raise SnapshotError."""
    value = table.get(key)
    if type(value) is not int:
        value = as_int(value)
    if type(value) is not int or not low <= value <= high:
        raise wrong(table, path, key, f"it must be a whole number, {low} to {high}")
    return value


def as_table(value: object, path: Path, known: Collection[str] | None = None) -> dict[str, Any]:
    """The value, if it is a dictionary with no key that is not known."""
    if not isinstance(value, dict):
        raise fault(path, f"is {short_repr(value)}; it must be a dictionary")
    for key in value if known is not None else ():
        if key not in (known or ()):
            allowed = choices(key, known) if known else "these rules have none"
            raise fault(
                (*path, key if isinstance(key, str) else short_repr(key)), f"is unknown; {allowed}"
            )
    return value


def digest(names: Iterable[str]) -> str:
    """Stands for all the effects or stats of the rules, of which a character lists only a few."""
    return xxhash.xxh32_hexdigest("\n".join(sorted(names)).encode())


class _Effect(NamedTuple):
    ticks_slot: int
    instances: int
    fields: list[tuple[str, str, int, int, int]]  # key, column, first slot, least and most
    keys: dict[str, None]
    remainder_slot: int | None
    note: bytes = b""  # as JSON, from which each export gets its own copy
    rule: dict[str, Any] | None = None
    outlasts_death: bool = True


class CharacterFormat:
    """Characters under one set of rules. With no model, only their layout is known."""

    def __init__(self, placement: Placement, model: Model | None) -> None:
        self.layout = layout = placement.layout
        self.placement = placement
        self.model, self.slots, self.limit = model, placement.slot_numbers, layout.limit
        self.kinds = {name: number for number, name in enumerate(layout.kinds)}
        self.of_rules = {
            "rules": layout.rules,
            "bits": layout.bits,
            "ticks_per_second": layout.ticks_per_second,
            "names": digest(layout.effects) + digest(layout.stats),
            "life": layout.resources[0],
        }
        self.tables = [(key, column, self.slots[column]) for key, column in _TABLES.items()]
        self.longest_delays = {
            name: validation.longest_delay(model, name) if model else self.limit
            for name in layout.delays
        }
        notes, counts = layout.all_notes(), dict(layout.instances)
        self.effects = {
            name: self._effect(name, notes.get(name, EffectNote()), counts.get(name, 1))
            for name in layout.effects
        }

    def _effect(self, name: str, note: EffectNote, instances: int) -> _Effect:
        model, limit = self.model, self.limit
        ranges = {
            "stacks": (1, validation.most_stacks(model, name) if model else MAX_STACKS),
            "next_pulse": (1, validation.longest_wait(model, name) if model else limit),
            "source_team": (0, constants.TEAM_MASK),
        }
        fields = [
            (key, column, self.slots[column][name], *ranges.get(key, (0, limit)))
            for key, column in _OF_INSTANCES.items()
            if name in self.slots[column]
        ]
        keys = dict.fromkeys(["remaining", *(each[0] for each in fields)])
        first = self.slots["effect_ticks"][name]
        remainder_slot = self.slots["remainders"].get(name)
        if remainder_slot is not None:
            keys["remainder"] = None
        if not model:  # which is never written, and has no rule to be compared with
            return _Effect(first, instances, fields, keys, remainder_slot)
        text = msgspec.json.encode(note)
        keep = validation.effect_named(model, name).keep
        return _Effect(
            first, instances, fields, keys, remainder_slot, text, msgspec.json.decode(text), keep
        )

    def write(self, views: Views, actor: int, kind: str, effects: Iterable[str]) -> dict[str, Any]:
        """The dictionary of a spawned actor, given its kind and its running effects."""
        row, step, layout = actor & constants.ROW_MASK, len(views["tags"]), self.layout
        data: dict[str, Any] = {"version": 1, **self.of_rules}
        data["kind"], data["team"] = kind, views["tags"][row] & constants.TEAM_MASK
        data["levels"] = dict(zip(layout.resources, views["levels"][row::step], strict=True))
        if timer := views["timers"][row]:
            data["protection" if views["levels"][row] else "countdown"] = timer
        for key, column, slots in self.tables:
            if slots and any(values := views[column][row::step]):
                data[key] = {name: values[slot] for name, slot in slots.items() if values[slot]}
        if layout.stats and any(has_own := views["has_own_stats"][row::step]):
            bases = views["own_stats"][row::step]
            data["stats"] = {name: bases[at] for at, name in enumerate(layout.stats) if has_own[at]}
        if layout.wide_carries and max(views["carries"][row::step]) > constants.NARROW_LIMIT:
            data["version"] = 2
        if effects:
            data["effects"] = {}
            for name in effects:
                self._write_effect(views, actor, name, data)
        return data

    def _write_effect(self, views: Views, actor: int, name: str, data: dict[str, Any]) -> None:
        """Add a running effect to the character, and raise its version if that is needed."""
        effect, step, instances = self.effects[name], len(views["tags"]), []
        first = actor & constants.ROW_MASK
        for cell in range(first, first + effect.instances * step, step):
            if not (ticks := views["effect_ticks"][effect.ticks_slot * step + cell]):
                break
            instance = {"remaining": "forever" if ticks == self.limit else ticks}
            for key, column, slot, _, _ in effect.fields:
                instance[key] = views[column][slot * step + cell]
            if effect.remainder_slot is not None:
                remainder = views["remainders"][effect.remainder_slot * step + cell]
                if remainder:
                    instance["remainder"] = remainder
                    data["version"] = 2
            if "source" in instance:
                instance["source"] = "self" if instance["source"] == actor else "world"
            instances.append(instance)
        rule = msgspec.json.decode(effect.note)
        data["effects"][name] = {"instances": instances, "rule": rule}
        if "clock" in rule:
            data["version"] = 2

    def read(self, data: dict[str, Any]) -> Character:
        """Raises SnapshotError, naming the key, unless a roster could have written this."""
        as_table(data, (), _KEYS)
        for key, value in self.of_rules.items():
            if data.get(key) != value:
                raise wrong(data, (), key, f"under its rules it must be {value!r}")
        kind = self.kinds.get(data["kind"]) if isinstance(data.get("kind"), str) else None
        if kind is None:
            raise wrong(data, (), "kind", choices(data.get("kind"), self.kinds))
        limit, slots = self.limit, self.slots["levels"]
        levels = as_table(data.get("levels"), ("levels",), slots)
        cells = [("levels", at, whole(levels, ("levels",), n, 0, limit)) for n, at in slots.items()]
        is_alive = cells[constants.LIFE][2] != 0
        timer, other = ("protection", "countdown") if is_alive else ("countdown", "protection")
        if other in data:
            raise wrong(data, (), other, f"one who is {'alive' if is_alive else 'down'} has none")
        cells.append(("timers", 0, whole(data, (), timer, 0, limit) if timer in data else 0))
        for key, column, slots in self.tables:
            if key in data:
                for name in (table := as_table(data[key], (key,), slots)):
                    most = self._most(key, name, kind)
                    cells.append((column, slots[name], whole(table, (key,), name, 0, most)))
        if "stats" in data:
            slots = self.slots["own_stats"]
            for name in (table := as_table(data["stats"], ("stats",), slots)):
                base = whole(table, ("stats",), name, MIN_STAT, MAX_STAT)
                cells += ("own_stats", slots[name], base), ("has_own_stats", slots[name], 1)
        if "effects" in data:
            for name, entry in as_table(data["effects"], ("effects",), self.effects).items():
                self._read_effect(name, entry, is_alive, cells)
        return Character(whole(data, (), "team", 0, constants.TEAM_MASK), kind, cells)

    def _most(self, key: str, name: str, kind: int) -> int:
        if key != "carries":
            return self.longest_delays[name] if key == "delays" else self.limit
        if not self.model:
            return self.limit
        resource, _, direction = name.rpartition(".")
        drift = getattr(self.model.kinds[kind].resources[self.slots["levels"][resource]], direction)
        return int(drift.rate.denominator - 1) if drift and drift.rate else 0

    def _read_effect(self, name: str, entry: Any, is_alive: bool, cells: list[Cell]) -> None:
        effect, path = self.effects[name], ("effects", name)
        instances = as_table(entry, path, ("instances", "rule")).get("instances")
        if not (is_alive or effect.outlasts_death):
            raise fault(path, "ends at death, but the character is down")
        if self.model and entry.get("rule", {}) != effect.rule:
            raise wrong(
                entry, path, "rule", f"under its rules it must be {short_repr(effect.rule)}"
            )
        if not isinstance(instances, list) or not 1 <= len(instances) <= effect.instances:
            raise wrong(entry, path, "instances", f"it must be a list of 1 to {effect.instances}")
        for number, instance in enumerate(instances):
            place = "effects", name, "instances", number
            is_forever = as_table(instance, place, effect.keys).get("remaining") == "forever"
            ticks = (
                self.limit if is_forever else whole(instance, place, "remaining", 1, self.limit - 1)
            )
            cells.append(("effect_ticks", effect.ticks_slot + number, ticks))
            for key, column, slot, least, most in effect.fields:
                if key != "source":
                    cells.append((column, slot + number, whole(instance, place, key, least, most)))
                elif instance.get(key) == "self":
                    cells.append((column, slot + number, ITSELF))
                elif instance.get(key) != "world":
                    raise wrong(instance, place, key, 'it must be "self" or "world"')
            if effect.remainder_slot is not None and "remainder" in instance:
                most = 0 if instance["amount"] == self.limit else int(instance["stacks"]) - 1
                remainder = whole(instance, place, "remainder", 0, most)
                cells.append(("remainders", effect.remainder_slot + number, remainder))
