"""A fingerprint is 64 bits that identify a set of rules, in snapshots and between peers.

It is the XXH3 of the model as MessagePack. A record is an array of its fields in `_BY_POSITION`.
If any other field is not at its default, one more item follows: a map of those fields, by name and
sorted. So a field added to the model changes the fingerprints only of rules that use it.
"""

from typing import Any

import msgspec
import xxhash

from tiptap_actors.rules.model import Model

# Stored fingerprints rest on this table, so it never changes, not even for a new record.
_BY_POSITION = {
    "Ratio": ("numerator", "denominator"),
    "Decay": ("amount", "every_ticks"),
    "Regen": ("amount", "every_ticks", "delay_ticks", "delay_after"),
    "Resource": ("max", "spawn", "keep", "per_actor_max", "regen", "decay"),
    "Respawning": ("ticks", "protection_ticks"),
    "Layer": ("resource", "share", "round", "leak"),
    "Relation": ("scale", "round", "min"),
    "Damage": ("absorb", "flat", "enemy", "ally", "self"),
    "Kind": ("resources", "respawn", "damage"),
    "Model": ("resource_names", "kind_names", "damage_type_names", "kinds"),
}


def fingerprint(model: Model) -> int:
    done: dict[int, msgspec.Raw] = {}  # by id, since kinds share most of their records

    def encoded(value: object) -> object:
        if not isinstance(value, tuple):
            return value
        if id(value) not in done:
            items = record(value) if hasattr(value, "_fields") else list(map(encoded, value))
            done[id(value)] = msgspec.Raw(msgspec.msgpack.encode(items))
        return done[id(value)]

    def record(value: Any) -> list[object]:
        fields, defaults = value._asdict(), value._field_defaults
        items = [encoded(fields.pop(name)) for name in _BY_POSITION.get(type(value).__name__, ())]
        named = {
            name: encoded(item)
            for name, item in sorted(fields.items())
            if name not in defaults or item != defaults[name]
        }
        return [*items, named] if named else items

    return xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(encoded(model)))
