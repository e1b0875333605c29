# cython: boundscheck=False, wraparound=False
"""The encoder turns a frame into tokens, for a checksum or for a snapshot.

An *object* has identity, and is numbered when it is first met. A *value* has none, so equal ones
share one entry, which follows those of the values within it. An entry is a shape, the attributes,
the count of items and the items. `counted` says what the tokens of a checksum leave out.
"""

from typing import Any, Literal, TypeAlias

import msgspec
from msgspec.msgpack import Ext
from xxhash import xxh3_64_intdigest

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.frames import nodes
from tiptap_actors.rollback.objects.frames.nodes import LONG_INT, LOOSE_TEXT, MISSING, OBJECT, VALUE
from tiptap_actors.rollback.objects.stored.entries import Shape

Mode: TypeAlias = Literal["checksum", "released", "ranks", "snapshot"]

_SKETCH_DEPTHS = 1, 2, 4
_IN_PROGRESS = object()
_encode = msgspec.msgpack.Encoder().encode
_object_tokens: list[Ext] = []  # making them anew would be a third of a checksum's time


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


def _reference(code: int, number: int) -> Ext:
    return Ext(code, number.to_bytes(4, "little"))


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
        self.object_tokens: list[Any] = []
        self.value_tokens: list[Any] = []
        self.weights: list[int] = []
        """For a snapshot, how many values each value holds, itself and repeats included."""
        self.has_ties = False
        self._value_numbers: dict[bytes, int] = {}

    def encode(self, roots: int) -> None:
        self.frame.index()
        for node in self.frame.nodes[:roots]:
            self._meet(node)
        done = 0
        while done < len(self.objects):
            self._write(self.objects[done], self.object_tokens)
            done += 1

    def _token(self, value: Any) -> Any:
        if type(value) is nodes.Node:
            node: nodes.Node = value
            return self._meet(node) if node.token is None else node.token
        if _arrays.is_simple(_arrays.borrowed(value)) and not _arrays.is_nan(
            _arrays.borrowed(value)
        ):
            return value
        if nodes.is_atom(value):
            return nodes.with_one_nan(value) if self.has_one_nan else value
        return value.for_checksum() if self.for_checksum else value.for_snapshot()

    def _meet(self, node: nodes.Node) -> Any:
        if node.info.by_value:
            self._write_values(node)
        elif not self.for_checksum or not node.info.is_asset:
            number = len(self.objects)
            while number >= len(_object_tokens):
                _object_tokens.append(_reference(OBJECT, len(_object_tokens)))
            node.token = _object_tokens[number]
            self.objects.append(node)
        elif node.info.is_scenery:
            node.token = node.ready_handle()
        return node.token

    def _write_values(self, outermost: nodes.Node) -> None:
        """Innermost first, and without recursion."""
        stack = [outermost]
        while stack:
            node = stack[len(stack) - 1]
            if node.token is None:
                node.token = _IN_PROGRESS
                _, attributes, items = self.frame.contents(node)
                if node.info.is_set:
                    items = self._in_order(items)
                self._push_values(attributes + items, stack)
                continue
            stack.pop()
            if node.token is _IN_PROGRESS:
                entry: list[Any] = []
                self._write(node, entry)
                number = len(self.values)
                if not (self.keeps_identity and node.info.has_identity):
                    number = self._value_numbers.setdefault(packed(entry), number)
                if number == len(self.values):
                    self.values.append([])
                    self.value_tokens += entry
                    if not self.for_checksum:
                        self.weights.append(self._weight(entry))
                self.values[number].append(node)
                node.token = _reference(VALUE, number)

    def _weight(self, entry: list[Any]) -> int:
        weight = 1
        for token in entry:
            if type(token) is Ext and token.code == VALUE:
                weight += self.weights[int.from_bytes(token.data, "little")]
        return min(weight, 1 << 30)

    def _push_values(self, contents: list[Any], stack: list[nodes.Node]) -> None:
        for value in reversed(contents):
            if type(value) is nodes.Node:
                node: nodes.Node = value
                if node.token is _IN_PROGRESS:
                    raise TypeError(
                        f"an immutable {node.info.name} holds itself, so it has no value"
                    )
                if node.token is None and node.info.by_value:
                    stack.append(node)

    def _write(self, node: nodes.Node, out: list[Any]) -> None:
        values = self.frame.values
        table: nodes.KeyTable = values[node.start]
        if self.for_checksum:
            self._write_counted(table, node.start + 1, out)
        else:
            self._write_stored(node.info, table, node.start + 1, out)
        if node.info.is_scenery:
            out += 1, *node.read_items()
        elif node.info.has_items:
            self._write_items(node, table, values, out)
        else:
            out.append(0)

    def _write_items(
        self, node: nodes.Node, table: nodes.KeyTable, values: list[Any], out: list[Any]
    ) -> None:
        start = node.start + 2 + table.count
        end = start + _arrays.count_in(values, start - 1)
        if node.info.is_set:
            items = self._in_order(node.info.shared(values[start:end]))
            out.append(len(items))
            out += _sorted([self._token(value) for value in items])
        elif node.info.is_container and self.frame.has_locals:
            items = node.info.shared(values[start:end])
            out.append(len(items))
            self._write_tokens(items, 0, len(items), out)
        else:
            out.append(values[start - 1])
            self._write_tokens(values, start, end, out)

    def _write_tokens(self, values: list[Any], start: int, end: int, out: list[Any]) -> None:
        for at in range(start, end):
            out.append(self._token(values[at]))

    def _write_stored(
        self, info: nodes.TypeInfo, table: nodes.KeyTable, start: int, out: list[Any]
    ) -> None:
        attributes, unset = self.frame.values[start : start + table.count], 0
        if nodes.has_local(attributes):
            names, attributes = info.stored(table, attributes)
            number = self._shape_number(info, names)
        else:  # then the table alone decides the shape
            if table not in self._shape_numbers:
                names = info.stored(table, attributes)[0]
                self._shape_numbers[table] = self._shape_number(info, names), len(names)
            number, count = self._shape_numbers[table]
            unset = count - table.count
        out.append(number)
        for value in attributes:
            out.append(self._token(value))
        for _ in range(unset):
            out.append(self._token(MISSING))

    def _shape_number(self, info: nodes.TypeInfo, attributes: tuple[str, ...]) -> int:
        shape = Shape(info.adapter.style, info.module, info.name, attributes, info.adapter.labels)
        return self.shapes.setdefault(shape, len(self.shapes))

    def _write_counted(self, table: nodes.KeyTable, start: int, out: list[Any]) -> None:
        """An attribute that is None counts as absent, since it may be about to hold a timeline."""
        values, order, at, left_out = self.frame.values, table.order, len(out), 0
        out.append(table.signature)
        for rank in range(table.count):
            place = _arrays.count_in(order, rank)
            token = self._token(values[start + place])
            if token is None:
                left_out ^= _arrays.narrowed(table.hashes[place])
            else:
                out.append(token)
        if left_out:
            out[at] = _arrays.narrowed(table.signature) ^ left_out

    def _in_order(self, members: list[Any]) -> list[Any]:
        """A set's members in the order in which to meet them."""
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
            return self._token(value) if nodes.is_atom(value) else value.for_checksum()
        node: nodes.Node = value
        if node.info.is_asset:
            return node.ready_handle() if node.info.is_scenery else None
        if node.token is not None and not node.info.by_value:
            return int.from_bytes(node.token.data, "little")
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


def _sorted(tokens: list[Any]) -> list[Any]:
    for token in tokens:
        if type(token) is not int:
            return sorted(tokens, key=packed)
    return sorted(tokens)
