"""These helpers keep a subclass's own attributes when an instance is copied or pickled.

A compiled class has to say for itself how it is pickled. Without these, it would lose whatever a
game's subclass had added, which a plain Python class keeps.
"""

import copyreg
from typing import Any


def added_attributes(instance: object, base: Any) -> dict[str, Any]:
    """Return the attributes that an instance has beyond the slots of the library's class `base`."""
    if type(instance) is base:
        return {}

    # The default state is a `__dict__` or None, in a pair with the slots' values if any are set.
    state: Any = object.__getstate__(instance)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, {})
    added_slots = {name: value for name, value in in_slots.items() if name not in base.__slots__}
    return (in_dict or {}) | added_slots


def set_attributes(instance: object, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(instance, name, value)


def reduce_with_attributes(instance: object, base: type, state: object) -> tuple[Any, ...]:
    """Return a `__reduce__` value that passes `(state, added attributes)` to `__setstate__`.

    The new instance is made without `__init__`, whose parameters a subclass may have changed.
    """
    make_without_init = vars(copyreg)["__newobj__"]  # the type stubs do not list it
    full_state = state, added_attributes(instance, base)
    return make_without_init, (type(instance),), full_state
