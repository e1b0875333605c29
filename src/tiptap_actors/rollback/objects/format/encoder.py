# cython: boundscheck=False, wraparound=False
"""The encoder turns a capture into tokens, for a checksum or for a snapshot.

It gives each node of the capture an entry number, which it keeps in `node.number`, and writes each
entry as a shape, the attributes, the count of items and the items.

- An *object* gets the next object number when a link to it is first written, and joins a queue. So
  the objects are written breadth first from the roots.
- A *value* is written as soon as it is met, after the values within it. If an earlier value has the
  same bytes, the two share an entry.

Equal games must give equal bytes, and so their objects must be met in the same order. Sets are the
difficulty, since Python's order for them differs between processes. The encoder sorts the members
of a set by their *sketches*, which are hashes of what they hold to a few steps. If two members
still tie, it sets `has_ties`. The writer then ranks every node with `set_order`, which is slower,
and encodes the capture again.

`checksum_rules` lists what the tokens of a checksum leave out.
"""

from typing import Any, Literal, TypeAlias

from msgspec import Raw
from xxhash import xxh3_64_intdigest

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.nodes import MISSING, OBJECT, VALUE
from tiptap_actors.rollback.objects.format import packing
from tiptap_actors.rollback.objects.format.entries import Shape

Mode: TypeAlias = Literal["checksum", "v0_2", "ranks", "snapshot"]
"""What the tokens are for.

    checksum  Only what a checksum counts.
    v0_2      The same, but a NaN counts by its bits, as it did in release 0.2.
    snapshot  All that a snapshot holds.
    ranks     A snapshot in which all equal values share an entry, as they do in a checksum. It is
              the input of `set_order`.
"""

NO_DIGEST = (1 << 31) - 1
"""The number that tells `Encoder.digests` to skip a node. It is compared with `is`, so a hash that
happens to equal it is not mistaken for it."""

# What `node.number` holds before the node has an entry. Indexing a capture sets the first.
_UNNUMBERED = -1
_IN_PROGRESS = -2

# Copies that the .pxd declares as C integers.
_OBJECT = OBJECT
_VALUE = VALUE

_SKETCH_DEPTHS = 1, 2, 4  # tried in turn until no members tie; checksums depend on these
_USUAL_TOKEN_BYTES = 9  # a float's size, which is enough for most tokens
_MAX_RECORDED_WEIGHT = 1 << 30  # a cap, since a weight can double with each level of nesting


