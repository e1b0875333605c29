"""This module names an object by the way to it from a root, such as `game.mobs[3].rect`.

A *path* is a root's name followed by *steps*, each written as Python would write it:

    .rect           an attribute, or an item that its adapter labels
    [3]             a member of a list or of another sequence
    ['imp']         a dictionary's value, if its key is an atom
    .values()[3]    a dictionary's value, if its key is any other object
    .keys()[3]      such a key itself

Paths appear in error messages. The names of constants and of scenery are made of the same steps,
and snapshots store those names, so the text of a step is part of the stored format. That includes
the way in which `errors.short_repr` shortens a long key.
"""

from collections.abc import Iterator, Mapping

from tiptap_actors.errors import escape_controls, short_repr
from tiptap_actors.rollback.objects.adapters.base import as_pairs
from tiptap_actors.rollback.objects.capture.nodes import Capture, Node, is_atom

_LONGEST_PATH = 200
_ELLIPSIS = "..."


def attribute_step(name: str) -> str:
    return f".{name}"


def position_step(position: int) -> str:
    return f"[{position}]"


def key_step(position: int) -> str:
    """Return the step to the key at this position of a dictionary."""
    return f".keys()[{position}]"


def value_step(key: object, position: int) -> str:
    """Return the step to the value with this key, which is at this position of a dictionary."""
    return f"[{short_repr(key)}]" if is_atom(key) else value_position_step(position)


def value_position_step(position: int) -> str:
    """Return the step to a dictionary's value whose key cannot name it."""
    return f".values()[{position}]"


def extend_path(path: str, step: str) -> str:
    """Return the path with a step added. A path longer than `_LONGEST_PATH` loses its middle."""
    path += step
    if len(path) <= _LONGEST_PATH:
        return path

    half = _LONGEST_PATH // 2
    return path[: half - len(_ELLIPSIS)] + _ELLIPSIS + path[-half:]


class PathTree:
    """The shortest path from a root to each node of a capture.

    A node's parent is the first node that leads to it in a breadth-first search from the roots.
    """

    def __init__(self, capture: Capture, roots: Mapping[str, int]) -> None:
        """`roots` gives, by name, the position of each root among the capture's nodes."""
        capture.index()
        self.capture = capture
        self.links = {node: list(self._links_of(node)) for node in capture.nodes}
        """For each node, the nodes that it refers to, each after the step that leads there."""
        self.parents: dict[Node, tuple[Node | None, str]] = {}
        """For each node, its parent and the step from there. A root has None and its name. The
        nodes that are nearest to a root come first."""

        for name, position in roots.items():
            self.parents.setdefault(capture.nodes[position], (None, name))

        queue = list(self.parents)
        for node in queue:  # which grows meanwhile
            for step, child in self.links[node]:
                if child not in self.parents:
                    self.parents[child] = node, step
                    queue.append(child)

    def steps_to(self, node: Node | None) -> list[str]:
        """Return the name of the node's root, followed by the steps from there to the node."""
        steps = []
        while node is not None:
            node, step = self.parents[node]
            steps.append(step)
        return steps[::-1]

    def path_of(self, node: Node, step: str = "") -> str:
        """Return the node's path as text for a message, with one more step if that is given."""
        path = "".join(self.steps_to(node))
        return escape_controls(extend_path(path, step))

    def _links_of(self, node: Node) -> Iterator[tuple[str, Node]]:
        """Yield the step to each node that this one refers to, with that node."""
        table, attributes, items = self.capture.contents(node)
        labels = node.info.adapter.labels
        named_values = *zip(table.names, attributes, strict=True), *zip(labels, items, strict=False)
        for name, value in named_values:
            if type(value) is Node:
                yield attribute_step(name), value

        members = items[len(labels) :]
        if node.info.adapter.style == "dict":
            for position, (key, value) in enumerate(as_pairs(members)):
                if type(key) is Node:
                    yield key_step(position), key
                if type(value) is Node:
                    yield value_step(key, position), value
        else:
            for position, member in enumerate(members):
                if type(member) is Node:
                    yield position_step(position), member
