"""This module has `Objects`, through which a game gives options for an object in its State."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.parts.part import Part


class Objects:
    """All that `root` reaches, as a part of a State: `State(game=Objects(game, skip=["camera"]))`.

    - `skip` has the attribute names and the types that belong to this machine alone. A name such as
      "Camera.offset" applies to that class and its subclasses.
    - `assets` names things that never change. They are kept by reference, and so are the members of
      those that are collections.
    - `types` has classes and functions that a snapshot may hold before the game has had them.
    - `parts` maps a type that the library cannot read to a function that makes a `Part` of an
      instance.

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
        self.skip = _checked_list("skip", skip, "names and types", _is_name_or_type)
        for entry in self.skip:
            if isinstance(entry, str):
                _check_dotted_name(entry)

        self.types = _checked_list("types", types, "classes and functions", _is_class_or_function)
        self.assets = _checked_dict("assets", assets, "names to assets", _is_asset_entry)
        self.parts = _checked_dict("parts", parts, "types to what makes a Part", _is_part_entry)

    def __repr__(self) -> str:
        return f"<Objects of a {type(self.root).__name__}>"


def _is_name_or_type(entry: object) -> bool:
    return isinstance(entry, (str, type))


def _is_class_or_function(entry: object) -> bool:
    return callable(entry) and hasattr(entry, "__name__")


def _is_asset_entry(name: object, asset: object) -> bool:
    return isinstance(name, str)


def _is_part_entry(cls: object, make_part: object) -> bool:
    return isinstance(cls, type) and callable(make_part)


def _check_dotted_name(name: str) -> None:
    """Raise ValueError if a name in `skip` has a dot, but is not of the form "Class.attribute"."""
    if "." not in name:
        return

    class_name, _, attribute = name.partition(".")
    if not (class_name.isidentifier() and attribute.isidentifier()):
        raise ValueError(
            f"skip has {short_repr(name)}; a dotted name must be a class and one of its "
            "attributes, such as 'Camera.offset'"
        )


def _checked_list(
    option: str, given: Any, description: str, is_valid: Callable[[object], bool]
) -> list[Any]:
    """Return an option as a list. Raise TypeError unless it is an iterable of valid entries.

    A lone name or class is refused, although text and an enum's class are iterable.
    """
    if isinstance(given, Iterable) and not isinstance(given, (str, type)):
        entries = list(given)
        if all(map(is_valid, entries)):
            return entries
    raise TypeError(f"{option} is {short_repr(given)}; it must be a list of {description}")


def _checked_dict(
    option: str, given: Any, description: str, is_valid: Callable[[object, object], bool]
) -> dict[Any, Any]:
    """Return an option as a dict. Raise TypeError unless it is None or a valid mapping."""
    if given is None:
        return {}
    if isinstance(given, Mapping) and all(is_valid(key, value) for key, value in given.items()):
        return dict(given)
    raise TypeError(f"{option} is {short_repr(given)}; it must be a dict of {description}")
