"""One table of a rule file can override another, as a kind overrides the top level.

Tables merge key by key, and any other value replaces what was there:

    base        { max = 9, regen = { amount = 1, every_ticks = 5 } }
    overrides   { regen = { amount = 2 } }
    result      { max = 9, regen = { amount = 2, every_ticks = 5 } }

Merging three tables gives the same result whichever neighbouring pair is merged first. So a kind's
ancestors can be merged once for all their descendants.
"""

from collections.abc import Iterator, Mapping

from tiptap_actors.errors import RulesError
from tiptap_actors.rules.values import Table, format_path, require_known

UNSET = object()
"""As a value, this takes an inherited key away. `without_unset` then drops the key."""


class _ReplacingTable(Table):
    """A table that has replaced a value that was not a table, such as `resist = false`.

    Suppose that the top level has a `resist` table, a kind sets it to false, and a kind that
    extends that one gives a new table. The two kinds are merged first, which loses the false. The
    new table must still inherit nothing from the top level's, so `merge` never merges this class.
    """


def merge(base: Table, overrides: Table) -> Table:
    """Return `base` with `overrides` merged over it. Neither changes; the result shares parts."""
    if not overrides:
        return base

    result = type(base)(base)  # the copy of a _ReplacingTable must be one too
    for key, value in overrides.items():
        is_mergeable = type(value) is dict  # which a _ReplacingTable is not
        if not is_mergeable or key not in base:
            result[key] = value
        elif isinstance(base[key], dict):
            result[key] = merge(base[key], value)
        else:
            result[key] = _ReplacingTable(value)
    return result


def without_unset(table: Table) -> Table:
    """Return a copy of a table without the keys whose value is UNSET."""
    return {key: value for key, value in table.items() if value is not UNSET}


def parents_first(parents: Mapping[str, str | None], section: str, key: str) -> Iterator[str]:
    """Yield all the names, each after its parent. A name whose parent is None has no parent.

    Raises RulesError if a parent is unknown, or if the parents form a circle. The error points to
    `section.NAME.key`, where the file names the parent, such as `kinds.tank.extends`.
    """
    yielded: set[str] = set()
    for first_name in parents:
        # Walk up the name's ancestors, as far as one that has been yielded already.
        chain: dict[str, None] = {}  # a set that keeps its order
        name: str | None = first_name
        while name is not None and name not in yielded:
            path = (section, name, key)
            parent = parents[name]
            if name in chain:
                raise RulesError(f"{format_path(path)} is {parent!r}, which leads back to {name!r}")
            if parent is not None:
                require_known(parent, parents, path)
            chain[name] = None
            name = parent

        yielded.update(chain)
        yield from reversed(chain)