class Encoder:
    """Encodes one capture, once: call either `encode` or `digests`.

    `ranks` orders the members of sets, if an earlier attempt had ties.
    """

    def __init__(
        self, capture: nodes.Capture, mode: Mode, ranks: dict[nodes.Node, int] | None = None
    ) -> None:
        self._capture = capture
        self._ranks = ranks
        self._is_checksum = mode in ("checksum", "v0_2")
        self._keeps_equal_values_apart = mode == "snapshot"
        self._unifies_nans = mode == "checksum"
        self._is_making_digests = False

        self.shapes: dict[Shape, int] = {}
        """For a snapshot, the number of each shape."""
        self.objects: list[nodes.Node] = []
        """The node of each object, by its number."""
        self.values: list[list[nodes.Node]] = []
        """The nodes that share each value's entry, by its number among the values."""
        self.weights: list[int] = []
        """For a snapshot, how many values each value holds, itself and repeats included.
        `entries.MAX_KEY_WEIGHT` limits this for a dictionary's key or a set's member."""
        self.local_attributes: set[tuple[nodes.TypeInfo, str]] = set()
        """For a snapshot, the attributes that were left out because their values are skipped."""
        self.has_ties = False
        """Whether some set's members could not be ordered, so that the tokens are unreliable."""

        # The entries of the objects and of the values. The capacity is an estimate: a packer grows.
        self._objects_out = packing.Packer(_USUAL_TOKEN_BYTES * len(capture.values) + 64)
        self._values_out = packing.Packer()
        # One value's entry, until it is known whether an earlier value has the same bytes.
        self._value_scratch = packing.Packer()
        # The link to one member of a set, which is written out only once the tokens are sorted.
        self._member_scratch = packing.Packer()
        # By the bytes of its entry, the number of each value that equal values may share.
        self._value_numbers: dict[bytes, int] = {}
        # For each key table, its shape's number and how many of the shape's attributes are unset.
        self._shapes_by_table: dict[nodes.KeyTable, tuple[int, int]] = {}

    def encode(self, root_count: int) -> None:
        """Write an entry for each of the capture's first nodes, and for all that those reach."""
        self._capture.index()
        for root in self._capture.nodes[:root_count]:
            self._assign_number(root)

        written_count = 0
        while written_count < len(self.objects):  # writing an object queues those that it holds
            self._write_entry(self.objects[written_count], self._objects_out)
            written_count += 1

    def arrays(self) -> tuple[bytes, bytes]:
        """Return the objects and the values that `encode` wrote, as two MessagePack arrays."""
        return self._objects_out.array(), self._values_out.array()

    def digests(self, numbers: list[int]) -> list[int]:
        """Return a hash of each node's own entry, in the order of the capture's nodes.

        `numbers` has a number below 2^31 for each node, which stands for it in the entries that
        link to it. A link to a value counts by that value's contents instead. The hash is 0 for an
        asset, and for a node whose number is `NO_DIGEST`.
        """
        capture = self._capture
        capture.index()
        self._is_making_digests = True
        for position in range(len(capture.nodes)):
            node = capture.nodes[position]
            if not node.info.by_value:
                node.number = numbers[position]

        ends = []
        for position in range(len(capture.nodes)):
            node = capture.nodes[position]
            if not node.info.is_asset and numbers[position] is not NO_DIGEST:
                self._write_entry(node, self._objects_out)
            ends.append(self._objects_out.size())

        data = self._objects_out.take()
        digests = []
        start = 0
        for end in ends:
            digests.append(xxh3_64_intdigest(data[start:end]) if end > start else 0)
            start = end
        return digests

    # Writing one entry

    def _write_entry(self, node: nodes.Node, out: packing.Packer) -> None:
        """Write a node's shape or signature, its attributes, its count of items and its items."""
        # From `node.start` on, the capture has the key table, the attributes, and for a type with
        # items their count and the items.
        captured = self._capture.values
        table: nodes.KeyTable = captured[node.start]
        if self._is_checksum:
            self._write_checksum_attributes(table, captured, node.start + 1, out)
        else:
            self._write_snapshot_attributes(node.info, table, node.start + 1, out)

        count_position = node.start + 1 + table.count
        start = count_position + 1
        end = start
        if node.info.has_items:
            end += _arrays.count_in(captured, count_position)

        if node.info.is_scenery:  # its one item is its name, which the capture does not hold
            self._write_items(list(node.read_items()), 0, 1, out)
        elif node.info.is_set:
            members = node.info.without_local_entries(captured[start:end])
            self._write_set(self._order_members(members), out)
        elif node.info.is_container and self._capture.has_locals:
            unskipped = node.info.without_local_entries(captured[start:end])
            self._write_items(unskipped, 0, len(unskipped), out)
        else:
            self._write_items(captured, start, end, out)

    def _write_checksum_attributes(
        self, table: nodes.KeyTable, captured: list[Any], start: int, out: packing.Packer
    ) -> None:
        """Write a signature in place of a shape, and then the attributes in order of their names.

        The signature is the XOR of the hashes of the class and of the attribute names. So an
        attribute that counts as absent is taken out of it by another XOR.
        """
        signature = table.signature
        for position in range(table.count):
            if counts_as_absent(captured[start + position]):
                signature ^= _arrays.as_c_integer(table.hashes[position])
        out.put_unsigned(signature)

        for i in range(table.count):
            position = _arrays.count_in(table.order, i)
            value = captured[start + position]
            if not counts_as_absent(value):
                self._write_token(value, out)

    def _write_snapshot_attributes(
        self, info: nodes.TypeInfo, table: nodes.KeyTable, start: int, out: packing.Packer
    ) -> None:
        """Write the number of the entry's shape, and a token for each attribute of that shape.

        A shape lacks the attributes whose values are of a skipped type. It ends with those that the
        class expects and this instance has not set.
        """
        attributes = self._capture.values[start : start + table.count]
        if nodes.has_local(attributes):
            for position in range(table.count):
                if nodes.has_local(attributes[position : position + 1]):
                    self.local_attributes.add((info, table.names[position]))
            names, attributes = info.attributes_for_snapshot(table, attributes)
            shape_number = self._shape_number(info, names)
            unset_count = 0  # `attributes` has MISSING for them already
        else:  # the usual case, in which the key table alone decides the shape
            if table not in self._shapes_by_table:
                names = info.attributes_for_snapshot(table, attributes)[0]
                shape_number = self._shape_number(info, names)
                self._shapes_by_table[table] = shape_number, len(names) - table.count
            shape_number, unset_count = self._shapes_by_table[table]

        out.put(shape_number)
        for value in attributes:
            self._write_token(value, out)
        for _ in range(unset_count):
            self._write_token(MISSING, out)

    def _shape_number(self, info: nodes.TypeInfo, attributes: tuple[str, ...]) -> int:
        """Return the number of a class's shape with these attributes, adding it if it is new."""
        shape = Shape(info.adapter.style, info.module, info.name, attributes, info.adapter.labels)
        return self.shapes.setdefault(shape, len(self.shapes))

    def _write_items(self, items: list[Any], start: int, end: int, out: packing.Packer) -> None:
        """Write the count of `items[start:end]`, and then each of them."""
        out.put_unsigned(end - start)
        for position in range(start, end):
            self._write_token(items[position], out)

    def _write_set(self, members: list[Any], out: packing.Packer) -> None:
        """Number the members in the order given, and then write their count and sorted tokens."""
        tokens: list[Any] = []
        for member in members:
            if type(member) is nodes.Node:
                self._write_token(member, self._member_scratch)
                tokens.append(Raw(self._member_scratch.take()))
            else:
                tokens.append(self._plain_token(member))

        out.put_unsigned(len(tokens))
        for token in _sort_tokens(tokens):
            out.put(token)

    # Writing one token

    def _write_token(self, value: Any, out: packing.Packer) -> None:
        """Write the token for one of the capture's attributes or items."""
        if type(value) is nodes.Node:
            self._write_link(value, out)
        else:
            out.put(self._plain_token(value))

    def _write_link(self, node: nodes.Node, out: packing.Packer) -> None:
        """Write a link to a node. A checksum has nil for an asset, and a name for scenery."""
        has_entry = not (self._is_checksum and node.info.is_asset)
        if has_entry:
            if node.number < 0:
                self._assign_number(node)
            out.put_link(_VALUE if node.info.by_value else _OBJECT, node.number)
        elif node.info.is_scenery:
            out.put_packed(node.ready_handle(), 1)  # scenery's handle is its packed name
        else:
            out.put(None)

    def _plain_token(self, value: Any) -> Any:
        """Return the token for a captured value that is not a node: an atom or an `Opaque`."""
        is_simple = _arrays.is_simple(_arrays.borrowed(value))
        if is_simple and not _arrays.is_nan(_arrays.borrowed(value)):
            return value
        if nodes.is_atom(value):
            return nodes.with_one_nan(value) if self._unifies_nans else value
        return value.for_checksum() if self._is_checksum else value.for_snapshot()

    # Numbering objects and values

    def _assign_number(self, node: nodes.Node) -> None:
        """Give a node its number. An object is queued, and a value is written at once."""
        if node.info.by_value:
            self._write_nested_values(node)
        else:
            node.number = len(self.objects)
            self.objects.append(node)

    def _write_nested_values(self, outermost: nodes.Node) -> None:
        """Write a value and the unwritten values within it, the innermost first.

        Values may nest to any depth, so this keeps its own stack. A node comes to the top twice:
        first to push the values that it holds, and then to be written.
        """
        stack = [outermost]
        while stack:
            node = stack[len(stack) - 1]  # negative indexes are turned off in this module
            if node.number == _UNNUMBERED:
                node.number = _IN_PROGRESS
                _, attributes, items = self._capture.contents(node)
                if node.info.is_set:
                    items = self._order_members(items)
                self._push_unwritten_values(attributes + items, stack)
            else:
                stack.pop()
                if node.number == _IN_PROGRESS:  # else it was pushed twice, and is written already
                    self._write_value(node)

    def _push_unwritten_values(self, contents: list[Any], stack: list[nodes.Node]) -> None:
        """Push the values among `contents`, with the first on top. Raise TypeError for a cycle."""
        for value in reversed(contents):
            if type(value) is nodes.Node:
                node: nodes.Node = value
                if node.number == _IN_PROGRESS:
                    raise TypeError(
                        f"an immutable {node.info.name} holds itself, so it has no value"
                    )
                if node.number == _UNNUMBERED and node.info.by_value:
                    stack.append(node)

    def _write_value(self, node: nodes.Node) -> None:
        """Number a value whose inner values have numbers, and add its entry if that is new."""
        self._write_entry(node, self._value_scratch)
        token_count = self._value_scratch.count
        entry = self._value_scratch.take()
        if self._is_making_digests:
            node.number = xxh3_64_intdigest(entry) >> 33  # 31 bits, to fit in a link
            return

        number = len(self.values)
        may_share_entry = not (self._keeps_equal_values_apart and node.info.has_identity)
        if may_share_entry:
            number = self._value_numbers.setdefault(entry, number)
        if number == len(self.values):
            self.values.append([])
            self._values_out.put_packed(entry, token_count)
            if not self._is_checksum:
                self.weights.append(self._weight(node))
        self.values[number].append(node)
        node.number = number

    def _weight(self, node: nodes.Node) -> int:
        """Return 1 for a value itself, plus the weight of each value that it holds."""
        _, attributes, items = self._capture.contents(node)
        weight = 1
        for value in attributes + items:
            if type(value) is nodes.Node:
                inner: nodes.Node = value
                if inner.info.by_value:
                    weight += self.weights[inner.number]
        return min(weight, _MAX_RECORDED_WEIGHT)

    # Ordering the members of a set

    def _order_members(self, members: list[Any]) -> list[Any]:
        """Return a set's members in the order in which to number them, or set `has_ties`."""
        if not self._is_checksum:  # in a snapshot, scenery has entries and so needs an order too
            members = sorted(members, key=_scenery_name)

        plain_members: list[Any] = []  # atoms and assets
        linked_members: list[Any] = []
        for member in members:
            if type(member) is nodes.Node and not member.info.is_asset:
                linked_members.append(member)
            else:
                plain_members.append(member)
        if len(linked_members) < 2:
            return members
        if self._ranks is not None:
            return plain_members + sorted(linked_members, key=self._ranks.__getitem__)

        for depth in _SKETCH_DEPTHS:
            cache: dict[tuple[nodes.Node, int], int] = {}
            by_sketch = {self._sketch(member, depth, cache): member for member in linked_members}
            if len(by_sketch) == len(linked_members):
                return plain_members + [by_sketch[sketch] for sketch in sorted(by_sketch)]
        self.has_ties = True
        return members

    def _sketch(self, value: Any, depth: int, cache: dict[tuple[nodes.Node, int], int]) -> Any:
        """Return a token that sums up a captured value, looking `depth` links deep.

        The result is the same in every process. An object that has a number already is summed up by
        that number, and any other node by a hash of its class, its items and its attributes.
        """
        if type(value) is not nodes.Node:
            return self._plain_token(value) if nodes.is_atom(value) else value.for_checksum()

        node: nodes.Node = value
        if node.info.is_asset:
            return Raw(node.ready_handle()) if node.info.is_scenery else None
        if node.number >= 0 and not node.info.by_value:
            return node.number
        if depth == 0:
            return 0
        if (node, depth) in cache:
            return cache[node, depth]

        table, attributes, items = self._capture.contents(node)
        item_sketches = [
            self._sketch(item, depth - 1, cache) for item in node.info.without_local_entries(items)
        ]
        if node.info.is_set:
            item_sketches = _sort_tokens(item_sketches)
        tokens: list[Any] = [node.info.name, item_sketches]
        for position in table.order:
            sketch = self._sketch(attributes[position], depth - 1, cache)
            if sketch is not None:
                tokens += table.hashes[position], sketch

        sketch = xxh3_64_intdigest(packing.pack(tokens))
        cache[node, depth] = sketch
        return sketch


def counts_as_absent(value: Any) -> bool:
    """Return whether a checksum leaves out an attribute that has this captured value.

    It leaves out unset attributes, and assets other than scenery. Instances of skipped types count
    as assets. It leaves out None too, because one machine may be about to put something skipped
    there, such as a timeline.
    """
    if type(value) is not nodes.Node:
        return value is None or value is MISSING
    node: nodes.Node = value
    return node.info.is_asset and not node.info.is_scenery


def _scenery_name(value: Any) -> bytes:
    """Return the packed name of a captured value that is scenery, or else no bytes."""
    if type(value) is nodes.Node and value.info.is_scenery:
        return bytes(value.info.adapter.handle(value.live))
    return b""


def _sort_tokens(tokens: list[Any]) -> list[Any]:
    """Return the tokens sorted by value if all are integers, and otherwise by their bytes."""
    for token in tokens:
        if type(token) is not int:
            return sorted(tokens, key=packing.pack)
    return sorted(tokens)
