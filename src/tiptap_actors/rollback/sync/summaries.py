"""This module tells which of the values that a search has found are changed at a later time.

A *search* follows references from some start, such as the step or an enum's members. It gives each
value with its *path*, the labels that lead to the value. `rollback.state.reach` explains paths.

The values may be anything, so they cannot be copied. Instead each gets a *summary*: something small
that compares unequal if the value has changed. A number is its own summary, and a list's is its
length. A summary leaves out what the value contains, since that has paths and summaries of its own.
"""

import contextlib
import functools
import pickle
import random
from collections import deque
from types import FunctionType, MethodType
from typing import TypeAlias

from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.search import Path, has_own_attributes
from tiptap_actors.rollback.state import reach

Summaries: TypeAlias = dict[Path, object]


def summarize(values: dict[Path, object]) -> Summaries:
    """Return a summary of the value at each path. An object with several paths is read once."""
    by_id: dict[int, object] = {}
    for value in values.values():
        if id(value) not in by_id:
            by_id[id(value)] = _summary_of(value)
    return {path: by_id[id(value)] for path, value in values.items()}


def changed_names(before: Summaries, after: Summaries) -> list[str]:
    """Return the name of each value that is new or has changed, but not of what lies inside it.

    A name is a path as the game's code would spell it, such as `self.mobs[3]`. A value that has
    been removed is not named. Its container is named if the container's length has changed.
    """
    # If the earlier search was cut short, a path that it lacks need not be new.
    before_is_complete = len(before) < reach.MAX_VALUES

    changed_paths: set[Path] = set()
    names = []
    for path, summary in after.items():  # a holder comes before its contents
        if path[:-1] in changed_paths:
            changed_paths.add(path)
            continue
        has_changed = before[path] != summary if path in before else before_is_complete
        if has_changed:
            changed_paths.add(path)
            names.append(reach.format_path(path))

    # Several paths can have the same name, as when two functions use one global.
    return list(dict.fromkeys(names))


def _summary_of(value: object) -> object:
    """Return a small stand-in for a value, which compares unequal once the value has changed.

    It leaves out the members and attributes that the search visits, since each has its own summary.
    """
    if isinstance(value, reach.PLAIN_TYPES):
        is_nan = value != value
        return "NaN" if is_nan else value  # a NaN would always seem to have changed
    if isinstance(value, (dict, list, tuple, deque)):
        return len(value)
    if isinstance(value, (set, frozenset)):  # the search does not visit a set's members
        return frozenset(value)
    if value is random:
        return random.getstate()
    if isinstance(value, (FunctionType, type)):
        return value.__qualname__  # so a function that has only been made again is unchanged
    if reach.package_of(type(value)) == "arcade":
        # A sprite's pickle would bring its whole scene, so only these two things are compared.
        sprite_position = getattr(value, "_position", None)
        sprites_in_list = getattr(value, "sprite_list", ())  # the members of a SpriteList
        return sprite_position, len(sprites_in_list)

    is_searched = isinstance(value, (MethodType, functools.partial)) or has_own_attributes(value)
    if not is_searched:
        # The search cannot look inside an array, a generator or a Rect, but its pickle shows it.
        with contextlib.suppress(Exception):
            return xxh3_64_intdigest(pickle.dumps(value))
    return type(value)
