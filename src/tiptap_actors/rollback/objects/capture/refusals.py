"""This module finds what cannot be rolled back in a capture, and words the errors.

Refused objects
---------------
The object that a walk refuses is often a handle deep inside some library's object, which the game's
author has never heard of. The error should name what the author can put in `skip=`. So it names the
highest object above the refused one that holds nothing else of the game's: `game.window`, and not
`game.window._context.handle`. Such an object is called *unsavable* here. One error lists them all.

For an open file, the error is put together from three pieces:

    game.log cannot be rolled back:     `_describe` words the place.
    it is of type TextIOWrapper.        `walker.new_node` words the reason.
    Name it in skip= if ...             `_WAYS_OUT` is the remedy.

The remedy is the same for every type. No list names the refused types: the catalog refuses any
class that keeps state in C and has no adapter, such as that of a file or of a Python generator.
An adapter can also refuse an object, with a reason of its own, by raising an error in its `handle`.
So to give one type advice of its own, write an `Adapter` that has only a `handle`, which raises
TypeError with that advice. List the adapter in `adapters.lookup`. The remedy follows the advice.

Weak references
---------------
A capture keeps all its objects alive. If a step drops an object that a weak reference points at,
the reference stays alive too, where in plain Python it would die. So a step that leaves an object
held only weakly is an error, unless something outside the state holds that object.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from types import SimpleNamespace
from typing import NamedTuple

from tiptap_actors.errors import escape_controls
from tiptap_actors.rollback.objects.adapters.containers import owner_of
from tiptap_actors.rollback.objects.capture.nodes import MISSING, Capture, Node
from tiptap_actors.rollback.objects.capture.paths import PathTree
from tiptap_actors.rollback.objects.introspection.own_modules import is_the_games

_MOST_LISTED = 40
_NUMERIC_STEP = re.compile(r"\[[-0-9(), ]+\]")  # such as [3] or [(4, -1)]
_WAYS_OUT = (
    "Name {} in skip= if it belongs to this machine alone, give it in assets= if it never "
    "changes, or give a Part for its type in parts="
)


class _Problem(NamedTuple):
    """A link from an object that can be rolled back to one that is unsavable."""

    holder: Node
    step: str
    """The step from the holder to the unsavable object. It is empty for a refused root."""
    cause: Node
    """A refused object at the end of that step, or somewhere below."""


def refused_objects_error(tree: PathTree) -> TypeError:
    """Return the error for a capture that has refused objects, with a line for each place."""
    # Problems that differ only in an index share a line, as for one attribute of many sprites.
    alike = defaultdict(list)
    for problem in _ProblemFinder(tree).problems():
        pattern = _NUMERIC_STEP.sub("[]", tree.path_of(problem.holder, problem.step))
        alike[pattern, problem.holder.info.cls, problem.cause.info].append(problem)

    lines = [_describe(tree, problems) for problems in list(alike.values())[:_MOST_LISTED]]
    if len(alike) == 1:
        return TypeError(f"{lines[0]}. {_WAYS_OUT.format('it')}")
    if len(alike) > _MOST_LISTED:
        lines.append(f"and {len(alike) - _MOST_LISTED:,} more")
    return TypeError("\n".join([*lines, _WAYS_OUT.format("each")]))


def _describe(tree: PathTree, problems: list[_Problem]) -> str:
    """Return one line for problems that are alike. It names the first and counts the rest."""
    holder, step, cause = problems[0]
    other_count = len(problems) - 1
    more = f" (and {other_count:,} more like it)" if other_count else ""

    is_refused_itself = (step, cause) in tree.links[holder] or holder is cause
    because = "" if is_refused_itself else f", because of {tree.path_of(cause)}"

    path = tree.path_of(holder, step)
    reason = cause.handle  # a refused node has the reason in place of a handle
    return escape_controls(f"{path}{more} cannot be rolled back{because}: {reason}")


class _ProblemFinder:
    """Works out which objects of a capture are unsavable, and which links lead to them."""

    def __init__(self, tree: PathTree) -> None:
        self._tree = tree
        self._roots = [node for node, (parent, _) in tree.parents.items() if parent is None]

        classes = {node.info.cls for node in tree.parents if node.info.adapter.has_attributes}
        root_packages = {_package_of(root.info.cls) for root in self._roots}
        self._game_classes = {cls for cls in classes if _is_game_class(cls, root_packages)}

        self._causes = self._find_causes()
        self._unsavable = self._find_unsavable()

    def problems(self) -> Iterator[_Problem]:
        """Yield each refused root, and each link to an unsavable object from one that is not."""
        for root in self._roots:
            if root.info.is_refused:
                yield _Problem(root, "", root)

        queue = list(self._roots)
        met = set(queue)
        for holder in queue:  # which grows meanwhile
            for step, child in self._tree.links[holder]:
                if child in self._unsavable:
                    yield _Problem(holder, step, self._causes[child])
                elif child not in met:
                    met.add(child)
                    queue.append(child)

    def _find_causes(self) -> dict[Node, Node]:
        """Return, for each node that leads to a refused one, the nearest such refused node.

        The search goes upwards from the refused nodes, and stops at the game's own instances.
        """
        holders = defaultdict(list)
        for holder, links in self._tree.links.items():
            for _, child in links:
                holders[child].append(holder)

        causes = {node: node for node in self._tree.parents if node.info.is_refused}
        queue = list(causes)
        for node in queue:  # which grows meanwhile
            if self._is_game_object(node):
                continue
            for holder in holders[node]:
                if holder not in causes:
                    causes[holder] = causes[node]
                    queue.append(holder)
        return causes

    def _find_unsavable(self) -> set[Node]:
        """Return the nodes, other than roots, that are refused or hold nothing else of the game's.

        It takes the nodes farthest from the roots first, so that children come before parents.
        """
        unsavable: set[Node] = set()
        above_game_objects: set[Node | None] = set()
        for node, (parent, _) in reversed(self._tree.parents.items()):
            is_game_object = self._is_game_object(node)
            is_above_game_object = node in above_game_objects

            if node not in self._causes or parent is None:
                is_unsavable = False
            elif node.info.is_refused:
                is_unsavable = True
            elif is_game_object or _is_plain_holder(node):
                is_unsavable = self._holds_no_state(node, unsavable)
            else:
                # It is a library's object, whose numbers and lists are not the game's state.
                is_unsavable = not is_above_game_object

            if is_unsavable:
                unsavable.add(node)
            elif is_game_object or is_above_game_object:
                above_game_objects.add(parent)
        return unsavable

    def _holds_no_state(self, node: Node, unsavable: set[Node]) -> bool:
        """Return whether all that a node holds is None, unset, local, refused or unsavable."""
        _, attributes, items = self._tree.capture.contents(node)
        if node.info.cls is dict:
            items = items[1::2]  # its keys do not count

        for value in attributes + items:
            if type(value) is Node:
                if not (value in unsavable or value.info.is_refused or value.info.is_local):
                    return False
            elif value is not None and value is not MISSING:
                return False
        return True

    def _is_game_object(self, node: Node) -> bool:
        """Return whether a node is a root, or a savable instance of one of the game's classes."""
        if node.info.is_root:
            return True
        return node.info.cls in self._game_classes and not node.info.is_refused


