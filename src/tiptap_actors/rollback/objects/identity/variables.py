"""Note which variables held which originals when a State was made.

A variable says which object is which where the game's own paths cannot. If `game.hero` was
`HEROES["knight"]` in the saved game and is `HEROES["mage"]` here, the two are not one hero, and
writing the knight over the mage would spoil the table.

Globals and class attributes count, and so do the local variables of the functions that are making
the State. A place in a table that lies outside the game, such as `HEROES["knight"]`, counts as a
variable too.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple, TypeAlias

from tiptap_actors.rollback.objects.identity.names import NameTable
from tiptap_actors.rollback.objects.identity.surroundings import Surroundings
from tiptap_actors.rollback.objects.introspection.own_modules import local_variables
from tiptap_actors.rollback.objects.search import Labelled, members_of

_LOCAL_PREFIX = "(local) "
_MAX_LOCAL_PATH_LENGTH = 3  # the variable, and two steps into it
_MAX_LOCALS = 10_000  # counting the places within them
_MAX_PER_ORIGINAL = 4  # how many of an original's variables are recorded

_Binding: TypeAlias = tuple[str, bool, object]
"""A variable, whether it is a place in a table, and the object that it holds."""


class Variables(NamedTuple):
    """What the variables around a game held at its start."""

    by_original: dict[int, tuple[str, ...]]
    """By an original's number, the variables that held it. Places in tables come first."""
    without_originals: set[str]
    """The local variables, and the places in their tables, that held no original."""


def find_variables(table: NameTable, numbers_by_id: Mapping[int, int]) -> Variables:
    """Return the variables that hold each original now. `numbers_by_id` has the originals."""
    bindings = [
        *_global_bindings(table, numbers_by_id),
        *_local_bindings(table.surroundings, numbers_by_id),
    ]
    places_in_tables: dict[int, list[str]] = defaultdict(list)
    plain_variables: dict[int, list[str]] = defaultdict(list)
    without_originals = set()
    for variable, is_in_table, value in bindings:
        number = numbers_by_id.get(id(value))
        if number is None:
            without_originals.add(variable)
        elif is_in_table:
            places_in_tables[number].append(variable)
        else:
            plain_variables[number].append(variable)

    by_original = {}
    for number in sorted({*places_in_tables, *plain_variables}):
        variables = *places_in_tables[number], *plain_variables[number]
        by_original[number] = variables[:_MAX_PER_ORIGINAL]
    return Variables(by_original, without_originals)


def is_place_in_table(variable: str) -> bool:
    """Return whether a variable is one such as `CARDS[3]`, and not a plain name."""
    return variable.endswith("]")


def _global_bindings(table: NameTable, numbers_by_id: Mapping[int, int]) -> Iterator[_Binding]:
    """Yield each inferred name of an original that passes through no other original."""
    for original_id in numbers_by_id.keys() & table.named_ids():
        original = table.object_by_id(original_id)
        for name in table.names_of(original):
            if name.is_inferred and not name.via_originals and not name.is_in_instance_list:
                yield name.text, bool(name.holder_id), original


def _local_bindings(
    surroundings: Surroundings, numbers_by_id: Mapping[int, int]
) -> Iterator[_Binding]:
    """Yield the local variables and the places within them, whether they hold originals or not."""
    path_lengths: dict[int, int] = {}

    def members_to_search(holder: object) -> Labelled:
        # The search is lazy, so the loop below has seen the holder before this is asked about it.
        if id(holder) in numbers_by_id or path_lengths[id(holder)] >= _MAX_LOCAL_PATH_LENGTH:
            return ()
        return members_of(holder)

    paths = surroundings.paths(local_variables(surroundings.packages()), members_to_search)
    for path, value in islice(paths, _MAX_LOCALS):
        path_lengths.setdefault(id(value), len(path))
        yield _LOCAL_PREFIX + "".join(path), len(path) > 1, value
