"""A set's members need an order that is the same in every process, so each entry gets a rank.

Entries start in classes by what they hold. A class is split by how its entries link to those of
another, until none can be. Entries that still share a class can trade places without changing the
graph, so any one of them may be put first. (Rings of identical objects can defeat this.)
"""

from collections import defaultdict, deque
from typing import Any

from tiptap_actors.rollback.objects.format.counted import counted, counts_as_none
from tiptap_actors.rollback.objects.format.encoder import packed
from tiptap_actors.rollback.objects.format.entries import Ref
from tiptap_actors.rollback.objects.format.graph import Graph


class _Classes:
    def __init__(self, graph: Graph) -> None:
        self.links: list[list[tuple[tuple[str, bool], int]]] = [[] for _ in graph.entries]
        self.members: list[set[int]] = []
        self.class_of = [0] * len(graph.entries)
        self.waiting: deque[int] = deque()
        by_content, roots = defaultdict(set), {at: name for name, at in graph.roots.items()}
        for at, entry in enumerate(graph.entries):
            content = []
            for role, token in counted(graph, at):
                if type(token) is Ref:
                    self.links[at].append(((role, True), token))
                    self.links[token].append(((role, False), at))
                else:
                    content.append(packed([role, token]))
            is_asset = counts_as_none(graph, Ref(at))
            by_content[is_asset, roots.get(Ref(at), ""), entry.shape.name, *sorted(content)].add(at)
        for key in sorted(by_content):
            if not key[0]:
                self.add(by_content[key])

    def add(self, members: set[int]) -> None:
        for at in members:
            self.class_of[at] = len(self.members)
        self.waiting.append(len(self.members))
        self.members.append(members)

    def refine(self) -> None:
        while self.waiting:
            links_of = defaultdict(list)
            for at in self.members[self.waiting.popleft()]:
                for role, other in self.links[at]:
                    if len(self.members[self.class_of[other]]) > 1:
                        links_of[other].append(role)
            groups: dict[Any, set[int]] = defaultdict(set)
            for other, roles in links_of.items():
                groups[self.class_of[other], *sorted(roles)].add(other)
            for key in sorted(groups):
                old = self.members[key[0]]
                if len(groups[key]) < len(old):
                    old -= groups[key]
                    self.add(groups[key])


def ranks(graph: Graph) -> list[int]:
    classes = _Classes(graph)
    classes.refine()
    for members in classes.members:  # which grows meanwhile
        while len(members) > 1:
            classes.add({members.pop()})
            classes.refine()
    return classes.class_of