def _is_plain_holder(node: Node) -> bool:
    """Return whether a node is a container or a namespace, whose contents the game chose."""
    return node.info.adapter.style != "object" or node.info.cls is SimpleNamespace


def _is_game_class(cls: type, root_packages: set[str]) -> bool:
    """Return whether a class is the game's. An installed one is if a root is of its package."""
    file = str(getattr(sys.modules.get(cls.__module__), "__file__", ""))
    is_installed = "-packages" in file  # as in site-packages or dist-packages
    return is_the_games(cls) and (not is_installed or _package_of(cls) in root_packages)


def _package_of(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def ids_of_weak_targets(capture: Capture) -> set[int]:
    """Return the ids of the objects that the capture's weak references depend on."""
    references = (node for node in capture.nodes[capture.first_weak :] if node.info.is_weak)
    # A weak reference's only item is its target.
    return {id(owner_of(reference.items[0])) for reference in references}


def held_only_weakly(capture: Capture) -> list[Node]:
    """Return the nodes of the weak references' targets that the roots do not also hold strongly.

    Classes, plain functions and assets are left out, since they have holders outside the state.
    """
    if capture.first_weak == len(capture.nodes):
        return []

    target_ids = ids_of_weak_targets(capture)
    return [
        node
        for node in capture.nodes[capture.first_weak :]
        if id(node.live) in target_ids and node.info.adapter.style not in ("asset", "name")
    ]


def weak_target_error(path: str) -> TypeError:
    """Return the error for a step that left the object at this path held only weakly."""
    return TypeError(
        f"{path} is held only by a weak reference. Saved ticks would keep it alive where plain "
        "Python frees it. Remove the reference when the game drops the object, or keep an id in "
        "its place"
    )
