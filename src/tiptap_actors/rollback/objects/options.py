"""`Objects` is how a game gives options with an object that it puts in a State."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.parts.part import Part


class Objects:
    """All that `root` reaches, as a part of a State: `State(game=Objects(game, skip=["camera"]))`.

    `skip` has the attribute names and the types that belong to this machine alone; a name such as
    "Camera.offset" is for one class. `assets` names things that never change, which are kept by
    reference, as are the members of those that are collections. `types` has classes and functions
    that a snapshot may hold before the game has had them. `parts` gives, for a type that cannot
    be walked, what makes a `Part` of an instance.

    These roll back with no option:

    - The attributes and slots of any Python class, dataclasses, msgspec and attrs classes too.
    - list, tuple, dict, set, frozenset, deque, defaultdict, OrderedDict, bytearray, array.array,
      and their subclasses.
    - Numbers, text, bytes, enums, range, slice, Fraction, Decimal, dates, times, UUID and paths.
    - Functions, classes, methods, partials, closures, attrgetter, itemgetter and itertools.count.
    - Weak references, WeakSet and the weak dictionaries, while the game also holds their targets.
    - Rosters, counters, what their calls return, and random.Random.
    - NumPy's arrays, also of objects, their views, numbers, Generator and RandomState.
    - pygame's Rect, FRect, vectors, Color, Circle, sprites and groups. After a rollback,
      `Group.clear` still erases what was last drawn, and dirty sprites are drawn again.
    - A module or a class that is a root: its data, but not its functions and imports. esper's query
      caches are emptied after each step, so drawing may use its queries.

    Surfaces, masks, sounds, fonts, textures, modules, loggers, compiled patterns and Rules are
    always assets. The groups in `assets` count as the game's. For a sprite that is scenery, which
    groups it is in rolls back, but the order of its `groups()` does not.
    """

    def __init__(
        self,
        root: object,
        *,
        skip: Iterable[str | type] = (),
        assets: Mapping[str, object] | None = None,
        types: Iterable[Callable[..., object]] = (),
        parts: Mapping[type, Callable[[Any], Part]] | None = None,
    ) -> None:
        self.root = root
        self.skip = _listed("skip", skip, "names and types", lambda e: isinstance(e, (str, type)))
        for name in self.skip:
            steps = name.split(".") if isinstance(name, str) else []
            if len(steps) > 1 and not (len(steps) == 2 and all(map(str.isidentifier, steps))):
                raise ValueError(
                    f"skip has {short_repr(name)}; a dotted name must be a class and one of its "
                    "attributes, such as 'Camera.offset'"
                )
        self.types = _listed("types", types, "classes and functions", _is_code)
        self.assets = _mapped("assets", assets, str, "names to assets", lambda _: True)
        self.parts = _mapped("parts", parts, type, "types to what makes a Part", callable)

    def __repr__(self) -> str:
        return f"<Objects of a {type(self.root).__name__}>"


def _is_code(given: object) -> bool:
    return callable(given) and hasattr(given, "__name__")


def _listed(name: str, given: Any, what: str, is_right: Callable[[Any], bool]) -> list[Any]:
    is_list = isinstance(given, Iterable) and not isinstance(given, (str, type))
    listed = list(given) if is_list else [None]
    if not all(map(is_right, listed)):
        raise TypeError(f"{name} is {short_repr(given)}; it must be a list of {what}")
    return listed


def _mapped(name: str, given: Any, key: type, what: str, is_right: Any) -> dict[Any, Any]:
    given = {} if given is None else given
    if not isinstance(given, Mapping) or not all(
        isinstance(each, key) and is_right(value) for each, value in given.items()
    ):
        raise TypeError(f"{name} is {short_repr(given)}; it must be a dict of {what}")
    return dict(given)
