"""Reads and writes roster snapshots from docs/formats.md alone."""

import json
import struct
from collections import defaultdict
from dataclasses import dataclass, field

import xxhash

SPAWNED = 1 << 31
ALLIANCE_WORDS = 256 * 256 // 64
# After the clock and the alliances: each field, its type, and what it has a column for.
BODY = (
    ("pulse_sources", "q", "sourced"),
    ("attackers", "q", "attackers"),
    ("tags", "I", None),
    ("levels", "H", "resources"),
    ("timers", "H", None),
    ("delays", "H", "delays"),
    ("maximums", "H", "maximums"),
    ("regen_carries", "H", "regen_rates"),
    ("decay_carries", "H", "decay_rates"),
    ("effect_ticks", "H", "effects"),
    ("pulse_waits", "H", "pulsing"),
    ("pulse_amounts", "H", "with_amounts"),
    ("attacker_ticks", "H", "attackers"),
    ("own_stats", "i", "stats"),
    ("kinds", "B", None),
    ("high_kinds", "B", "high"),
    ("stacks", "B", "stacking"),
    ("pulse_teams", "B", "pulsing"),
    ("has_own_stats", "B", "stats"),
    ("remainders", "B", "with_remainders"),
)
NEW_IN_3 = {"bits", "stats", "instances", "ticks_per_second", "notes"}
NEW_IN_4 = {"wide_carries", "remainders"}


def body_of(header):
    """Return BODY with the types that this header gives it, widest first."""

    def is_wide(name):
        return header.get("wide_carries") if "carries" in name else header.get("bits") == 32

    fields = [
        (name, "i" if code == "H" and is_wide(name) else code, key) for name, code, key in BODY
    ]
    return sorted(fields, key=lambda field: -struct.calcsize(field[1]))


def slots_of(header):
    """Return the slots for each key in BODY. An effect's later instances are `(name, number)`."""
    slots = defaultdict(list, header, attackers=range(header.get("attackers", 0)))
    slots["high"] = [""] * (len(header["kinds"]) > 256)
    counts, pulsing = dict(slots["instances"]), set(slots["pulsing"])
    scaling = {name for name, note in slots["notes"] if note.get("needs_amount")}
    slots["sourced"] = [name for name in slots["effects"] if name in pulsing or name in counts]
    slots["with_amounts"] = [
        name for name in slots["effects"] if name in pulsing or name in scaling
    ]
    if header.get("remainders"):
        slots["with_remainders"] = [n for n in slots["stacking"] if n in slots["with_amounts"]]
    for key in ("effects", "stacking", "pulsing", "sourced", "with_amounts", "with_remainders"):
        slots[key] = [
            (name, n) if n else name for name in slots[key] for n in range(counts.get(name, 1))
        ]
    return slots


def tag(generation, team=0, spawned=True):
    """Return the value of a row in the column of tags."""
    return SPAWNED * spawned | generation << 8 | team


def with_checksum(data):
    return data + struct.pack("<Q", xxhash.xxh3_64_intdigest(data))


def envelope(header, body, magic=b"TTAROSTR", version=1):
    """Return a whole file with this header and body, and a valid checksum."""
    header += b" " * (-len(header) % 8)
    return with_checksum(magic + struct.pack("<II", version, len(header)) + header + body)


@dataclass
class Saved:
    """A snapshot as plain lists, which a test may change and then write with `to_bytes`."""

    header: dict
    elapsed: int
    next_row: int
    tags: list
    levels: dict
    timers: list
    delays: dict
    maximums: dict
    kinds: list
    combat: dict = field(default_factory=dict)  # the fields of version 2 that have any columns
    alliances: list = field(default_factory=list)

    @classmethod
    def parse(cls, data):
        """Read a snapshot, and assert that its envelope, size and version are as specified."""
        magic, version, header_size = struct.unpack_from("<8sII", data)
        assert (magic, header_size % 8) == (b"TTAROSTR", 0)
        assert data == with_checksum(data[:-8])
        header, offset = json.loads(data[16 : 16 + header_size]), 16 + header_size

        def take(code, count=header["capacity"]):
            nonlocal offset
            values = struct.unpack_from(f"<{count}{code}", data, offset)
            offset += struct.calcsize(f"<{count}{code}")
            return list(values)

        clock, alliances = take("q", 2), take("Q", ALLIANCE_WORDS * header.get("alliances", False))
        slots = slots_of(header)
        fields = {
            name: {slot: take(code) for slot in slots[key]} if key else take(code)
            for name, code, key in body_of(header)
        }
        first = {name: fields.pop(name) for name in cls.__annotations__ if name in fields}
        combat = {name: columns for name, columns in fields.items() if columns}
        saved = cls(header, *clock, **first, combat=combat, alliances=alliances)
        assert (offset, version) == (len(data) - 8, saved.version())
        return saved

    def version(self):
        """Return the lowest version that can hold this content."""
        has_clocks = any("clock" in note for _, note in self.header.get("notes", ()))
        if has_clocks or NEW_IN_4 & self.header.keys():
            return 4
        is_large = "high_kinds" in self.combat or len(self.combat.get("effect_ticks", ())) > 64
        if is_large or NEW_IN_3 & self.header.keys():
            return 3
        return 2 if self.combat or self.alliances else 1

    def tables(self):
        """Yield each field's type, its key in the header, and its columns by slot."""
        for name, code, key in body_of(self.header):
            columns = getattr(self, name, None) or self.combat.get(name, {})
            yield code, key, columns if key else {name: columns}

    def allied(self):
        """Return every ordered pair of allied teams."""
        words = enumerate(self.alliances)
        bits = [64 * at + bit for at, word in words if word for bit in range(64) if word >> bit & 1]
        return {divmod(bit, 256) for bit in bits}

    def body(self):
        columns = [("q", [self.elapsed, self.next_row]), ("Q", self.alliances)]
        columns += [(code, each) for code, _, table in self.tables() for each in table.values()]
        return b"".join(struct.pack(f"<{len(values)}{code}", *values) for code, values in columns)

    def to_bytes(self):
        header = json.dumps(self.header, separators=(",", ":"), ensure_ascii=False)
        return envelope(header.encode(), self.body(), version=self.version())
