"""One table of a rule file can override another, as a kind overrides the top level.

Tables merge key by key, and any other value replaces what was there. Merging can be done in any
grouping, so a kind's ancestors are merged once for all their descendants.
"""

from collections.abc import Iterator, Mapping

from tiptap_actors.errors import RulesError
from tiptap_actors.rules.values import Table, dotted, require_known

UNSET = object()
"""As a value, it takes an inherited key away."""


class _Replacing(Table):
    """A table that replaced some other value, and so hides any table below that too."""


def merged(below: Table, above: Table) -> Table:
    """Neither table is changed, and the result shares their parts."""
    if not above:
        return below
    result = type(below)(below)
    for key, value in above.items():
        if type(value) is dict and key in below:
            value = merged(below[key], value) if isinstance(below[key], dict) else _Replacing(value)
        result[key] = value
    return result


def set_keys(table: Table) -> Table:
    return {key: value for key, value in table.items() if value is not UNSET}


def parents_first(parents: Mapping[str, str | None], section: str, key: str) -> Iterator[str]:
    """Each name after the one that it starts from. `section.NAME.key` is where a file says so."""
    done: set[str] = set()
    for start in parents:
        chain: dict[str, None] = {}
        name: str | None = start
        while name is not None and name not in done:
            if name in chain:
                place = dotted((section, name, key))
                raise RulesError(f"{place} is {parents[name]!r}, which leads back to {name!r}")
            chain[name] = None
            if (parent := parents[name]) is not None:
                require_known(parent, parents, (section, name, key))
            name = parent
        done.update(chain)
        yield from reversed(chain)
