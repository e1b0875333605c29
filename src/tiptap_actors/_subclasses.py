"""Compiled classes lose a subclass's attributes in copy and pickle. These helpers keep them."""

import copyreg
from typing import Any


def added_attributes(instance: object, base: Any) -> dict[str, Any]:
    if type(instance) is base:
        return {}
    state: Any = object.__getstate__(instance)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, {})
    added = {name: value for name, value in in_slots.items() if name not in base.__slots__}
    return (in_dict or {}) | added


def set_attributes(instance: object, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(instance, name, value)


def reduced(instance: object, base: type, state: object) -> tuple[Any, ...]:
    """A `__reduce__` value that passes `(state, added attributes)` to `__setstate__`.

    It skips `__init__`, whose parameters a subclass may have changed.
    """
    return vars(copyreg)["__newobj__"], (type(instance),), (state, added_attributes(instance, base))
