"""`State.profile` tells where the time of a tick goes.

Each part is timed. The time of the objects is then shared out by how much each one holds.
"""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tiptap_actors._compiled import COMPILED
from tiptap_actors.errors import printable
from tiptap_actors.rollback.objects.capture.nodes import Frame, Node
from tiptap_actors.rollback.objects.capture.paths import PathTree, extended
from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.parts.part import Part, PartList

_RUNS, _MOST_BRANCHES, _LEAST_SHARE = 5, 20, 0.01
# In units of one plain value, which takes about as long as this many bytes do.
_OBJECT_COST, _BYTES_A_VALUE = 4, 64
_UNCOMPILED = "uncompiled, and so many times slower; see docs/installing.md"


class Branch(NamedTuple):
    """What the game first reaches through a path. `[*]` stands for every member."""

    path: str
    objects: int
    share: float


@dataclass(frozen=True, repr=False)
class Profile:
    """What `State.profile` gives. It prints as a table."""

    seconds: float
    """To check, save and hash the state once, as a confirmed tick does."""
    branches: tuple[Branch, ...]
    """The heaviest first. Each includes those whose paths go on from its own."""

    def __repr__(self) -> str:
        lines = [f"{each.share:5.0%}  {each.objects:9,}  {each.path}" for each in self.branches]
        heading = f"{self.seconds * 1e3:.3f} ms a tick"
        if not COMPILED:
            heading += f" ({_UNCOMPILED})"
        return "\n".join([heading, "share    objects  path", *lines])


def profile_of(parts: PartList) -> Profile:
    times = [_seconds(part) for part in parts.parts]
    branches = []
    for name, part, seconds in zip(parts.names, parts.parts, times, strict=True):
        within = _branches(part) if isinstance(part, ObjectsPart) else [Branch(name, 1, 1)]
        branches += [
            each._replace(share=each.share * seconds / (sum(times) or 1)) for each in within
        ]
    heavy = sorted((b for b in branches if b.share >= _LEAST_SHARE), key=lambda b: -b.share)
    return Profile(sum(times), tuple(heavy[:_MOST_BRANCHES]))


def _seconds(part: Part) -> float:
    def once() -> float:
        start = time.perf_counter()
        part.matches(value := part.current() if isinstance(part, ObjectsPart) else part.save(None))
        part.digest(value, 0)
        return time.perf_counter() - start

    return min(once() for _ in range(_RUNS))


def _branches(part: ObjectsPart) -> Iterator[Branch]:
    tree = PathTree(frame := part.current(), part.writer.roots)
    paths, above = dict[Node | None, str]({None: ""}), dict[str, str]()
    costs, counts = Counter[str](), Counter[str]()
    for node, (parent, step) in tree.parents.items():
        is_member = (
            parent is not None and step.endswith("]") and not _is_by_name(tree, parent, step)
        )
        paths[node] = path = extended(paths[parent], "[*]" if is_member else step)
        above.setdefault(path, paths[parent])
        costs[path] += _cost(frame, node)
        counts[path] += 1
    for path, holder in reversed(above.items()):
        costs[holder] += costs[path]
        counts[holder] += counts[path]
    for path in above:
        if not path.endswith("[*]"):  # which would repeat its holder
            yield Branch(printable(path), counts[path], costs[path] / costs[""])


def _is_by_name(tree: PathTree, holder: Node, step: str) -> bool:
    """Whether it is a step such as `['walls']`, in a dictionary small enough to list."""
    return step[1] in "'\"" and len(tree.links[holder]) <= _MOST_BRANCHES


def _cost(frame: Frame, node: Node) -> int:
    _, attributes, items = frame.contents(node)
    size = sum(len(each) for each in attributes + items if type(each) in (bytes, str))
    own = 0 if node.info.is_asset else _OBJECT_COST
    return 1 + own + len(attributes) + len(items) + size // _BYTES_A_VALUE
