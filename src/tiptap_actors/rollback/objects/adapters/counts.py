"""This adapter is for `itertools.count`, which games use to hand out ids.

A count has no call that reads it without advancing it, and none that winds it back. So the adapter
reads and writes the count's memory, after checking that this Python lays it out as expected.
"""

import ctypes
from collections.abc import Sequence
from typing import Any, NamedTuple

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, new_bare


class _CountMemory(ctypes.Structure):
    """How CPython lays out a count.

    The next number is in `small` while it fits a C integer and the step is 1, and `large` is then
    null. Otherwise it is in `large`, and `small` is `sys.maxsize`. A count may also have just
    reached `sys.maxsize`, so only a test of `large` tells the two apart.
    """

    _fields_ = (
        ("head", ctypes.c_char * object.__basicsize__),
        ("small", ctypes.c_ssize_t),
        ("large", ctypes.py_object),
        ("step", ctypes.py_object),
    )


_BODY_START = _CountMemory.small.offset
_BODY_SIZE = ctypes.sizeof(_CountMemory) - _BODY_START


class _CountHandle(NamedTuple):
    """A count, with a view of its memory."""

    live: object
    memory: _CountMemory


class CountAdapter(Adapter[_CountHandle]):
    """For an `itertools.count`, whose items are its next number and its step."""

    labels = "next", "step"

    def handle(self, live: Any) -> _CountHandle:
        """Refuse the count unless a new one, made from what its memory says, prints the same."""
        handle = _CountHandle(live, _CountMemory.from_address(id(live)))
        rebuilt = type(live)(*self.items(handle))
        if repr(rebuilt) != repr(live):
            raise TypeError("this Python cannot wind a count back")
        return handle

    def items(self, handle: _CountHandle) -> Sequence[object]:
        memory = handle.memory
        large_address = ctypes.c_void_p.from_buffer(memory, _CountMemory.large.offset).value
        next_number = memory.small if large_address is None else memory.large
        return next_number, memory.step

    def fill(self, handle: _CountHandle, items: Items) -> None:
        """Swap the count's memory with that of a new count that has these items.

        A copy would leave the references in that memory with two owners. After a swap each has
        one, and the new count releases the old ones when it is freed.
        """
        new_count = self.make(type(handle.live), items)
        live_address = id(handle.live) + _BODY_START
        new_address = id(new_count) + _BODY_START

        live_body = ctypes.string_at(live_address, _BODY_SIZE)
        new_body = ctypes.string_at(new_address, _BODY_SIZE)
        ctypes.memmove(live_address, new_body, _BODY_SIZE)
        ctypes.memmove(new_address, live_body, _BODY_SIZE)

    def make(self, cls: type, items: Items) -> object:
        # Any item that is not an int or a float becomes None, for which `count` raises TypeError.
        numbers = [item if isinstance(item, (int, float)) else None for item in items]
        return new_bare(cls, *numbers)
