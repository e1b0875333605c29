"""Fit the attributes of a saved object to its class, which a patch may have changed.

Suppose that `Hero.__init__` has begun to set `self.mana`, so that older saves lack it. The value
comes from the first of these sources that applies:

1. In a migration, an original gets the value with which it starts in today's game.
2. In a migration, a dataclass's field gets its default.
3. A class attribute such as `mana = 0` serves as it is, with no value in the instance.
4. `__rollback_loaded__` may set it. Whether it has done so is checked after it has run.

Otherwise the snapshot is refused. The value never comes from the game as it is at the moment, which
may be in any state: a hero who has just died would stay dead.

Without a migration, source 3 does not serve for an attribute in `info.expected`. Those are the
slots, the fields of a dataclass, and the attributes with which a root starts.

`AttributeFitter.fit` tries the sources. `_add_starting_values` has source 1, and
`_supply_or_refuse` has the others. A new source must put a token in `tokens`, and `_append_object`
makes one for any value. Two cases have sources of their own: `_add_starting_nones` is for a root's
attribute that started as None, and `fit_named_tuple` is for a named tuple's new field.

A patch may also remove an attribute, such as `self.gold`. The saved value is still written into the
object, with or without a migration, unless `renamed` drops it or it is skipped today. The snapshot
is refused in these cases, with a table to add to `renamed`:

- The class has only slots, and none for the attribute. `_fit_shape` checks this.
- The class has also gained an attribute, so the old one was probably renamed. `_fit_shape` checks
  this too.
- It was a field of a named tuple. `fit_named_tuple` checks this.

A snapshot has an attribute under its *name*, by which the game knows it. An object stores it under
its *key*. The two differ only where an engine keeps a public attribute in a private one.
"""

import functools
import inspect
import sys
from collections.abc import Iterable
from types import MemberDescriptorType
from typing import NamedTuple, TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.capture import nodes
from tiptap_actors.rollback.objects.capture.catalog import LOADED_HOOK
from tiptap_actors.rollback.objects.capture.nodes import MISSING, TypeInfo
from tiptap_actors.rollback.objects.format.entries import Entry, Ref, Shape, Token
from tiptap_actors.rollback.objects.format.graph import Graph
from tiptap_actors.rollback.objects.introspection import classes
from tiptap_actors.rollback.objects.restore.live_game import LiveGame
from tiptap_actors.roster.saves.renaming import table_to_fill_in

Attributes: TypeAlias = tuple[Iterable[str], list[Token]]
"""The keys of the attributes to give an object, and their tokens in the same order."""

_CALLABLE_SHAPES = "closure", "function", "partial"


class _ShapeFit(NamedTuple):
    """How the entries of one shape fit a class. It is worked out once for all of them."""

    keys: dict[str, str]
    """The key of each saved attribute that is not skipped today, by its name."""
    method_keys: list[str]
    """Those of the keys that would hide a method of the class."""
    missing_keys: list[str]
    """The keys that every instance has today, and that the shape lacks."""
    new_starting_keys: list[str]
    """The keys that a patch has given to some or all of the originals of the class."""
    is_exact: bool
    """Whether an entry's attributes can be written just as they are, which is the usual case."""


