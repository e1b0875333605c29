"""Random graphs of every type that rolls back, random changes, and a plain reading of both."""

import array
import dataclasses
import enum
import functools
import itertools
import random
import types
from collections import Counter, OrderedDict, defaultdict, deque
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import msgspec
import numpy as np
import pytest

from tiptap_actors import WORLD, Resources, Respawn, Roster, Rules

attrs, pygame = pytest.importorskip("attrs"), pytest.importorskip("pygame")

RULES = Rules.loads("[resources.health]\nmax = 60000")


class Plain:
    def chase(self):
        return self

    def flee(self):
        return self


class Slotted:
    __slots__ = ("a", "b")


class Mixed(Slotted):
    pass


class Bag(list):
    pass


@dataclasses.dataclass(eq=False)
class Data:
    a: object = 0
    b: object = 0


class Struct(msgspec.Struct, eq=False):
    a: object = 0
    b: object = 0


@attrs.define(eq=False)
class Attrs:
    a: object = 0
    b: object = 0


@dataclasses.dataclass(frozen=True)
class Frozen:
    a: object
    b: object


class Pair(NamedTuple):
    a: object
    b: object


class Mood(enum.Enum):
    CALM, ANGRY = "calm", "angry"


class Keys(enum.IntFlag):
    UP, FIRE = 1, 2


class Ship(pygame.sprite.Sprite):
    pass


def closure_over(value):
    return lambda: value


INSTANCES = Plain, Slotted, Mixed, Data, Struct, Attrs, types.SimpleNamespace, Ship
TYPES = [*INSTANCES, Bag, Frozen, Pair, Mood, Keys, closure_over]
MAKERS = [
    *INSTANCES * 2,
    *[list, dict, set] * 2,
    *(Bag, OrderedDict, Counter, deque, bytearray, Resources, Respawn, itertools.count),
    *(pygame.sprite.Group, pygame.Vector2, pygame.Vector3),
    lambda: pygame.Rect(1, 2, 3, 4),
    lambda: pygame.FRect(0.5, 2, 3, 4),
    lambda: pygame.Color(1, 2, 3),
    lambda: defaultdict(list),
    lambda: deque(maxlen=40),
    lambda: array.array("i", [1, 2]),
    lambda: itertools.count(1 << 70, 3),
    lambda: np.zeros((2, 3), ">i4"),
    lambda: np.zeros(2, [("at", "f4", 2), ("on", "?")]),
    lambda: np.full(2, None),
    lambda: random.Random(5),
    lambda: np.random.default_rng(5),
    lambda: Roster(RULES, 2),
]
ATOMS = [
    *(0, 1, -1, -2, 1 << 63, -(1 << 80), 0.0, -0.0, 1.5, float("inf"), True, False),
    *("", "é", "\udc80", b"\0", (), (1, 2.0), tuple(range(20)), 2j, range(3)),
    *(Decimal("0.10"), Fraction(1, 3), Mood.CALM, Keys.UP | Keys.FIRE, np.float32(0.5)),
    *(np.int64(7), np.True_, Plain, Plain.flee),
]
_HASHED_BY_ID = Plain, Slotted, Mixed, Data, Struct, Attrs, Ship


