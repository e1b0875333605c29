"""`State.profile` tells where the time of a tick goes.

Each part is timed as a whole. Single objects are too quick to time, so the time of the objects part
is shared out by an estimate of each object's cost, which grows with how much the object holds.

Objects are grouped into *branches* by the path through which the game first reaches them. The
members of a container share one path, so `game.mobs[0].rect` and `game.mobs[1].rect` both count
towards `game.mobs[*].rect`, and also towards `game.mobs` and `game`.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from tiptap_actors._compiled import COMPILED
from tiptap_actors.errors import escape_controls
from tiptap_actors.rollback.objects.capture.nodes import Capture, Node
from tiptap_actors.rollback.objects.capture.paths import PathTree, extend_path
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.state.part_list import PartList

_TIMING_RUNS = 5
_MAX_BRANCHES = 20
_MIN_SHARE = 0.01  # a branch with less of the time than this is left out

# The unit of cost is the time that one plain value takes, such as a number.
_COST_OF_AN_OBJECT = 4
_BYTES_PER_UNIT_OF_COST = 64

_ANY_MEMBER = "[*]"
_ABOVE_THE_ROOTS = ""  # the path that holds all others
_UNCOMPILED = "uncompiled, and so many times slower; see docs/installing.md"


class Branch(NamedTuple):
    """All that the game first reaches through a path, in which `[*]` stands for every member.

    `objects` is how many objects that is, and `share` is their fraction of the time.
    """

    path: str
    objects: int
    share: float


@dataclass(frozen=True, repr=False)
class Profile:
    """What `State.profile` gives. It prints as a table."""

    seconds: float
    """The time to check, save and hash the state once, as a confirmed tick does."""
    branches: tuple[Branch, ...]
    """The heaviest first. Each includes the branches whose paths go on from its own."""

    def __repr__(self) -> str:
        heading = f"{self.seconds * 1e3:.3f} ms a tick"
        if not COMPILED:
            heading += f" ({_UNCOMPILED})"
        lines = [heading, "share    objects  path"]
        for branch in self.branches:
            lines.append(f"{branch.share:5.0%}  {branch.objects:9,}  {branch.path}")
        return "\n".join(lines)


def measure_profile(parts: PartList) -> Profile:
    """Time each part, and return the total with the heaviest branches."""
    # Each branch's share is at first of its own part's time.
    timed_parts: list[tuple[float, list[Branch]]] = []
    if parts.objects is not None:
        # A profile must change nothing, and this part's `save` may rebuild the game's sets in
        # another order. So `current` is timed in its place.
        seconds = _time_part(parts.objects, take_value=parts.objects.current)
        timed_parts.append((seconds, _branches_of_objects(parts.objects)))
    for name, part in parts.plain.items():
        seconds = _time_part(part, take_value=partial(part.save, None))
        timed_parts.append((seconds, [Branch(name, objects=1, share=1)]))

    total_seconds = sum(seconds for seconds, _ in timed_parts)
    heavy_branches = []
    for seconds, branches in timed_parts:
        for branch in branches:
            share = branch.share * seconds / (total_seconds or 1)
            if share >= _MIN_SHARE:
                heavy_branches.append(branch._replace(share=share))

    heavy_branches.sort(key=lambda branch: branch.share, reverse=True)
    return Profile(total_seconds, tuple(heavy_branches[:_MAX_BRANCHES]))


def _time_part(part: Part, take_value: Callable[[], object]) -> float:
    """Return the seconds needed to take, compare and hash a part's value, at best of a few runs."""
    durations = []
    for _ in range(_TIMING_RUNS):
        start = time.perf_counter()
        value = take_value()
        part.matches(value)
        part.digest(value, 0)
        durations.append(time.perf_counter() - start)
    return min(durations)


def _branches_of_objects(part: ObjectsPart) -> list[Branch]:
    """Return a branch for each path among the objects, with its share of their estimated cost."""
    capture = part.current()
    tree = PathTree(capture, part.writer.roots)

    # Give each object its path, and add it to that path's totals. Parents come before children.
    path_of_node: dict[Node | None, str] = {None: _ABOVE_THE_ROOTS}
    parent_paths: dict[str, str] = {}
    costs = Counter[str]()
    counts = Counter[str]()
    for node, (parent, label) in tree.parents.items():
        if parent is not None and _is_one_of_many(tree, parent, label):
            label = _ANY_MEMBER
        path = extend_path(path_of_node[parent], label)
        path_of_node[node] = path
        parent_paths.setdefault(path, path_of_node[parent])
        costs[path] += _estimate_cost(capture, node)
        counts[path] += 1

    # Add each path's totals to its parent's, children first.
    for path, parent_path in reversed(parent_paths.items()):
        costs[parent_path] += costs[path]
        counts[parent_path] += counts[path]

    total_cost = costs[_ABOVE_THE_ROOTS]
    return [
        Branch(escape_controls(path), counts[path], costs[path] / total_cost)
        for path in parent_paths
        if not path.endswith(_ANY_MEMBER)  # such a line would repeat its container's
    ]


def _is_one_of_many(tree: PathTree, holder: Node, label: str) -> bool:
    """Return whether a label such as `[3]` leads to a member that deserves no line of its own.

    A member keeps its line if it has a name, as `['walls']` has, in a dictionary small enough to
    list.
    """
    if not label.endswith("]"):
        return False
    has_name = label[1] in "'\""
    return not has_name or len(tree.links[holder]) > _MAX_BRANCHES


def _estimate_cost(capture: Capture, node: Node) -> int:
    """Return the cost of one object, without the other objects that it refers to."""
    _, attributes, items = capture.contents(node)
    values = attributes + items
    byte_count = sum(len(value) for value in values if type(value) in (bytes, str))

    cost = 1 + len(values) + byte_count // _BYTES_PER_UNIT_OF_COST
    if not node.info.is_asset:  # an asset, such as an image, is only referred to
        cost += _COST_OF_AN_OBJECT
    return cost
