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

Version 2 only adds optional keys and larger carries, so one reader serves both versions and nothing
needs upgrading. A writer uses version 1 whenever it can, so that older releases can read that.

To add an optional key:

1. Describe it above, since this docstring is the format's specification. List it in `_KEYS`.
2. Write it in `CharacterFormat.write`, unless it is empty or 0. Older releases refuse a key that
   they do not know, so raise NEWEST_VERSION, and call `_raise_version` when the key is written.
3. Check it in `CharacterFormat.read`, and add its values to `cells`. Only the team, the kind and
   the cells reach the roster.
4. If its column has slots only under some rules, have `character_layout.layout_of` provide them.
5. Add a character of the new version to `tests/golden/`. Raise the version that
   `tests/roster/saves/test_characters.py` expects to be too new.

Avoid a key that every character would have. No older release could then read any export, and the
tests that compare a new export with the golden characters would fail. `rule_values` is only for
keys that follow from the rules, because `read` refuses a character that differs from it.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
import xxhash

from tiptap_actors._kernel import constants
from tiptap_actors._names import describe_choices
from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.roster.memory.columns import Placement, Views
from tiptap_actors.roster.memory.layout import EffectNote, effect_rule
from tiptap_actors.roster.saves import validation
from tiptap_actors.roster.saves.character_values import (
    checked_table,
    error_at,
    read_int,
    wrong_value,
)
from tiptap_actors.rules.model import MAX_STACKS, MAX_STAT, MIN_STAT, Model
from tiptap_actors.rules.values import KeyPath

NEWEST_VERSION = 2

OWN_ID = -1
"""In the column `sources`, this stands for the character's own id, which it gets when it spawns."""

CellValue = tuple[str, int, int]
"""A column's name, the number of a slot in that column, and the character's value there."""

# The keys that hold a number for each of some names, with the column that each one fills
_TABLE_COLUMNS = {"delays": "delays", "maximums": "own_maximums", "carries": "carries"}
# The keys of an instance besides "remaining" and "remainder", with the column that each one fills
_INSTANCE_COLUMNS = {
    "stacks": "stacks",
    "amount": "amounts",
    "next_pulse": "pulse_waits",
    "source": "sources",
    "source_team": "pulse_teams",
}
# Every key of a character. A dictionary is quick to search, and keeps its order for messages.
_KEYS = dict.fromkeys(
    (
        *("version", "rules", "bits", "ticks_per_second", "names", "life"),
        *("kind", "team", "levels", "protection", "countdown", *_TABLE_COLUMNS, "stats", "effects"),
    )
)
_NO_NOTE = EffectNote()


class Character(NamedTuple):
    """A character that has been read and checked, as numbers for a row."""

    team: int
    kind: int
    """The kind's position among the kinds of the layout that it was read with."""
    cells: list[CellValue]
    """What to write over a newly spawned actor of that team and kind."""


_InstanceKey = tuple[str, str, int, int, int]
"""A key of an instance, its column, the first instance's slot there, and its least and most."""


class _EffectFormat(NamedTuple):
    """How one effect is stored. Each slot is the first instance's, and the others follow it."""

    ticks_slot: int
    remainder_slot: int | None
    most_instances: int
    instance_keys: list[_InstanceKey]
    """Those keys of `_INSTANCE_COLUMNS` for which this effect has a use."""
    allowed_keys: dict[str, None]
    """Every key that an instance may have."""
    # The rest are known only under today's rules.
    rule_json: bytes = b""
    """The effect's note as JSON, from which each export decodes a copy of its own."""
    rule: dict[str, Any] | None = None
    """The same note, decoded, with which to compare a stored one."""
    outlasts_death: bool = True


def check_version(data: Any) -> None:
    """Raise SnapshotError unless the data is a dictionary of a version that this release reads."""
    if not isinstance(data, dict):
        raise SnapshotError(
            f"the character is {short_repr(data)}; it must be a dictionary from export"
        )
    version = read_int(data, (), "version", 1, constants.WIDE_LIMIT)
    if version > NEWEST_VERSION:
        raise SnapshotError(
            f"the character's version is {version}, and this release reads 1 to {NEWEST_VERSION}; "
            "it is damaged, or it needs a newer tiptap-actors"
        )


