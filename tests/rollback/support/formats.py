"""Reads and writes state snapshots and replays from docs/formats.md alone."""

import json
import struct

import msgspec
from roster.support.saved import envelope

STATE, REPLAY, ROSTER = b"TTASTATE", b"TTAREPLY", b"TTAROSTR"


def sealed(magic, header, body=b""):
    """Return a file of format version 1 with this header and body, and a right checksum."""
    text = json.dumps(header, separators=(",", ":"), ensure_ascii=False)
    return envelope(text.encode(errors="surrogatepass"), body, magic)


def opened(data):
    """Return the header and the body of a file, with no checks."""
    (size,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[16 : 16 + size]), data[16 + size : -8]


def one_field(dtype, shape, body=b"", part_type="array"):
    """Return a state snapshot whose only part, "a", has one field."""
    return sealed(STATE, [{"name": "a", "type": part_type, "fields": [["", dtype, shape]]}], body)


def split(data):
    """Return a state snapshot's header, and the bytes of each field by part and name."""
    header, body = opened(data)
    fields = {}
    for part in header:
        for name, dtype, shape in part["fields"]:
            size = int(dtype[2:].partition("[")[0]) * (4 if dtype[1] == "U" else 1)
            for length in shape:
                size *= length
            fields[part["name"], name] = body[:size]
            body = body[size:]
    assert body == b""
    return header, fields


def with_field(data, part, name, content):
    """Return the state snapshot with other bytes, of the same length, in one field."""
    header, fields = split(data)
    assert len(fields[part, name]) == len(content)
    return sealed(STATE, header, b"".join((fields | {(part, name): content}).values()))


def index_of(data):
    """Return the decoded index of a state snapshot's objects."""
    return msgspec.msgpack.decode(split(data)[1]["(objects)", "index"])


def with_objects(data, **contents):
    """Return the state snapshot with other bytes, of any length, in some fields of its objects."""
    header, fields = split(data)
    for field in header[0]["fields"]:
        fields["(objects)", field[0]] = contents.get(field[0], fields["(objects)", field[0]])
        field[2] = [len(fields["(objects)", field[0]])]
    return envelope(json.dumps(header).encode(), b"".join(fields.values()), STATE, data[8])