class AttributeFitter:
    """Works out the attributes that each object of one restore plan is to be given."""

    def __init__(
        self, game: LiveGame, objects: list[object], may_migrate: bool, has_class_notes: bool
    ) -> None:
        """`objects` is the plan's list, to which values that the snapshot lacks are appended.

        `has_class_notes` says whether the graph records what each class's `__init__` used to set.
        """
        self._game = game
        self._saved = game.saved
        self._objects = objects
        self._may_migrate = may_migrate
        self._has_class_notes = has_class_notes
        self._fits: dict[tuple[TypeInfo, int], _ShapeFit] = {}
        self.starting_value_entries: dict[int, Ref] = {}
        """For each place in `objects` that awaits a starting value, its entry in `start_graph`."""
        self.left_to_hooks: list[tuple[int, str]] = []
        """The entry and the key of each attribute that only `__rollback_loaded__` can still set."""

    @functools.cached_property
    def start_graph(self) -> Graph:
        """The running game as it started. An original's number is that of its entry here."""
        return self._game.originals.start.graph()

    def fit(
        self, entry_number: int, entry: Entry, info: TypeInfo, overwritten: object
    ) -> Attributes:
        """Return the attributes for an entry's object, or raise ValueError with the remedy.

        `overwritten` is the live object that the entry is written into, or None for a new object.
        """
        fit = self._fits.get((info, id(entry.shape)))
        if fit is None:
            fit = self._fit_shape(entry.shape, info)
            self._fits[info, id(entry.shape)] = fit
        if fit.is_exact:
            return fit.keys.values(), list(entry.attributes.values())

        tokens = {key: entry.attributes[name] for name, key in fit.keys.items()}
        for key in fit.method_keys:
            self._refuse_callable(key, tokens[key])
        if info.is_root:
            self._add_starting_nones(tokens, info, overwritten)
        if self._may_migrate and overwritten is not None:
            new_keys = [*fit.missing_keys, *fit.new_starting_keys]
            self._add_starting_values(tokens, info, overwritten, new_keys)
        for key in fit.missing_keys:
            if key not in tokens:
                self._supply_or_refuse(tokens, entry_number, info, key)
        return tokens.keys(), list(tokens.values())

    def fit_named_tuple(self, entry: Entry, info: TypeInfo) -> list[Token]:
        """Return a named tuple's fields in today's order, or raise ValueError with the remedy."""
        todays_fields = info.adapter.labels
        tokens = dict(zip(entry.shape.labels, entry.items, strict=True))
        removed_fields = [field for field in tokens if field not in todays_fields]
        if removed_fields:
            raise ValueError(_removed_attributes_message(info, removed_fields))

        defaults = getattr(info.cls, "_field_defaults", {})
        for field in todays_fields:
            if field in tokens:
                continue
            if field not in defaults:
                raise ValueError(f"the snapshot lacks {short_repr(field)}; give it a default")
            if not self._may_migrate:
                raise ValueError(f"the snapshot lacks {short_repr(field)}; use migrate=True")
            tokens[field] = self._append_object(defaults[field])
        return [tokens[field] for field in todays_fields]

    def _refuse_callable(self, method_key: str, token: Token) -> None:
        """Raise ValueError if a saved attribute would hide a method behind another callable.

        Otherwise a stranger's snapshot could choose a call, with its arguments, that the game would
        make the next time that it calls the method.
        """
        if type(token) is Ref and self._saved.entries[token].shape.name in _CALLABLE_SHAPES:
            raise ValueError(f"{short_repr(method_key)} is a method in the game")

    def _add_starting_nones(self, tokens: dict[str, Token], info: TypeInfo, root: object) -> None:
        """Give a root None for each attribute that started as None, and that the snapshot lacks.

        The saved game may have had something skipped there, such as its connection. Without a
        migration, this only keeps a None that the root still has.
        """
        present_values = nodes.attributes_now(info, root)
        for key in sorted(info.none_at_start - tokens.keys()):
            if self._may_migrate or present_values.get(key, MISSING) is None:
                tokens[key] = None

    def _add_starting_values(
        self, tokens: dict[str, Token], info: TypeInfo, live: object, keys: list[str]
    ) -> None:
        """Give an original the value with which it started, for each of the keys that it had."""
        if not keys:
            return
        original_number = self._game.original_numbers.get(id(live))
        # An original that only an earlier State had is numbered after the entries of the start.
        if original_number is None or original_number >= len(self.start_graph.entries):
            return

        starting_tokens = self.start_graph.entries[original_number].attributes
        for key in keys:
            token = starting_tokens.get(info.public_name(key), MISSING)
            if key in tokens or token is MISSING or _comes_only_from_class(info.cls, key):
                continue
            if type(token) is Ref:
                # It links into the start's graph. Reserve a place for when that has been restored.
                place = self._append_object(None)
                self.starting_value_entries[place] = token
                tokens[key] = place
            else:
                tokens[key] = token

    def _supply_or_refuse(
        self, tokens: dict[str, Token], entry_number: int, info: TypeInfo, key: str
    ) -> None:
        """Supply a missing attribute from a default or a hook, or raise ValueError."""
        make_default = classes.defaults_of(info.cls).get(key)
        if make_default and self._may_migrate:
            tokens[key] = self._append_object(make_default())
        elif info.has_hook and not make_default and not info.is_root:
            if not has_class_default(info, key):
                self.left_to_hooks.append((entry_number, key))
        elif key in info.expected and not self._may_migrate:
            raise ValueError(f"the snapshot lacks {short_repr(key)}; use migrate=True")
        elif not has_class_default(info, key):
            raise ValueError(missing_attribute_message(key))

    def _append_object(self, value: object) -> Ref:
        """Add a value that has no entry to the plan's objects, and return a token for it."""
        self._objects.append(value)
        return Ref(len(self._objects) - 1)

    def _fit_shape(self, shape: Shape, info: TypeInfo) -> _ShapeFit:
        """Compare a shape with today's class. Raises ValueError if a saved value would be lost."""
        keys = {}
        for name in shape.attributes:
            key = sys.intern(info.key_of(name))  # as Python's own attribute names are
            if info.keeps(key):
                keys[name] = key
        saved_keys = set(keys.values())

        if not info.has_dict:
            without_slot = saved_keys - {slot.__name__ for slot in info.slots}
            if without_slot:
                raise ValueError(_removed_attributes_message(info, sorted(without_slot)))

        # A method that the game's own instances have hidden may be hidden by a snapshot too.
        seen_keys = {key for table in info.tables.values() for key in table.saved_keys}
        method_keys = [
            key for key in saved_keys - seen_keys if inspect.isroutine(getattr(info.cls, key, None))
        ]

        required_keys, new_starting_keys = self._keys_gained_by(info)
        missing_keys = [
            key for key in (*info.expected, *sorted(required_keys)) if key not in saved_keys
        ]
        if missing_keys:
            # A class that has gained one attribute and lost another has probably had it renamed.
            lost_keys = self._keys_lost_by(info, saved_keys)
            if lost_keys:
                raise ValueError(_removed_attributes_message(info, lost_keys))

        keeps_all = len(saved_keys) == len(shape.attributes)
        needs_work = bool(method_keys or missing_keys or new_starting_keys or info.is_root)
        is_exact = keeps_all and not needs_work
        return _ShapeFit(keys, method_keys, missing_keys, sorted(new_starting_keys), is_exact)

    def _keys_gained_by(self, info: TypeInfo) -> tuple[set[str], set[str]]:
        """Return the keys that a patch has given to every instance, and those given to originals.

        The first come from what `__init__` sets. The second, which only a migration looks for, come
        from what the game starts with. The fields that a class declares, and a root's attributes,
        need no such search, since `info.expected` has them.
        """
        if not info.has_dict or info.is_class or info.is_root:
            return set(), set()

        required: set[str] = set()
        if self._has_class_notes:
            set_by_saved_init = self._saved.index.assigned.get(info.name, ())
            new_names = classes.attributes_set_by_init(info.cls).difference(set_by_saved_init)
            required = set(map(info.key_of, new_names))

        new_at_start: set[str] = set()
        if self._may_migrate:
            analysis = self._game.originals.start.analysis
            starting_names = set(analysis.attributes.get(info.name, ()))
            saved_names = self._saved_names_by_class.get(info.name, set())
            new_at_start = set(map(info.key_of, starting_names - saved_names))
            # What every original starts with is required of every instance, unless it may be None.
            common_keys = map(info.key_of, analysis.common_attributes.get(info.name, ()))
            required |= new_at_start.intersection(common_keys) - info.none_at_start
        return set(filter(info.keeps, required)), set(filter(info.keeps, new_at_start))

    def _keys_lost_by(self, info: TypeInfo, saved_keys: set[str]) -> list[str]:
        """Return the saved keys that the class used to set, and that it no longer knows at all."""
        once_set = saved_keys.intersection(self._saved.index.assigned.get(info.name, ()))
        still_known = {
            *classes.attributes_set_by_methods(info.cls),
            *classes.attributes_set_by_init(info.cls),
            *info.expected,
            *info.none_at_start,
        }
        return sorted(key for key in once_set - still_known if not hasattr(info.cls, key))

    @functools.cached_property
    def _saved_names_by_class(self) -> dict[str, set[str]]:
        """By class, the attributes that any instance had in the saved game, or at its start."""
        index = self._saved.index
        names = {cls: set(attributes) for cls, attributes in index.first_attributes.items()}
        for shape in index.shapes:
            names.setdefault(shape.name, set()).update(shape.attributes)
        return names


