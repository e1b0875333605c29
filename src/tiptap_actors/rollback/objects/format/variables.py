"""This module notes which variables held which originals when a State was made.

A variable says which object is which where the game's own paths cannot. If `game.hero` was
`HEROES["knight"]` in the saved game and is `HEROES["mage"]` here, the two are not one hero, and
writing the knight over the mage would spoil the table.

Globals and class attributes count, and so do the local variables of the functions that are making
the State. A place in a table that lies outside the game counts as a variable too.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from tiptap_actors.rollback.objects.adapters.own_modules import local_variables
from tiptap_actors.rollback.objects.format.names import NameTable
from tiptap_actors.rollback.objects.format.surroundings import Surroundings
from tiptap_actors.rollback.objects.search import Labelled, members_of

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
    for label, is_in_table, thing in (
        *_globals(table, originals),
        *_locals(surroundings, originals),
    ):
        number = originals.get(id(thing))
        if number is None:
            not_chosen.add(label)
        elif not is_in_table:
            bare[number].append(label)
        else:
            in_tables[number].append(label)
    labels = {number: (*in_tables[number], *bare[number]) for number in sorted({*in_tables, *bare})}
    return Variables({n: found[:_MOST_PER_ORIGINAL] for n, found in labels.items()}, not_chosen)


def is_place_in_table(variable: str) -> bool:
    """Return whether a variable is one such as `CARDS[3]`, and not a plain name."""
    return variable.endswith("]")


def _globals(table: NameTable, originals: Mapping[int, int]) -> Iterator[tuple[str, bool, object]]:
    """Yield each name of an original, whether that is a place in a table, and the original."""
    for address in originals.keys() & table.named_ids():
        thing = table.thing(address)
        for name in table.names_of(thing):
            if name.is_inferred and not (name.through or name.is_register):
                yield name.text, bool(name.holder), thing


def _locals(
    surroundings: Surroundings, originals: Mapping[int, int]
) -> Iterator[tuple[str, bool, object]]:
    """Yield the same for all that the local variables hold, be it an original or not."""
    depths: dict[int, int] = {}

    def members(thing: object) -> Labelled:
        is_entered = id(thing) not in originals and depths[id(thing)] < _DEEPEST_LOCAL
        return members_of(thing) if is_entered else ()

    found = surroundings.paths(local_variables(surroundings.packages()), members)
    for path, thing in islice(found, _MOST_LOCALS):
        depths.setdefault(id(thing), len(path))
        yield _LOCAL + "".join(path), len(path) > 1, thing
