# cython: boundscheck=False, wraparound=False
"""The encoder turns a frame into tokens, for a checksum or for a snapshot.

An *object* has identity, and is numbered when it is first met. A *value* has none, so equal ones
share one entry, which follows those of the values within it. An entry is a shape, the attributes,
the count of items and the items. `counted` says what the tokens of a checksum leave out.
"""

from typing import Any, Literal, TypeAlias

import msgspec
import numpy as np
from msgspec import Raw
from msgspec.msgpack import Ext
from xxhash import xxh3_64_intdigest

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.nodes import (
    LONG_INT,
    LOOSE_TEXT,
    MISSING,
    OBJECT,
    VALUE,
)
from tiptap_actors.rollback.objects.format.entries import Shape

Mode: TypeAlias = Literal["checksum", "released", "ranks", "snapshot"]

UNWANTED = (1 << 31) - 1
"""The number of a node that needs no digest. It is told by identity."""
_SKETCH_DEPTHS = 1, 2, 4
_UNMET, _IN_PROGRESS = -1, -2
_OBJECT, _VALUE = OBJECT, VALUE  # as C numbers
_encode = msgspec.msgpack.Encoder().encode


def packed(tokens: Any) -> bytes:
    try:
        return _encode(tokens)
    except (OverflowError, UnicodeEncodeError):
        return _encode(_packable(tokens))