def has_class_default(info: TypeInfo, key: str) -> bool:
    """Return whether an instance that lacks this attribute gets one from its class."""
    if not hasattr(info.cls, key):
        return False
    is_slot = type(getattr(info.cls, key)) is MemberDescriptorType
    return not is_slot


def missing_attribute_message(key: str) -> str:
    """Return the reason for refusing a snapshot that lacks an attribute, with the remedies."""
    remedy = f"give the class a default, or set it in {LOADED_HOOK}"
    return f"the snapshot lacks {short_repr(key)}; {remedy}"


def _comes_only_from_class(cls: type, key: str) -> bool:
    """Return whether a new instance takes this attribute from its class, as with `dead = False`.

    A saved instance that lacks such an attribute simply had the default, and must have it again.
    """
    if key in classes.attributes_set_by_init(cls) or key in classes.defaults_of(cls):
        return False
    return hasattr(cls, key) and not inspect.isdatadescriptor(getattr(cls, key))


def _removed_attributes_message(info: TypeInfo, keys: list[str]) -> str:
    """Return the reason for refusing attributes that a class has lost, with a table to paste."""
    table = table_to_fill_in(f"{info.name}.{key}" for key in keys)
    return (
        f"the class has no attribute {', '.join(map(short_repr, keys))}; give each a new name, or "
        f"None to drop it, by adding this to renamed: {table}"
    )
