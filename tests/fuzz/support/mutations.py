"""Damage to stored data. Most of it is sealed again, so that it passes the checksum."""

import json
import math
import re
import struct

from rollback.support.formats import REPLAY, ROSTER, STATE, opened, split
from roster.support.saved import Saved, envelope, with_checksum

NUMBERS = [
    0,
    1,
    2,
    3,
    5,
    624,
    625,
    *(2**n - d for n in (8, 16, 24, 31, 32, 62, 64) for d in (0, 1)),
]
DTYPES = "|b1 |u1 <i2 <f2 <u4 >u4 <f4 <U1 <u8 <c8 |S2 |V4 |V0 |O <f16 <M8 <M8[as] <m8[9Y]".split()  # noqa: SIM905
WORDS = ["", "hull", "tank", "team", "roster", "array", "random", "generator", "custom"]
VALUES = [*NUMBERS, *WORDS, -1, 1.5, None, True, [], {}, [[]], "x" * 65, "\x1b[2J", "\ud800"]


def overwritten(lcg, data):
    """Other bytes of the same length."""
    if not data:
        return data
    width = lcg.pick([1, 1, 2, 4, 8, 16, len(data)])
    at = lcg.below(len(data)) // width * width
    old, source = data[at : at + width], lcg.below(len(data))
    number = lcg.pick(
        [
            int.from_bytes(old, "little") ^ 1 << lcg.below(8 * len(old)),
            int.from_bytes(data[source : source + width], "little"),
            lcg.pick(NUMBERS),
            lcg.pick([0, -1]),
        ]
    )
    new = (number % 256 ** len(old)).to_bytes(len(old), "little")
    return data[:at] + new + data[at + width :]


def damaged(lcg, data):
    """Bytes overwritten, cut off, dropped or repeated."""
    at, length = lcg.below(len(data) + 1), 1 + lcg.below(16)
    resized = data[:at], data[:at] + data[at + length :], data[: at + length] + data[at:]
    return overwritten(lcg, data) if lcg.below(2) else lcg.pick(resized)


def edited(lcg, value):
    """A JSON value with one change somewhere inside it."""
    if not isinstance(value, (dict, list)) or not value or not lcg.below(12):
        if isinstance(value, int) and lcg.below(2):
            return lcg.pick([value - 1, value + 1, value * 2, value // 2])
        return lcg.pick(WORDS if isinstance(value, str) and lcg.below(2) else VALUES)
    value = value.copy()
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, other = lcg.pick(keys), lcg.pick(keys)
    match lcg.below(12):
        case 0:
            del value[key]
        case 1:
            value[key], value[other] = value[other], value[key]
        case 2 if isinstance(value, list):
            value.insert(other, value[key])
        case 2:
            value[lcg.pick(WORDS)] = value[key]
        case _:
            value[key] = edited(lcg, value[key])
    return value


def sealed(magic, header, body, version=1):
    return envelope(json.dumps(header, separators=(",", ":")).encode(), body, magic, version)


def of_any_format(lcg, data):
    header, body = opened(data)
    match lcg.below(6):
        case 0:
            return damaged(lcg, data)
        case 1:
            return with_checksum(damaged(lcg, data[:-8]))
        case 2:
            return envelope(
                damaged(lcg, data[16 : -8 - len(body)]), body, data[:8], version=data[8]
            )
        case _:
            return sealed(data[:8], edited(lcg, header), body, version=data[8])


def of_roster(lcg, data):
    if not lcg.below(3):
        return of_any_format(lcg, data)
    saved = Saved.parse(data)
    if not lcg.below(3):
        _reshape(lcg, saved)
    if saved.combat and lcg.below(4):  # the alliances would take nearly every random byte
        _change_cells(lcg, saved)
        return sealed(ROSTER, saved.header, saved.body(), saved.version())
    body = saved.body()
    for _ in range(lcg.pick([0, 1, 1, 1, 2, 6])):
        body = overwritten(lcg, body)
    return sealed(ROSTER, saved.header, body, saved.version())


def _change_cells(lcg, saved):
    columns = [(code, column) for code, _, table in saved.tables() for column in table.values()]
    for code, column in lcg.picks(columns, lcg.pick([0, 1, 1, 2])):
        alike = [value for other, each in columns if other == code for value in each if value]
        value = lcg.pick([0, 1, lcg.pick(alike or [0]), lcg.pick(alike or [0]), lcg.pick(NUMBERS)])
        (column[lcg.below(len(column))],) = struct.unpack_from(
            code, (value % 2**64).to_bytes(8, "little")
        )


def _reshape(lcg, saved):
    """Changes the header and the columns together, so that the sizes still agree."""
    header = saved.header
    tables = [(key, table) for _, key, table in saved.tables() if table]
    name, new_name = lcg.pick(header["resources"] + header.get("effects", [])), lcg.pick(WORDS)
    match lcg.below(5):
        case 0:
            header["capacity"] = rows = lcg.pick([1, 2, 4, 6, 64, 65])
            for column in [column for _, table in tables for column in table.values()]:
                column[:] = (column * rows)[:rows]
        case 1:
            header["kinds"] = edited(lcg, header["kinds"])
        case action:  # a resource or an effect is removed, renamed or moved to the end
            for key, table in tables:
                if key and name in table:
                    column = table.pop(name)
                    if action > 2:
                        table[new_name if action == 3 else name] = column
                    header[key] = list(table)


def of_state(lcg, data):
    if not lcg.below(4):
        return of_any_format(lcg, data)
    header, fields = split(data)
    part = lcg.pick(header + [each for each in header if each["type"] == "roster"] * 3)
    field = lcg.pick(part["fields"])
    key = part["name"], field[0]
    if part["type"] == "roster" and lcg.below(8):
        fields[key] = of_roster(lcg, fields[key])
        field[2] = [len(fields[key])]
    elif lcg.below(3):
        fields[key] = overwritten(lcg, fields[key])
    else:  # another type and shape, with as many bytes as they need
        field[1] = lcg.pick(DTYPES) if lcg.below(4) else field[1]
        field[2] = lcg.picks(range(5), lcg.below(3)) if lcg.below(2) else field[2]
        width = int(re.match(r"\d*", field[1][2:])[0] or 8) * (4 if "U" in field[1] else 1)
        size = width * math.prod(field[2])
        fields[key] = ((fields[key] or b"\xff") * size)[:size]
    return sealed(STATE, header, b"".join(fields.values()))


def of_replay(lcg, data):
    header, body = opened(data)
    inputs_at, state_at = 8 * (header["ticks"] + 1), body.index(STATE)
    checksums, inputs, state = body[:inputs_at], body[inputs_at:state_at], body[state_at:]
    match lcg.below(10):
        case 0 | 1:
            return of_any_format(lcg, data)
        case 2:
            checksums = overwritten(lcg, checksums)
        case 3:
            inputs = overwritten(lcg, inputs)
        case 4:  # another length or width, with as many bytes as it needs
            key = lcg.pick(["ticks", "ticks", "players", "input_bytes"])
            header[key] = lcg.pick([0, 1, 2, 3, 4, 8, 30, 256])
            size = header["ticks"] * header["players"] * header["input_bytes"]
            inputs, checksums = (inputs * 256)[:size], (checksums * 256)[: 8 * header["ticks"] + 8]
        case 5:
            header["ticks"] = lcg.pick(NUMBERS)
        case _:
            state = of_state(lcg, state)
    return sealed(REPLAY, header, checksums + inputs + state)
