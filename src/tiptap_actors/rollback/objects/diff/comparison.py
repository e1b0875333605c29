"""A comparison walks two graphs side by side, and names each place at which they disagree.

The walk goes by breadth. Comparing two links pairs their objects and queues them, and comparing two
entries compares each of their attributes and members. An object is paired only once. If a later
link leads to a paired object on one side, and not to its partner on the other, that is a difference
in itself: the two games share their objects in different ways.

Throughout, `left` and `right` are corresponding things from the two graphs.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from typing import TypeAlias

from tiptap_actors.rollback.objects.adapters import parts
from tiptap_actors.rollback.objects.capture import scenery
from tiptap_actors.rollback.objects.capture.nodes import MISSING
from tiptap_actors.rollback.objects.diff.alignment import Pair, align
from tiptap_actors.rollback.objects.diff.sides import Pairing, Place, Side
from tiptap_actors.rollback.objects.format.checksum_rules import counted_items
from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.parts import stored_arrays
from tiptap_actors.rollback.parts.differences import MAX_DIFFERENCES, Difference, distinguish_nans
from tiptap_actors.rollback.parts.records import Record

CompareRecords: TypeAlias = Callable[[Record, Record], list[Difference]]
_ArrayIndex: TypeAlias = int | tuple[int, ...] | None


class Comparison:
    """One comparison of two graphs.

    `compare_records` compares arrays, and parts such as rosters, that lie among the objects.
    """

    def __init__(self, left: Graph, right: Graph, compare_records: CompareRecords) -> None:
        self._left = Side(left, is_left=True)
        self._right = Side(right, is_left=False)
        self._compare_records = compare_records
        self._differences: list[Difference] = []
        self._queued_values: set[tuple[int, int]] = set()
        self._queued_entries: deque[tuple[Place, int, int]] = deque()
        self._postponed_links: deque[tuple[Place, Ref, Ref]] = deque()

    def differences(self) -> list[Difference]:
        """Walk the graphs and return their differences, up to `MAX_DIFFERENCES`."""
        left_roots = self._left.graph.roots
        right_roots = self._right.graph.roots
        # The groups in `assets=` go last, so that a group's path is through the game if it can be.
        names = sorted(
            left_roots | right_roots, key=lambda name: (name == scenery.ASSETS_ROOT, name)
        )
        for name in names:
            left = left_roots.get(name, MISSING)
            right = right_roots.get(name, MISSING)
            self._compare_tokens(Place(name, ""), left, right)

        while len(self._differences) < MAX_DIFFERENCES:
            if self._queued_entries:
                self._compare_entries(*self._queued_entries.popleft())
            elif self._postponed_links:
                self._compare_tokens(*self._postponed_links.popleft())
            else:
                break
        return self._differences

    # Reporting

    def _report(self, place: Place, left: object, right: object, index: _ArrayIndex = None) -> None:
        if len(self._differences) < MAX_DIFFERENCES:
            field = place.path.removeprefix(".")
            self._differences.append(Difference(place.root, field, index, left, right))

    def _report_tokens(self, place: Place, left: Token, right: Token) -> None:
        """Report that two tokens differ. Numbers that print alike are shown with their bits."""
        left_value = self._left.value_to_report(left)
        right_value = self._right.value_to_report(right)
        bits = self._left.number_bytes(left), self._right.number_bytes(right)
        if all(bits):
            left_value, right_value = distinguish_nans(left_value, right_value, bits)
        self._report(place, left_value, right_value)

    # Comparing tokens

    def _compare_tokens(self, place: Place, left: Token, right: Token) -> None:
        """Report two tokens if they differ, or queue their entries if they are links."""
        if self._left.counts_as_none(left) and self._right.counts_as_none(right):
            return
        if type(left) is type(right) is tuple and len(left) == len(right):
            for position in range(len(left)):
                self._compare_tokens(place.then(f"[{position}]"), left[position], right[position])
        elif type(left) is type(right) is Ref:
            self._compare_links(place, left, right)
        elif self._left.summary(left) != self._right.summary(right):
            self._report_tokens(place, left, right)

    def _compare_links(self, place: Place, left: Ref, right: Ref) -> None:
        """Report links to unlike types. Otherwise pair their objects or compare their values."""
        left_shape = self._left.graph.entries[left].shape
        right_shape = self._right.graph.entries[right].shape
        is_object = self._left.is_object(left)
        is_same_type = (
            left_shape.style == right_shape.style
            and left_shape.name == right_shape.name
            and left_shape.labels == right_shape.labels
            and is_object == self._right.is_object(right)
        )

        if not is_same_type:
            self._report_tokens(place, left, right)
        elif is_object:
            self._pair_objects(place, left, right)
        elif left_shape.style in ("name", "array", "asset"):
            # An enum member, a NumPy number or a piece of scenery differs as a whole.
            if self._left.summary(left) != self._right.summary(right):
                self._report_tokens(place, left, right)
        elif (left, right) not in self._queued_values:
            self._queued_values.add((left, right))
            self._queued_entries.append((place, left, right))

    def _pair_objects(self, place: Place, left: Ref, right: Ref) -> None:
        """Pair two objects and queue them, or report it if either is paired with another."""
        left_pairing = self._left.pairings.get(left)
        if left_pairing is None and right not in self._right.pairings:
            self._left.pairings[left] = Pairing(right, place)
            self._right.pairings[right] = Pairing(left, place)
            self._queued_entries.append((place, left, right))
        elif left_pairing is None or left_pairing.partner != right:
            left_target = self._left.describe_target(left)
            right_target = self._right.describe_target(right)
            self._report(place, left_target, right_target)

    def _compare_attributes(self, place: Place, left: Token, right: Token) -> None:
        """Compare an attribute's tokens, unless they seem to lead to two different objects.

        If `target` is one alien on the left and another on the right, pairing those two would
        report all their attributes. So such links wait until the lists have paired the aliens, and
        the only difference is then which alien `target` is.
        """
        if type(left) is type(right) is Ref:
            left_summary = self._left.summary(left)
            right_summary = self._right.summary(right)
            is_shared = self._left.link_counts[left] > 1 or self._right.link_counts[right] > 1
            has_equal_elsewhere = (
                left_summary in self._right.all_summaries
                or right_summary in self._left.all_summaries
            )
            if left_summary != right_summary and is_shared and has_equal_elsewhere:
                self._postponed_links.append((place, left, right))
                return
        self._compare_tokens(place, left, right)

    def _compare_members(self, place: Place, left: Token, right: Token) -> None:
        """Compare two members of a container. MISSING stands for a member that one side lacks.

        A member that is None differs from a missing one, although an attribute that is None does
        not.
        """
        if left is MISSING or right is MISSING:
            self._report_tokens(place, left, right)
        else:
            self._compare_tokens(place, left, right)

    # Comparing entries

    def _compare_entries(self, place: Place, left_number: int, right_number: int) -> None:
        """Compare the attributes and then the items of two entries of the same type."""
        left = self._left.graph.entries[left_number]
        right = self._right.graph.entries[right_number]
        left_fields = left._replace(items=counted_items(left)).named_tokens()
        right_fields = right._replace(items=counted_items(right)).named_tokens()
        for name in left_fields | right_fields:
            left_token = left_fields.get(name, MISSING)
            right_token = right_fields.get(name, MISSING)
            self._compare_attributes(place.then(f".{name}"), left_token, right_token)

        style = left.shape.style
        if style in ("array", "part"):
            for difference in self._compare_records(record_of(left), record_of(right)):
                inner_place = place.then(f".{difference.field}") if difference.field else place
                self._report(inner_place, difference.left, difference.right, difference.index)
        elif style == "list":
            self._compare_lists(place, left.members, right.members)
        elif style == "set":
            self._compare_sets(place, left.members, right.members)
        elif style == "dict":
            self._compare_dicts(place, left, right)

    def _compare_lists(self, place: Place, left: list[Token], right: list[Token]) -> None:
        """Line up two lists and compare their members. A path has the position on the left."""
        for left_position, right_position in self._align(left, right):
            position = right_position if left_position is None else left_position
            left_member = _token_at(left, left_position)
            right_member = _token_at(right, right_position)
            self._compare_members(place.then(f"[{position}]"), left_member, right_member)

    def _compare_sets(self, place: Place, left: list[Token], right: list[Token]) -> None:
        """Match the members of two sets, compare each pair, and report those with no partner."""
        for left_position, right_position in self._match_keys(left, right):
            left_member = _token_at(left, left_position)
            right_member = _token_at(right, right_position)
            step = self._step_for_key(left_member, right_member)
            self._compare_members(place.then(step), left_member, right_member)

    def _compare_dicts(self, place: Place, left: Entry, right: Entry) -> None:
        """Match the keys of two dictionaries, and compare their order, the keys and the values."""
        left_keys = left.keys
        right_keys = right.keys
        left_values = left.members[1::2]
        right_values = right.members[1::2]
        pairs = self._match_keys(left_keys, right_keys)
        self._compare_key_order(place, left_keys, pairs)

        for left_position, right_position in pairs:
            left_key = _token_at(left_keys, left_position)
            right_key = _token_at(right_keys, right_position)
            if left_position is not None and right_position is not None:
                self._compare_tokens(place.then(f".keys()[{left_position}]"), left_key, right_key)

            step = self._step_for_key(left_key, right_key)
            left_value = _token_at(left_values, left_position)
            right_value = _token_at(right_values, right_position)
            self._compare_members(place.then(step), left_value, right_value)

    def _compare_key_order(self, place: Place, left_keys: list[Token], pairs: list[Pair]) -> None:
        """Report the first place at which the keys that both sides have are in another order."""
        partners = {left: right for left, right in pairs if left is not None and right is not None}
        in_right_order = sorted(partners, key=partners.__getitem__)
        for position, other_position in zip(partners, in_right_order, strict=True):
            if position != other_position:
                key_on_left = self._left.value_to_report(left_keys[position])
                key_on_right = self._left.value_to_report(left_keys[other_position])
                self._report(place.then(f".keys()[{position}]"), key_on_left, key_on_right)
                return

    def _step_for_key(self, left: Token, right: Token) -> str:
        """Return a step such as `['imp']`, from the left key unless that is missing."""
        if left is MISSING:
            return f"[{self._right.graph.describe(right)}]"
        return f"[{self._left.graph.describe(left)}]"

    # Lining up members

    def _align(self, left: list[Token], right: list[Token]) -> Iterator[Pair]:
        """Line up two lists of tokens by their summaries, and failing that by their features."""

        def count_common_features(left_position: int, right_position: int) -> int:
            left_features = self._left.features(left[left_position])
            right_features = self._right.features(right[right_position])
            return len(left_features & right_features)

        left_summaries = list(map(self._left.summary, left))
        right_summaries = list(map(self._right.summary, right))
        return align(left_summaries, right_summaries, count_common_features)

    def _match_keys(self, left: list[Token], right: list[Token]) -> list[Pair]:
        """Return the positions of the left keys with their partners, and then of the other keys.

        Equal keys are matched first. The keys that remain are matched in order if they are objects,
        since an object that has changed is still the same key.
        """
        partners = self._match_equal_keys(left, right)
        partners |= self._match_changed_objects(left, right, partners)

        pairs: list[Pair] = [(position, partners.get(position)) for position in range(len(left))]
        matched_right = set(partners.values())
        pairs += [
            (None, position) for position in range(len(right)) if position not in matched_right
        ]
        return pairs

    def _match_equal_keys(self, left: list[Token], right: list[Token]) -> dict[int, int]:
        """Return, by a key's position on the left, the position of an equal key on the right."""
        unmatched: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, key in enumerate(right):
            unmatched[self._right.key_identity(key)].append(position)

        partners = {}
        for position, key in enumerate(left):
            if equal_keys := unmatched[self._left.key_identity(key)]:
                partners[position] = equal_keys.popleft()
        return partners

    def _match_changed_objects(
        self, left: list[Token], right: list[Token], partners: dict[int, int]
    ) -> dict[int, int]:
        """Return more partners, by lining up the keys that are objects and have none yet."""
        matched_right = set(partners.values())
        left_positions = [
            position
            for position, key in enumerate(left)
            if position not in partners and self._left.is_object(key)
        ]
        right_positions = [
            position
            for position, key in enumerate(right)
            if position not in matched_right and self._right.is_object(key)
        ]

        left_objects = [left[position] for position in left_positions]
        right_objects = [right[position] for position in right_positions]
        return {
            left_positions[left_index]: right_positions[right_index]
            for left_index, right_index in self._align(left_objects, right_objects)
            if left_index is not None and right_index is not None
        }


def _token_at(tokens: list[Token], position: int | None) -> Token:
    return MISSING if position is None else tokens[position]


def record_of(entry: Entry) -> Record:
    """Return an array's or a part's entry as the record that it would be as a part of a State."""
    if entry.shape.style == "part":
        return parts.record_in(entry.items)
    array = stored_arrays.unpack(entry.items)
    return Record("array", dict(stored_arrays.innermost_fields(array)))
