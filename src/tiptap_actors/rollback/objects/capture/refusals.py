"""This module words the error for objects that cannot be rolled back.

It lists every branch that has one, each at its highest point that holds nothing else of the
game's. So it names `game.window`, and not a handle deep within that.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from types import SimpleNamespace

from tiptap_actors.errors import printable
from tiptap_actors.rollback.objects.adapters.registry import is_the_games
from tiptap_actors.rollback.objects.capture.nodes import MISSING, Node
from tiptap_actors.rollback.objects.capture.paths import PathTree

_MOST_LISTED = 40
_PLACE = re.compile(r"\[[-0-9(), ]+\]")
_WAYS_OUT = (
    "Name {} in skip= if it belongs to this machine alone, give it in assets= if it never "
    "changes, or give a Part for its type in parts="
)


def refusal(tree: PathTree) -> TypeError:
    alike = defaultdict(list)  # such as one attribute of a thousand sprites
    for holder, step, cause in _Branches(tree).highest():
        pattern = _PLACE.sub("[]", tree.path_of(holder, step))
        alike[pattern, holder.info.cls, cause.info].append((holder, step, cause))
    lines = []
    for (holder, step, cause), *others in list(alike.values())[:_MOST_LISTED]:
        more = f" (and {len(others):,} more like it)" if others else ""
        is_itself = (step, cause) in tree.links[holder] or holder is cause
        within = "" if is_itself else f", because of {tree.path_of(cause)}"
        line = f"{tree.path_of(holder, step)}{more} cannot be rolled back{within}: {cause.handle}"
        lines.append(printable(line))
    if len(alike) == 1:
        return TypeError(f"{lines[0]}. {_WAYS_OUT.format('it')}")
    if len(alike) > _MOST_LISTED:
        lines.append(f"and {len(alike) - _MOST_LISTED:,} more")
    return TypeError("\n".join([*lines, _WAYS_OUT.format("each")]))


class _Branches:
    def __init__(self, tree: PathTree) -> None:
        self.tree = tree
        self.roots = [node for node, (parent, _) in tree.parents.items() if parent is None]
        classes = {node.info.cls for node in tree.parents if node.info.adapter.has_attributes}
        packages = {_package(root.info.cls) for root in self.roots}
        self.games = {cls for cls in classes if _is_of_the_game(cls, packages)}
        self.causes = self._causes()
        self.lost = self._lost()

    def highest(self) -> Iterator[tuple[Node, str, Node]]:
        """Each link from what can be kept to what cannot, and an object there that is refused."""
        yield from ((root, "", root) for root in self.roots if root.info.is_refused)
        met = set(waiting := list(self.roots))
        for holder in waiting:
            for step, child in self.tree.links[holder]:
                if child in self.lost:
                    yield holder, step, self.causes[child]
                elif child not in met:
                    met.add(child)
                    waiting.append(child)

    def _causes(self) -> dict[Node, Node]:
        """For each node, a refused one that it reaches through none of the game's instances."""
        holders = defaultdict(list)
        for holder, links in self.tree.links.items():
            for _, child in links:
                holders[child].append(holder)
        causes = {node: node for node in self.tree.parents if node.info.is_refused}
        for node in (waiting := list(causes)):
            for holder in () if self._is_the_games(node) else holders[node]:
                if holder not in causes:
                    causes[holder] = causes[node]
                    waiting.append(holder)
        return causes

    def _lost(self) -> set[Node]:
        """Those that hold something refused, and nothing else of the game's."""
        lost, with_the_games = set[Node](), set[Node | None]()
        for node, (parent, _) in reversed(self.tree.parents.items()):
            if node in self.causes and parent is not None:
                is_plain = node.info.adapter.style != "object" or node.info.cls is SimpleNamespace
                if is_plain or self._is_the_games(node):
                    is_lost = all(self._is_nothing_else(each, lost) for each in self._own(node))
                else:  # a library's numbers and lists are not the game's
                    is_lost = node not in with_the_games
                if is_lost or node.info.is_refused:
                    lost.add(node)
            if node not in lost and (self._is_the_games(node) or node in with_the_games):
                with_the_games.add(parent)
        return lost

    def _own(self, node: Node) -> list[object]:
        _, attributes, items = self.tree.frame.contents(node)
        return attributes + (items[1::2] if node.info.cls is dict else items)

    def _is_nothing_else(self, value: object, lost: set[Node]) -> bool:
        if type(value) is not Node:
            return value is None or value is MISSING
        return value in lost or value.info.is_refused or value.info.is_local

    def _is_the_games(self, node: Node) -> bool:
        return node.info.is_root or (node.info.cls in self.games and not node.info.is_refused)


def _is_of_the_game(cls: type, packages: set[str]) -> bool:
    """Not of an installed library, unless a root is of the same one."""
    file = str(getattr(sys.modules.get(cls.__module__), "__file__", ""))
    return is_the_games(cls) and ("-packages" not in file or _package(cls) in packages)


def _package(cls: type) -> str:
    return cls.__module__.partition(".")[0]
