"""Reads and writes roster snapshots from docs/snapshots.md alone."""

import json
import struct
from dataclasses import dataclass

import xxhash

SPAWNED = 1 << 31


def tag(generation, team=0, spawned=True):
    return SPAWNED * spawned | generation << 8 | team


def with_checksum(data):
    return data + struct.pack("<Q", xxhash.xxh3_64_intdigest(data))


def envelope(header, body, magic=b"TTAROSTR", version=1):
    header += b" " * (-len(header) % 8)
    return with_checksum(magic + struct.pack("<II", version, len(header)) + header + body)


@dataclass
class Saved:
    header: dict
    elapsed: int
    next_row: int
    tags: list
    levels: dict
    timers: list
    delays: dict
    maximums: dict
    kinds: list

    @classmethod
    def parse(cls, data):
        magic, version, header_size = struct.unpack_from("<8sII", data)
        assert (magic, version, header_size % 8) == (b"TTAROSTR", 1, 0)
        assert data == with_checksum(data[:-8])
        header, offset = json.loads(data[16 : 16 + header_size]), 16 + header_size

        def take(code, count=header["capacity"]):
            nonlocal offset
            values = struct.unpack_from(f"<{count}{code}", data, offset)
            offset += struct.calcsize(f"<{count}{code}")
            return list(values)

        def columns(key):
            return {name: take("H") for name in header[key]}

        clock, tags, levels, timers = take("q", 2), take("I"), columns("resources"), take("H")
        delays, maximums, kinds = columns("delays"), columns("maximums"), take("B")
        assert offset == len(data) - 8
        return cls(header, *clock, tags, levels, timers, delays, maximums, kinds)

    def body(self):
        u16s = *self.levels.values(), self.timers, *self.delays.values(), *self.maximums.values()
        columns = [("q", [self.elapsed, self.next_row]), ("I", self.tags)]
        columns += [*(("H", column) for column in u16s), ("B", self.kinds)]
        return b"".join(struct.pack(f"<{len(values)}{code}", *values) for code, values in columns)

    def to_bytes(self):
        header = json.dumps(self.header, separators=(",", ":"), ensure_ascii=False)
        return envelope(header.encode(), self.body())