def _packable(token: Any) -> Any:
    if type(token) is int and not -(1 << 63) <= token < 1 << 64:
        return Ext(LONG_INT, token.to_bytes(token.bit_length() // 8 + 1, "little", signed=True))
    if type(token) is str and token != token.encode(errors="ignore").decode():
        return Ext(LOOSE_TEXT, token.encode(errors="surrogatepass"))
    return [_packable(each) for each in token] if type(token) in (list, tuple) else token


class Packer:
    """It writes the tokens of one array as `packed` would, without keeping them in a list.

    That list, and an object for each link in it, were most of the time of a checksum.
    """

    def __init__(self, room: int = 64) -> None:
        self.count = self._size = 0
        self._use(np.empty(room, np.uint8))
        self._known: dict[str | int, bytes] = {}

    def put(self, token: Any) -> None:
        self.count += 1
        if type(token) is tuple and len(token) < 16:
            self._put_code(0x90 + len(token), 0, 0)
            for each in token:
                self._put_plain(each)
        else:
            self._put_plain(token)

    def put_count(self, number: int) -> None:
        """The number must not be negative."""
        self.count += 1
        self._put_unsigned(number)

    def put_link(self, code: int, number: int) -> None:
        self.count += 1
        at = self._reserve(6)
        cells = self._cells
        cells[at], cells[at + 1] = 0xD6, code
        for place in range(4):
            cells[at + 2 + place] = number >> 8 * place & 255

    def put_packed(self, data: bytes, count: int) -> None:
        self.count += count
        at = self._reserve(len(data))
        _arrays.store_bytes(self._cells, at, data)

    def size(self) -> int:
        """Return how many bytes have been written."""
        return self._size

    def take(self) -> bytes:
        """All that was written, after which it starts again."""
        data: bytes = self._buffer[: self._size].tobytes()
        self.count = self._size = 0
        return data

    def array(self) -> bytes:
        start = bytes([0x90 + self.count]) if self.count < 16 else b""
        width = 2 if self.count < 1 << 16 else 4
        start = start or bytes([0xDB + width // 2]) + int.to_bytes(self.count, width, "big")
        return b"".join([start, self._buffer[: self._size].data])

    def _put_plain(self, token: Any) -> None:
        number = _arrays.narrowed(token)
        if number >= 0:
            self._put_unsigned(number)
        elif type(token) is float:
            self._put_code(0xCB, 0, 0)
            at = self._reserve(8)
            _arrays.store_float(self._cells, at, token)
        elif token is None or type(token) is bool:
            self._put_code(0xC0 if token is None else 0xC3 if token else 0xC2, 0, 0)
        elif type(token) is str or type(token) is int:
            if (data := self._known.get(token)) is None:
                data = self._known[token] = packed(token)
            self.put_packed(data, 0)
        else:
            self.put_packed(packed(token), 0)

    def _put_unsigned(self, number: int) -> None:
        if number < 128:
            self._put_code(number, 0, 0)
        elif number < 256:
            self._put_code(0xCC, number, 1)
        elif number < 65536:
            self._put_code(0xCD, number, 2)
        elif number >> 32 == 0:
            self._put_code(0xCE, number, 4)
        else:
            self._put_code(0xCF, number, 8)

    def _put_code(self, code: int, number: int, width: int) -> None:
        """One byte, and then a number of so many bytes."""
        at = self._reserve(1 + width)
        cells = self._cells
        cells[at] = code
        for place in range(width):
            cells[at + width - place] = number >> 8 * place & 255

    def _reserve(self, size: int) -> int:
        if self._size + size >= self._room:
            self._grow(size)
        self._size += size
        return self._size - size

    def _grow(self, size: int) -> None:
        buffer = np.empty(2 * (self._size + size) + 4096, np.uint8)
        buffer[: self._size] = self._buffer[: self._size]
        self._use(buffer)

    def _use(self, buffer: Any) -> None:
        self._buffer, self._cells, self._room = buffer, _arrays.u8s(buffer), len(buffer)


class Encoder:
    """It writes what a checksum counts, or all that a snapshot holds.

    The mode "ranks" is a snapshot in which all equal values share an entry, as in a checksum.
    The mode "released" is a checksum in which a NaN counts by its bits, as it once did.

    A set's members go in the order of their contents. If that leaves a tie, `has_ties` is set, and
    the frame must be encoded again with `ranks`, which give every node a place.
    """

    def __init__(
        self, frame: nodes.Frame, mode: Mode, ranks: dict[nodes.Node, int] | None = None
    ) -> None:
        self.frame, self.ranks = frame, ranks
        self.for_checksum, self.keeps_identity = (
            mode in ("checksum", "released"),
            mode == "snapshot",
        )
        self.has_one_nan = mode == "checksum"
        self.shapes: dict[Shape, int] = {}
        self._shape_numbers: dict[nodes.KeyTable, tuple[int, int]] = {}
        self.objects: list[nodes.Node] = []
        self.values: list[list[nodes.Node]] = []
        self._objects_out, self._values_out = Packer(9 * len(frame.values) + 64), Packer()
        self._entry, self._member = Packer(), Packer()  # for one value, and one member of a set
        self.weights: list[int] = []
        """For a snapshot, how many values each value holds, itself and repeats included."""
        self.local_attributes: set[tuple[nodes.TypeInfo, str]] = set()
        """For a snapshot, the attributes that were left out because their values are skipped."""
        self.has_ties = False
        self._numbers_values_by_content = False
        self._value_numbers: dict[bytes, int] = {}

    def encode(self, roots: int) -> None:
        self.frame.index()
        for node in self.frame.nodes[:roots]:
            self._meet(node)
        done = 0
        while done < len(self.objects):
            self._write(self.objects[done], self._objects_out)
            done += 1

    def digests(self, numbers: list[int]) -> list[int]:
        """Return a hash of what each node of the frame itself holds.

        `numbers` has a number below 2^31 for each node, which stands for it in the objects that
        link to it. A link to a value counts by that value's contents. The hash is 0 for an asset,
        and for a node whose number is `UNWANTED`.
        """
        frame = self.frame
        frame.index()
        self._numbers_values_by_content = True
        for place in range(len(frame.nodes)):
            node = frame.nodes[place]
            if not node.info.by_value:
                node.number = numbers[place]
        ends = []
        for place in range(len(frame.nodes)):
            node = frame.nodes[place]
            if not node.info.is_asset and numbers[place] is not UNWANTED:
                self._write(node, self._objects_out)
            ends.append(self._objects_out.size())
        data = self._objects_out.take()
        digests = []
        start = 0
        for end in ends:
            digests.append(xxh3_64_intdigest(data[start:end]) if end > start else 0)
            start = end
        return digests

    def arrays(self) -> tuple[bytes, bytes]:
        """The objects and the values, as MessagePack."""
        return self._objects_out.array(), self._values_out.array()

    def _put(self, value: Any, out: Packer) -> None:
        if type(value) is not nodes.Node:
            out.put(self._plain_token(value))
        else:
            self._put_node(value, out)

    def _put_node(self, node: nodes.Node, out: Packer) -> None:
        if not (self.for_checksum and node.info.is_asset):
            if node.number < 0:
                self._meet(node)
            out.put_link(_VALUE if node.info.by_value else _OBJECT, node.number)
        elif node.info.is_scenery:
            out.put_packed(node.ready_handle(), 1)
        else:
            out.put(None)

    def _plain_token(self, value: Any) -> Any:
        if _arrays.is_simple(_arrays.borrowed(value)) and not _arrays.is_nan(
            _arrays.borrowed(value)
        ):
            return value
        if nodes.is_atom(value):
            return nodes.with_one_nan(value) if self.has_one_nan else value
        return value.for_checksum() if self.for_checksum else value.for_snapshot()

    def _meet(self, node: nodes.Node) -> None:
        if node.info.by_value:
            self._write_values(node)
        else:
            node.number = len(self.objects)
            self.objects.append(node)

    def _write_values(self, outermost: nodes.Node) -> None:
        """Innermost first, and without recursion."""
        stack = [outermost]
        while stack:
            node = stack[len(stack) - 1]
            if node.number == _UNMET:
                node.number = _IN_PROGRESS
                _, attributes, items = self.frame.contents(node)
                if node.info.is_set:
                    items = self._in_order(items)
                self._push_values(attributes + items, stack)
                continue
            stack.pop()
            if node.number == _IN_PROGRESS:
                self._write(node, self._entry)
                count, entry, number = self._entry.count, self._entry.take(), len(self.values)
                if self._numbers_values_by_content:
                    node.number = xxh3_64_intdigest(entry) >> 33
                    continue
                if not (self.keeps_identity and node.info.has_identity):
                    number = self._value_numbers.setdefault(entry, number)
                if number == len(self.values):
                    self.values.append([])
                    self._values_out.put_packed(entry, count)
                    if not self.for_checksum:
                        self.weights.append(self._weight(node))
                self.values[number].append(node)
                node.number = number

    def _weight(self, node: nodes.Node) -> int:
        _, attributes, items = self.frame.contents(node)
        weight = 1
        for value in attributes + items:
            if type(value) is nodes.Node:
                inner: nodes.Node = value
                weight += self.weights[inner.number] if inner.info.by_value else 0
        return min(weight, 1 << 30)

    def _push_values(self, contents: list[Any], stack: list[nodes.Node]) -> None:
        for value in reversed(contents):
            if type(value) is nodes.Node:
                node: nodes.Node = value
                if node.number == _IN_PROGRESS:
                    raise TypeError(
                        f"an immutable {node.info.name} holds itself, so it has no value"
                    )
                if node.number == _UNMET and node.info.by_value:
                    stack.append(node)

    def _write(self, node: nodes.Node, out: Packer) -> None:
        values = self.frame.values
        table: nodes.KeyTable = values[node.start]
        if self.for_checksum:
            self._write_counted(table, values, node.start + 1, out)
        else:
            self._write_stored(node.info, table, node.start + 1, out)
        start = node.start + 2 + table.count
        end = start + _arrays.count_in(values, start - 1) if node.info.has_items else start
        if node.info.is_scenery:
            self._write_items(list(node.read_items()), 0, 1, out)
        elif node.info.is_set:
            self._write_set(self._in_order(node.info.shared(values[start:end])), out)
        elif node.info.is_container and self.frame.has_locals:
            items = node.info.shared(values[start:end])
            self._write_items(items, 0, len(items), out)
        else:
            self._write_items(values, start, end, out)

    def _write_items(self, values: list[Any], start: int, end: int, out: Packer) -> None:
        out.put_count(end - start)
        for at in range(start, end):
            self._put(values[at], out)

    def _write_set(self, members: list[Any], out: Packer) -> None:
        """Members are met in the order given, and written in that of their tokens."""
        tokens: list[Any] = []
        for value in members:
            if type(value) is nodes.Node:
                self._put(value, self._member)
                tokens.append(Raw(self._member.take()))
            else:
                tokens.append(self._plain_token(value))
        out.put_count(len(tokens))
        for token in _sorted(tokens):
            out.put(token)

    def _write_stored(
        self, info: nodes.TypeInfo, table: nodes.KeyTable, start: int, out: Packer
    ) -> None:
        attributes, unset = self.frame.values[start : start + table.count], 0
        if nodes.has_local(attributes):
            for place in range(table.count):
                if nodes.has_local(attributes[place : place + 1]):
                    self.local_attributes.add((info, table.names[place]))
            names, attributes = info.stored(table, attributes)
            number = self._shape_number(info, names)
        else:  # then the table alone decides the shape
            if table not in self._shape_numbers:
                names = info.stored(table, attributes)[0]
                self._shape_numbers[table] = self._shape_number(info, names), len(names)
            number, count = self._shape_numbers[table]
            unset = count - table.count
        out.put(number)
        for value in attributes:
            self._put(value, out)
        for _ in range(unset):
            self._put(MISSING, out)

    def _shape_number(self, info: nodes.TypeInfo, attributes: tuple[str, ...]) -> int:
        shape = Shape(info.adapter.style, info.module, info.name, attributes, info.adapter.labels)
        return self.shapes.setdefault(shape, len(self.shapes))

    def _write_counted(
        self, table: nodes.KeyTable, values: list[Any], start: int, out: Packer
    ) -> None:
        """An attribute that is None counts as absent, since it may be about to hold a timeline."""
        signature = table.signature
        for place in range(table.count):
            if counts_as_absent(values[start + place]):
                signature ^= _arrays.narrowed(table.hashes[place])
        out.put_count(signature)
        for rank in range(table.count):
            value = values[start + _arrays.count_in(table.order, rank)]
            if not counts_as_absent(value):
                self._put(value, out)

    def _in_order(self, members: list[Any]) -> list[Any]:
        """A set's members in the order in which to meet them."""
        if not self.for_checksum:  # then scenery has entries, which are numbered as they are met
            members = sorted(members, key=_name_if_scenery)
        atoms: list[Any] = []
        others: list[Any] = []
        for each in members:
            (others if type(each) is nodes.Node and not each.info.is_asset else atoms).append(each)
        if len(others) < 2:
            return members
        if self.ranks is not None:
            return atoms + sorted(others, key=self.ranks.__getitem__)
        for depth in _SKETCH_DEPTHS:
            sketches: dict[Any, int] = {}
            by_sketch = {self._sketch(each, depth, sketches): each for each in others}
            if len(by_sketch) == len(others):
                return atoms + [by_sketch[sketch] for sketch in sorted(by_sketch)]
        self.has_ties = True
        return members

    def _sketch(self, value: Any, depth: int, sketches: dict[Any, int]) -> Any:
        """What a value holds, to some depth, with nothing that depends on the order of a set."""
        if type(value) is not nodes.Node:
            return self._plain_token(value) if nodes.is_atom(value) else value.for_checksum()
        node: nodes.Node = value
        if node.info.is_asset:
            return Raw(node.ready_handle()) if node.info.is_scenery else None
        if node.number >= 0 and not node.info.by_value:
            return node.number
        if depth == 0:
            return 0
        if (node, depth) not in sketches:
            table, attributes, items = self.frame.contents(node)
            inner = [self._sketch(each, depth - 1, sketches) for each in node.info.shared(items)]
            entry: list[Any] = [node.info.name, _sorted(inner) if node.info.is_set else inner]
            for place in table.order:
                sketch = self._sketch(attributes[place], depth - 1, sketches)
                if sketch is not None:
                    entry += table.hashes[place], sketch
            sketches[node, depth] = xxh3_64_intdigest(packed(entry))
        return sketches[node, depth]


def _name_if_scenery(value: Any) -> bytes:
    is_scenery = type(value) is nodes.Node and value.info.is_scenery
    return bytes(value.info.adapter.handle(value.live)) if is_scenery else b""


def _sorted(tokens: list[Any]) -> list[Any]:
    for token in tokens:
        if type(token) is not int:
            return sorted(tokens, key=packed)
    return sorted(tokens)


def counts_as_absent(value: Any) -> bool:
    if type(value) is not nodes.Node:
        return value is None or value is MISSING
    node: nodes.Node = value
    return node.info.is_asset and not node.info.is_scenery
