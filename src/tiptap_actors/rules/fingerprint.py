"""A fingerprint is 64 bits that identify a set of rules, in snapshots and between peers.

It is the XXH3 hash of the model, encoded as MessagePack. A record is encoded as an array of the
fields that `_POSITIONAL_FIELDS` lists for it. If any other field is not at its default, one more
item follows: a map of those fields, by name and sorted. So a field added to the model changes the
fingerprints only of rules that use it. For example:

    Decay(2, 5)                      [2, 5]
    Decay(0, 1, rate=Ratio(1, 3))    [0, 1, {"rate": [1, 3]}]
"""

from typing import Any

import msgspec
import xxhash

from tiptap_actors.rules.model import Model

# Stored fingerprints rest on this table, so it never changes, not even for a new record.
_POSITIONAL_FIELDS = {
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
    """Return the fingerprint of a model, which is the same on every machine."""
    return xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(_encodable(model, {})))


def _encodable(value: object, encoded_by_id: dict[int, msgspec.Raw]) -> object:
    """Return a part of the model in a form for msgspec. A tuple or a record comes back encoded.

    Kinds share most of their records, so `encoded_by_id` keeps each tuple's bytes by its `id`.
    """
    if not isinstance(value, tuple):
        return value
    if id(value) not in encoded_by_id:
        if hasattr(value, "_fields"):
            items = _items_of_record(value, encoded_by_id)
        else:
            items = [_encodable(item, encoded_by_id) for item in value]
        encoded_by_id[id(value)] = msgspec.Raw(msgspec.msgpack.encode(items))
    return encoded_by_id[id(value)]


def _items_of_record(record: Any, encoded_by_id: dict[int, msgspec.Raw]) -> list[object]:
    """Return the items of the array that stands for a record, as the module's docstring says."""
    fields = record._asdict()
    items = []
    for name in _POSITIONAL_FIELDS.get(type(record).__name__, ()):
        items.append(_encodable(fields.pop(name), encoded_by_id))

    defaults = record._field_defaults
    named_fields = {
        name: _encodable(value, encoded_by_id)
        for name, value in sorted(fields.items())
        if name not in defaults or value != defaults[name]
    }
    if named_fields:
        items.append(named_fields)
    return items
