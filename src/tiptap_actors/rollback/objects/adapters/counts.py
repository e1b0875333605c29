"""An `itertools.count` has no call that winds it back, so its adapter writes to its memory."""

import ctypes
from collections.abc import Sequence
from typing import Any, TypeAlias

from tiptap_actors.rollback.objects.adapters.base import Adapter, Items, blank


class _Memory(ctypes.Structure):
    """How CPython lays out a count. `small` is `sys.maxsize` while `large` is in use, and
    also when it has just got there, while `large` is still null.
    """

    _fields_ = (
        ("head", ctypes.c_char * object.__basicsize__),
        ("small", ctypes.c_ssize_t),
        ("large", ctypes.py_object),
        ("step", ctypes.py_object),
    )


_Handle: TypeAlias = tuple[object, _Memory]


class CountAdapter(Adapter[_Handle]):
    labels = "next", "step"

    def handle(self, live: Any) -> _Handle:
        memory = _Memory.from_address(id(live))
        if repr(type(live)(*self.items((live, memory)))) != repr(live):
            raise TypeError("this Python cannot wind a count back")
        return live, memory

    def items(self, handle: _Handle) -> Sequence[object]:
        _, memory = handle
        is_large = ctypes.c_void_p.from_buffer(memory, _Memory.large.offset).value is not None
        return memory.large if is_large else memory.small, memory.step

    def fill(self, handle: _Handle, items: Items) -> None:
        # Swapped whole with a new count's, so that each reference in it keeps exactly one owner.
        count, fresh = handle[0], self.make(type(handle[0]), items)
        start, size = _Memory.small.offset, ctypes.sizeof(_Memory)
        ours, theirs = (ctypes.string_at(id(each) + start, size - start) for each in (count, fresh))
        ctypes.memmove(id(count) + start, theirs, len(theirs))
        ctypes.memmove(id(fresh) + start, ours, len(ours))

    def make(self, cls: type, items: Items) -> object:
        return blank(cls, *(item if isinstance(item, (int, float)) else None for item in items))