class World:
    """A random graph below `root`, made from the mutable objects in `pool`."""

    def __init__(self, lcg, size=25):
        self.lcg = lcg
        self.marks = itertools.count(100)
        self.root = Plain()
        self.root.spare = Roster(RULES, 2)  # without one, a roster cannot be made from bytes
        self.pool = [lcg.pick(MAKERS)() for _ in range(size)]
        self.root.things = lcg.picks(self.pool, size // 3)
        for _ in range(4 * size):
            self.shuffle()

    def key(self):
        """Return a random hashable value, which may hold an object of the pool."""
        keys = [each for each in self.pool if isinstance(each, _HASHED_BY_ID)]
        key = self.lcg.pick(keys if keys and self.lcg.below(2) else ATOMS)
        return self.lcg.pick([key, key, key, (key, 1), Frozen(key, 2), frozenset([key, 5])])

    def value(self, depth=2):
        """Return an atom, an object of the pool, or immutable values nested `depth` deep."""
        lcg = self.lcg
        match lcg.below(12 if depth else 8):
            case 0 | 1 | 2:
                return lcg.pick([None, *ATOMS])
            case 8:
                return lcg.pick([Frozen, Pair])(self.value(depth - 1), self.value(depth - 1))
            case 9:
                return self.value(depth - 1), self.value(depth - 1)
            case 10:
                return lcg.pick([frozenset([self.key(), self.key()]), self.root.chase])
            case 11:
                inner = self.value(depth - 1)
                return lcg.pick([closure_over(inner), functools.partial(Plain.chase, inner)])
        return lcg.pick(self.pool)

    def shuffle(self):
        """Make one random change, which may add, remove, reorder or do nothing."""
        lcg, thing = self.lcg, self.lcg.pick(self.pool)
        if not lcg.below(15):
            self.pool.append(lcg.pick(MAKERS)())
        elif isinstance(thing, INSTANCES):
            name = lcg.pick("ab" if isinstance(thing, (Slotted, Struct, Attrs)) else "abcd")
            if hasattr(thing, name) and not isinstance(thing, Data) and not lcg.below(4):
                delattr(thing, name)
            else:
                setattr(thing, name, self.value())
        elif isinstance(thing, (list, deque, dict, set)) and thing and not lcg.below(4):
            if isinstance(thing, dict):
                del thing[next(iter(thing))]
            elif isinstance(thing, set):
                thing.clear()
            else:
                thing.reverse()
                thing.pop()
        elif isinstance(thing, (list, deque)):
            thing.append(self.value())
        elif isinstance(thing, dict):
            thing[self.key()] = self.value()
        elif isinstance(thing, set):
            thing.add(self.key())
        elif isinstance(thing, pygame.sprite.Group):
            ship = lcg.pick([Ship(), *(each for each in self.pool if isinstance(each, Ship))])
            (thing.remove if ship in thing else thing.add)(ship)
        else:
            self.mark(thing)

    def mark(self, thing):
        """Change an object for certain, and return text that its `Difference` must contain."""
        mark = next(self.marks) % 150 + 100
        if isinstance(thing, INSTANCES):
            thing.b = mark
            return ".b is "
        if isinstance(thing, types.CellType):
            thing.cell_contents = mark
        elif isinstance(thing, (list, deque, bytearray, array.array)):
            thing.append(mark)
            return "" if isinstance(thing, (bytearray, array.array)) else str(mark)
        elif isinstance(thing, dict):
            thing[mark] = 1
        elif isinstance(thing, set):
            thing.add(mark)
        elif isinstance(thing, pygame.sprite.Group):
            thing.add(Ship())
            return "<Ship>"
        elif isinstance(thing, np.ndarray):
            (thing["at"] if thing.dtype.names else thing).flat[1] = mark
        elif isinstance(thing, Resources):
            thing.refill(1, 1, 65535)
            return "[1]"
        elif isinstance(thing, Respawn):
            thing.tick() if thing.remaining else thing.begin(9)
            return ""
        elif isinstance(thing, Roster):
            thing.hit(WORLD, next(iter(thing)), 1) if len(thing) else thing.spawn()
            return ".health[0]"
        elif isinstance(thing, (random.Random, np.random.Generator)):
            thing.random()
            return ""
        elif isinstance(thing, itertools.count):
            next(thing)
            return ".next"
        else:
            thing[1] = mark
        return str(mark)


def contents(thing):
    """Return whether an object is mutable, and what it holds in order, or None if `repr` shows it.

    It shares no code with the library, so that it can serve as a check on the library.
    """
    if isinstance(thing, (Frozen, Pair)):
        return False, [thing.a, thing.b]
    if isinstance(thing, (tuple, frozenset)):
        return False, list(thing)
    if isinstance(thing, types.MethodType):
        return False, [thing.__name__, thing.__self__]
    if isinstance(thing, functools.partial):
        return False, [thing.func, thing.args]
    if isinstance(thing, types.FunctionType):
        return False, [thing.__qualname__, thing.__closure__]
    if isinstance(thing, types.CellType):
        return True, [thing.cell_contents]
    if isinstance(thing, INSTANCES):
        slots = [(name, getattr(thing, name, "unset")) for name in "ab"]
        return True, slots + list(getattr(thing, "__dict__", {}).items())
    if isinstance(thing, dict):
        return True, [getattr(thing, "default_factory", None), *thing.items()]
    if isinstance(thing, (list, set, deque, pygame.sprite.Group)):
        return True, [getattr(thing, "maxlen", None), *thing]
    if isinstance(thing, np.ndarray):
        return True, list(thing) if thing.dtype == object else [repr(thing.tolist())]
    if isinstance(thing, (Roster, Resources, Respawn)):
        return True, [thing.snapshot()]
    if isinstance(thing, random.Random):
        return True, [hash(thing.getstate()[1])]
    if isinstance(thing, np.random.Generator):
        return True, [repr(thing.bit_generator.state)]
    is_mutable = type(thing).__module__.partition(".")[0] in ("pygame", "array", "itertools")
    return is_mutable or isinstance(thing, bytearray), None


def picture(root, label=id):
    """Return each mutable object that the root reaches, and a description of each, by `label`."""
    found = {}
    described = {}
    waiting = [root]

    def describe(thing, whole=False):
        is_mutable, held = contents(thing)
        if is_mutable and not whole:
            if label(thing) not in found:
                found[label(thing)] = thing
                waiting.append(thing)
            return label(thing)
        within = repr(thing) if held is None else [describe(each) for each in held]
        is_set = isinstance(thing, (set, frozenset))
        return type(thing), sorted(within, key=repr) if is_set else within

    found[label(root)] = root
    while waiting:
        thing = waiting.pop()
        described[label(thing)] = describe(thing, whole=True)
    return found, described


def likeness(root):
    """Return descriptions with types in place of identities, to compare two separate graphs."""
    found, described = picture(root)

    def anonymous(each):
        if isinstance(each, int):
            return type(found[each]).__name__
        kind, within = each
        if isinstance(within, str):
            return kind.__name__, within
        inner = [anonymous(one) for one in within]
        return kind.__name__, sorted(inner, key=repr) if kind in (set, frozenset) else inner

    return Counter(repr(anonymous(each)) for each in described.values())
