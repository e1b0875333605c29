"""Give each entry of a graph a *rank*: a place in an order that is the same in every process.

The encoder sorts a set's members by rank when they look alike to the depth that it checks. For
example, two equal bullets in a set differ if only one of them is also `game.target`.

The method is partition refinement. Entries start in *cells* by their class and the plain tokens
that they hold. A cell is split if its entries differ in how they link to, or are linked from, the
entries of some cell. That is repeated until no cell can be split. Entries that still share a cell
can trade places without changing the graph, so any one of them is moved to a cell of its own, and
the splitting goes on. In the end each entry is alone, and its cell's number is its rank.

Rings of identical objects can defeat this, since they may share a cell and not be interchangeable.
Checksums depend on the ranks, so the order in which cells are made must never change.
"""

from collections import defaultdict, deque
from typing import Any, TypeAlias

from tiptap_actors.rollback.objects.format.checksum_rules import counted_tokens, counts_as_none
from tiptap_actors.rollback.objects.format.entries import Ref
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.format.packing import pack

_Relation: TypeAlias = tuple[str, bool]
"""A link's role in the entry that holds it, and whether it is seen from that entry's end.
`checksum_rules.counted_tokens` defines roles."""


def rank_entries(graph: Graph) -> list[int]:
    """Return the rank of each entry. An asset that counts as None has the rank 0."""
    partition = _Partition(graph)
    partition.refine()
    for cell in partition.cells:  # the list grows during the loop
        while len(cell) > 1:
            partition.add_cell({cell.pop()})
            partition.refine()
    return partition.cell_numbers


class _Partition:
    """A graph's entries, divided into cells of those that have not yet been told apart."""

    def __init__(self, graph: Graph) -> None:
        self.cells: list[set[int]] = []
        self.cell_numbers = [0] * len(graph.entries)
        """The cell of each entry."""
        self._neighbours: list[list[tuple[_Relation, int]]] = [[] for _ in graph.entries]
        """For each entry, those that it links to and those that link to it."""
        self._unused_cells: deque[int] = deque()
        """The cells that have not yet been used to split the others."""

        root_names: dict[int, str] = {root: name for name, root in graph.roots.items()}
        by_contents = defaultdict(set)
        for number, entry in enumerate(graph.entries):
            plain_tokens = []
            for role, token in counted_tokens(graph, number):
                if type(token) is Ref:
                    self._neighbours[number].append(((role, True), token))
                    self._neighbours[token].append(((role, False), number))
                else:
                    plain_tokens.append(pack([role, token]))
            if not counts_as_none(graph, Ref(number)):
                contents = root_names.get(number, ""), entry.shape.name, *sorted(plain_tokens)
                by_contents[contents].add(number)

        for contents in sorted(by_contents):
            self.add_cell(by_contents[contents])

    def add_cell(self, entries: set[int]) -> None:
        """Make a new cell of these entries, which the caller has taken out of their old one."""
        cell_number = len(self.cells)
        for number in entries:
            self.cell_numbers[number] = cell_number
        self.cells.append(entries)
        self._unused_cells.append(cell_number)

    def refine(self) -> None:
        """Split cells until every cell has been used to split the others."""
        while self._unused_cells:
            self._split_by(self.cells[self._unused_cells.popleft()])

    def _split_by(self, splitter: set[int]) -> None:
        """Split each cell whose entries differ in their relations to the entries of `splitter`.

        Each group that leaves a cell becomes a new cell, and will be a splitter in its turn. What
        stays behind is not queued again: an entry's relations to it are those to the old cell less
        those to the new ones, so it could tell no more entries apart.
        """
        relations: dict[int, list[_Relation]] = defaultdict(list)
        for number in splitter:
            for relation, neighbour in self._neighbours[number]:
                if len(self.cells[self.cell_numbers[neighbour]]) > 1:
                    relations[neighbour].append(relation)

        # Neighbours stay together if they share a cell and have the same relations.
        groups: dict[tuple[Any, ...], set[int]] = defaultdict(set)
        for neighbour, own_relations in relations.items():
            groups[self.cell_numbers[neighbour], *sorted(own_relations)].add(neighbour)

        for key in sorted(groups):  # sorted, so that every process numbers the new cells alike
            cell_number = key[0]
            group = groups[key]
            if len(group) < len(self.cells[cell_number]):
                self.cells[cell_number] -= group
                self.add_cell(group)