def _raise_version(data: dict[str, Any], version: int) -> None:
    """Give the character at least this version, because it has something that came with it."""
    data["version"] = max(data["version"], version)


def _hash_names(names: Iterable[str]) -> str:
    """Return one half of the key `names`: the hash of all the rules' effects, or of their stats."""
    return xxhash.xxh32_hexdigest("\n".join(sorted(names)).encode())


class CharacterFormat:
    """Writes and reads the characters of one set of rules.

    For a character from other rules, `model` is None, and the layout is what `character_layout`
    could work out. Such a format only reads, and checks values against the limits of any rules.
    """

    def __init__(self, placement: Placement, model: Model | None) -> None:
        layout = placement.layout
        self.placement = placement
        self.layout = layout
        self.rule_values = {
            "rules": layout.rules,
            "bits": layout.bits,
            "ticks_per_second": layout.ticks_per_second,
            "names": _hash_names(layout.effects) + _hash_names(layout.stats),
            "life": layout.resources[constants.LIFE],
        }
        """The keys that have the same value in every character of these rules."""

        self._model = model
        self._limit = layout.limit
        self._slot_numbers = placement.slot_numbers
        self._kind_numbers = {name: number for number, name in enumerate(layout.kinds)}
        self._tables = [
            (key, column, self._slot_numbers[column]) for key, column in _TABLE_COLUMNS.items()
        ]
        self._longest_delays = {
            name: validation.longest_delay(model, name) if model else self._limit
            for name in layout.delays
        }

        notes = layout.all_notes()
        instance_counts = dict(layout.instances)
        self._effects = {
            name: self._effect_format(name, notes.get(name, _NO_NOTE), instance_counts.get(name, 1))
            for name in layout.effects
        }

    def _effect_format(self, name: str, note: EffectNote, most_instances: int) -> _EffectFormat:
        """Return the keys that the effect's instances have, with their slots and ranges."""
        model = self._model
        ranges = {
            "stacks": (1, validation.most_stacks(model, name) if model else MAX_STACKS),
            "next_pulse": (1, validation.longest_pulse_wait(model, name) if model else self._limit),
            "source_team": (0, constants.TEAM_MASK),
        }
        instance_keys = []
        allowed_keys: dict[str, None] = {"remaining": None}
        for key, column in _INSTANCE_COLUMNS.items():
            slot = self._slot_numbers[column].get(name)
            if slot is not None:
                least, most = ranges.get(key, (0, self._limit))
                instance_keys.append((key, column, slot, least, most))
                allowed_keys[key] = None

        ticks_slot = self._slot_numbers["effect_ticks"][name]
        remainder_slot = self._slot_numbers["remainders"].get(name)
        if remainder_slot is not None:
            allowed_keys["remainder"] = None

        effect = _EffectFormat(
            ticks_slot, remainder_slot, most_instances, instance_keys, allowed_keys
        )
        if not model:
            return effect
        rule_json = msgspec.json.encode(note)
        return effect._replace(
            rule_json=rule_json,
            rule=msgspec.json.decode(rule_json),
            outlasts_death=effect_rule(model, name).keep,
        )

    # Writing. In `views`, a column's value for a slot and a row is at `slot * capacity + row`, so
    # `[row::capacity]` is the row's value in every slot.

    def write(self, views: Views, actor: int, kind: str, effects: Iterable[str]) -> dict[str, Any]:
        """Return the dictionary of a spawned actor, given the names of its kind and its effects."""
        layout = self.layout
        row = actor & constants.ROW_MASK
        capacity = len(views["tags"])

        data: dict[str, Any] = {"version": 1, **self.rule_values}
        data["kind"] = kind
        data["team"] = views["tags"][row] & constants.TEAM_MASK
        data["levels"] = dict(zip(layout.resources, views["levels"][row::capacity], strict=True))

        timer = views["timers"][row]
        if timer:
            life = views["levels"][row]  # life is in slot 0
            data["protection" if life else "countdown"] = timer

        for key, column, slots in self._tables:
            if not slots:
                continue
            values = views[column][row::capacity]
            if any(values):
                data[key] = {name: values[slot] for name, slot in slots.items() if values[slot]}
        if layout.wide_carries and max(views["carries"][row::capacity]) > constants.NARROW_LIMIT:
            _raise_version(data, 2)

        if layout.stats:
            has_own = views["has_own_stats"][row::capacity]
            if any(has_own):
                bases = views["own_stats"][row::capacity]
                stats = enumerate(layout.stats)
                data["stats"] = {name: bases[slot] for slot, name in stats if has_own[slot]}

        if effects:
            data["effects"] = {}
            for name in effects:
                self._write_effect(views, actor, name, data)
        return data

    def _write_effect(self, views: Views, actor: int, name: str, data: dict[str, Any]) -> None:
        """Add a running effect to the character, and raise its version if the effect needs that."""
        effect = self._effects[name]
        row = actor & constants.ROW_MASK
        capacity = len(views["tags"])

        instances = []
        for number in range(effect.most_instances):
            offset = number * capacity + row  # from the start of the first instance's slot
            ticks = views["effect_ticks"][effect.ticks_slot * capacity + offset]
            if not ticks:
                break  # the running instances come first
            instance = {"remaining": "forever" if ticks == self._limit else ticks}
            for key, column, slot, _least, _most in effect.instance_keys:
                instance[key] = views[column][slot * capacity + offset]
            if effect.remainder_slot is not None:
                remainder = views["remainders"][effect.remainder_slot * capacity + offset]
                if remainder:
                    instance["remainder"] = remainder
                    _raise_version(data, 2)
            if "source" in instance:  # another actor's id would mean nothing in another roster
                instance["source"] = "self" if instance["source"] == actor else "world"
            instances.append(instance)

        rule = msgspec.json.decode(effect.rule_json)
        data["effects"][name] = {"instances": instances, "rule": rule}
        if "clock" in rule:
            _raise_version(data, 2)

    # Reading. Each step checks some keys, and adds their values to the list `cells`.

    def read(self, data: dict[str, Any]) -> Character:
        """Return the character in a dictionary.

        Raises SnapshotError, naming the key, unless a roster could have written the dictionary.
        """
        checked_table(data, (), _KEYS)
        for key, value in self.rule_values.items():
            if data.get(key) != value:
                raise wrong_value(data, (), key, f"under its rules it must be {value!r}")

        kind_name = data.get("kind")
        if not isinstance(kind_name, str) or kind_name not in self._kind_numbers:
            raise wrong_value(data, (), "kind", describe_choices(kind_name, self._kind_numbers))
        kind = self._kind_numbers[kind_name]

        cells: list[CellValue] = []
        is_alive = self._read_levels_and_timer(data, cells)
        for key, column, slots in self._tables:
            if key in data:
                table = checked_table(data[key], (key,), slots)
                for name in table:
                    most = self._most_in_table(key, name, kind)
                    cells.append((column, slots[name], read_int(table, (key,), name, 0, most)))
        if "stats" in data:
            self._read_stats(data["stats"], cells)
        if "effects" in data:
            effects = checked_table(data["effects"], ("effects",), self._effects)
            for name, entry in effects.items():
                self._read_effect(name, entry, is_alive, cells)

        team = read_int(data, (), "team", 0, constants.TEAM_MASK)
        return Character(team, kind, cells)

    def _read_levels_and_timer(self, data: dict[str, Any], cells: list[CellValue]) -> bool:
        """Read every level, and the protection or countdown. Return whether the actor is alive."""
        slots = self._slot_numbers["levels"]
        levels = checked_table(data.get("levels"), ("levels",), slots)
        is_alive = False
        for name, slot in slots.items():
            level = read_int(levels, ("levels",), name, 0, self._limit)
            cells.append(("levels", slot, level))
            if slot == constants.LIFE:
                is_alive = level != 0

        if is_alive and "countdown" in data:
            raise wrong_value(data, (), "countdown", "one who is alive has none")
        if not is_alive and "protection" in data:
            raise wrong_value(data, (), "protection", "one who is down has none")
        timer_key = "protection" if is_alive else "countdown"
        timer = read_int(data, (), timer_key, 0, self._limit) if timer_key in data else 0
        cells.append(("timers", 0, timer))
        return is_alive

    def _most_in_table(self, key: str, name: str, kind: int) -> int:
        """Return the largest valid `data[key][name]`, for one of the keys in `_TABLE_COLUMNS`."""
        if key == "delays":
            return self._longest_delays[name]
        if key == "carries" and self._model:
            resource, _, direction = name.rpartition(".")
            resource_number = self._slot_numbers["levels"][resource]
            rule = getattr(self._model.kinds[kind].resources[resource_number], direction)
            return int(rule.rate.denominator - 1) if rule and rule.rate else 0
        return self._limit

    def _read_stats(self, stored: object, cells: list[CellValue]) -> None:
        """Read the character's `stats`, which are its own bases."""
        slots = self._slot_numbers["own_stats"]
        stats = checked_table(stored, ("stats",), slots)
        for name in stats:
            base = read_int(stats, ("stats",), name, MIN_STAT, MAX_STAT)
            cells.append(("own_stats", slots[name], base))
            cells.append(("has_own_stats", slots[name], 1))

    def _read_effect(self, name: str, entry: Any, is_alive: bool, cells: list[CellValue]) -> None:
        """Read `entry`, which is the character's `effects[name]`."""
        effect = self._effects[name]
        path = ("effects", name)
        checked_table(entry, path, ("instances", "rule"))
        if not is_alive and not effect.outlasts_death:
            raise error_at(path, "ends at death, but the character is down")
        if self._model and entry.get("rule", {}) != effect.rule:
            allowed = f"under its rules it must be {short_repr(effect.rule)}"
            raise wrong_value(entry, path, "rule", allowed)

        instances = entry.get("instances")
        if not isinstance(instances, list) or not 1 <= len(instances) <= effect.most_instances:
            allowed = f"it must be a list of 1 to {effect.most_instances}"
            raise wrong_value(entry, path, "instances", allowed)
        for number, instance in enumerate(instances):
            instance_path = ("effects", name, "instances", number)
            self._read_instance(effect, number, instance, instance_path, cells)

    def _read_instance(
        self,
        effect: _EffectFormat,
        number: int,
        instance: Any,
        path: KeyPath,
        cells: list[CellValue],
    ) -> None:
        """Read one instance of an effect. `number` is its position in the effect's list."""
        checked_table(instance, path, effect.allowed_keys)
        if instance.get("remaining") == "forever":
            ticks = self._limit
        else:
            ticks = read_int(instance, path, "remaining", 1, self._limit - 1)
        cells.append(("effect_ticks", effect.ticks_slot + number, ticks))

        for key, column, slot, least, most in effect.instance_keys:
            if key != "source":
                cells.append((column, slot + number, read_int(instance, path, key, least, most)))
            elif instance.get(key) == "self":
                cells.append((column, slot + number, OWN_ID))
            elif instance.get(key) != "world":  # WORLD is 0, which needs no writing
                raise wrong_value(instance, path, key, 'it must be "self" or "world"')

        if effect.remainder_slot is not None and "remainder" in instance:
            # The stacks' mean cannot pass the limit, even by a fraction.
            most = 0 if instance["amount"] == self._limit else int(instance["stacks"]) - 1
            remainder = read_int(instance, path, "remainder", 0, most)
            cells.append(("remainders", effect.remainder_slot + number, remainder))
