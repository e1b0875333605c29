"""This module notes which variables held which originals when a State was made.

A variable says which object is which where the game's own paths cannot. If `game.hero` was
`HEROES["knight"]` in the saved game and is `HEROES["mage"]` here, the two are not one hero, and
writing the knight over the mage would spoil the table.

Globals and class attributes count, and so do the local variables of the functions that are making
the State. A place in a table counts as a variable if the game has left something of the same
class in that table, for then the game has made a choice.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from tiptap_actors.rollback.members import Labelled, Path, members_of
from tiptap_actors.rollback.objects.adapters.own_modules import local_variables
from tiptap_actors.rollback.objects.stored.names import NameTable, shown
from tiptap_actors.rollback.objects.stored.surroundings import Surroundings

_LOCAL = "(local) "
_DEEPEST_LOCAL = 3
_MOST_LOCALS = 10_000
_MOST_PER_ORIGINAL = 4


class Variables(NamedTuple):
    of_originals: dict[int, tuple[str, ...]]
    """By an original's number, the variables that held it. Places in tables come first."""
    not_chosen: set[str]
    """The local variables, and the places in their tables, that held something else."""


def variables_at_start(table: NameTable, originals: Mapping[int, int]) -> Variables:
    """Return what holds each original now. `originals` has the number of each, by its id."""
    surroundings = table.surroundings
    in_tables: dict[int, list[str]] = defaultdict(list)
    bare: dict[int, list[str]] = defaultdict(list)
    not_chosen = set()
    choices = _Choices(surroundings, originals)
    for label, holder, thing in (*_globals(table, originals), *_locals(surroundings, originals)):
        number = originals.get(id(thing))
        if number is None:
            not_chosen.add(label)
        elif holder is None:
            bare[number].append(label)
        elif type(thing) in choices.classes_left_in(holder):
            in_tables[number].append(label)
    labels = {number: (*in_tables[number], *bare[number]) for number in sorted({*in_tables, *bare})}
    return Variables({n: found[:_MOST_PER_ORIGINAL] for n, found in labels.items()}, not_chosen)


def shown_variable(label: str) -> str:
    """Return a variable as the game's code writes it."""
    return shown(label.removeprefix(_LOCAL))


class _Choices:
    def __init__(self, surroundings: Surroundings, originals: Mapping[int, int]) -> None:
        self._surroundings = surroundings
        self._originals = originals
        self._classes: dict[int, set[type]] = {}

    def classes_left_in(self, table: object) -> set[type]:
        """Return the classes of those members of a table that the game does not hold."""
        if id(table) not in self._classes:
            members = (member for _, member in self._surroundings.recorded_members(table))
            left = (member for member in members if id(member) not in self._originals)
            self._classes[id(table)] = set(map(type, left))
        return self._classes[id(table)]


def _globals(
    table: NameTable, originals: Mapping[int, int]
) -> Iterator[tuple[str, object, object]]:
    """Yield each name of an original, with the table that it is in or None, and the original."""
    for address in originals.keys() & table.named_ids():
        thing = table.thing(address)
        for name in table.names_of(thing):
            if name.is_inferred and not (name.through or name.is_register):
                yield name.text, table.thing(name.holder), thing


def _locals(
    surroundings: Surroundings, originals: Mapping[int, int]
) -> Iterator[tuple[str, object, object]]:
    """Yield the same for all that the local variables hold, be it an original or not."""
    depths: dict[int, int] = {}

    def members(thing: object) -> Labelled:
        is_entered = id(thing) not in originals and depths[id(thing)] < _DEEPEST_LOCAL
        return members_of(thing) if is_entered else ()

    holders: dict[Path, object] = {(): None}
    found = surroundings.paths(local_variables(surroundings.packages()), members)
    for path, thing in islice(found, _MOST_LOCALS):
        holders[path] = thing
        depths.setdefault(id(thing), len(path))
        yield _LOCAL + "".join(path), holders[path[:-1]], thing
