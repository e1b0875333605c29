"""This module gives the objects of a frame their paths, such as `game.mobs[3].rect`."""

from collections.abc import Iterator, Mapping

from tiptap_actors.errors import printable, short_repr
from tiptap_actors.rollback.objects.adapters.base import paired
from tiptap_actors.rollback.objects.capture.nodes import Frame, Node

_LONGEST_PATH = 200


class PathTree:
    """Each node hangs from the first that leads to it, in a search by breadth from the roots."""

    def __init__(self, frame: Frame, roots: Mapping[str, int]) -> None:
        """`roots` has each one's place in the frame."""
        frame.index()
        self.frame = frame
        self.links = {node: list(self._links_of(node)) for node in frame.nodes}
        self.parents: dict[Node, tuple[Node | None, str]] = {}
        """With the step from it, or for a root with its name. The nearest come first."""
        for name, at in roots.items():
            self.parents.setdefault(frame.nodes[at], (None, name))
        for node in (waiting := list(self.parents)):
            for step, child in self.links[node]:
                if child not in self.parents:
                    self.parents[child] = node, step
                    waiting.append(child)

    def steps_to(self, node: Node | None) -> list[str]:
        steps = []
        while node is not None:
            node, step = self.parents[node]
            steps.append(step)
        return steps[::-1]

    def path_of(self, node: Node, step: str = "") -> str:
        return printable(extended("".join(self.steps_to(node)), step))

    def _links_of(self, node: Node) -> Iterator[tuple[str, Node]]:
        table, attributes, items = self.frame.contents(node)
        labels = node.info.adapter.labels
        named = *zip(table.names, attributes, strict=True), *zip(labels, items, strict=False)
        yield from ((f".{name}", each) for name, each in named if type(each) is Node)
        members = items[len(labels) :]
        if node.info.adapter.style != "dict":
            yield from ((f"[{at}]", each) for at, each in enumerate(members) if type(each) is Node)
            return
        for at, (key, value) in enumerate(paired(members)):
            if type(key) is Node:
                yield f".keys()[{at}]", key
            if type(value) is Node:
                yield f".values()[{at}]" if type(key) is Node else f"[{short_repr(key)}]", value


def extended(path: str, step: str) -> str:
    """A long path loses its middle, so that a linked list's paths stay small."""
    path += step
    if len(path) <= _LONGEST_PATH:
        return path
    return f"{path[: _LONGEST_PATH // 2 - 3]}...{path[-_LONGEST_PATH // 2 :]}"
