"""This module passes a `Roster` into compiled code.

There it is borrowed from the call that Python made, which keeps it alive. With no references to
count, a call on it costs nothing extra. In return it cannot be stored where it would outlive that.
"""

import functools
from typing import Any, NoReturn

from numba.core import cgutils, errors, types
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, box, models, register_model, typeof_impl, unbox

from tiptap_actors._numba import handles
from tiptap_actors._numba.lowering import WORD, GameType, Value, call_python
from tiptap_actors._numba.rows import RowsType, load_handle
from tiptap_actors.roster.roster import Roster

_ONLY_AN_ARGUMENT = (
    "in Numba a Roster must be an argument; it cannot be a global, be kept in a list, a class or "
    "a generator, or be shared by the threads of prange"
)


class RosterType(GameType):
    def __init__(self, digest: str, *overridden: str) -> None:
        self.overridden = overridden
        """What a subclass has replaced, which compiled code would pass by."""
        super().__init__(digest, *overridden)

    @property
    def rows(self) -> RowsType:
        return RowsType(self.digest)


def _refuse_to_store(*_: object) -> NoReturn:
    raise errors.TypingError(_ONLY_AN_ARGUMENT)


@register_model(RosterType)
class _RosterModel(models.StructModel):
    def __init__(self, manager: object, roster: RosterType) -> None:
        # `memory` is a count of references to the handle, in Numba's form, for columns to share.
        members = [("rows", roster.rows), ("object", types.voidptr), ("memory", types.voidptr)]
        super().__init__(manager, roster, members)

    as_data = from_data = load_from_data_pointer = _refuse_to_store


lower_constant(RosterType)(_refuse_to_store)


@typeof_impl.register(Roster)
def _type_of(roster: Roster, _: object) -> RosterType:
    return _roster_type(handles.handle_of(roster).game.digest, roster.__class__)


@functools.lru_cache(maxsize=256)
def _roster_type(digest: str, kind: Any) -> RosterType:
    own = kind.__mro__[: kind.__mro__.index(Roster)]
    names = {name for each in own for name in vars(each) if name in vars(Roster)}
    is_call = lambda name: not name.startswith("_") or name in ("__len__", "__contains__")  # noqa: E731
    return RosterType(digest, *sorted(filter(is_call, names)))


def _enter(roster: Roster) -> tuple[handles.Handle, int]:
    handle = handles.handle_of(roster)
    return handle, handle.enter()


@unbox(RosterType)
def _unbox(roster: RosterType, given: Value, boxer: Any) -> NativeValue:
    api, builder = boxer.pyapi, boxer.builder
    native = cgutils.create_struct_proxy(roster)(boxer.context, builder)
    entered = call_python(api, _enter, given)
    has_failed = cgutils.is_null(builder, entered)
    with builder.if_then(builder.not_(has_failed), likely=True):
        address = api.long_as_longlong(api.tuple_getitem(entered, 1))
        native.rows = builder.inttoptr(address, WORD.as_pointer())
        native.object = given
        native.memory = api.nrt_meminfo_new_from_pyobject(given, api.tuple_getitem(entered, 0))
        api.decref(entered)

    def leave() -> None:
        with api.err_push():
            api.decref(
                api.call_method(load_handle(boxer.context, builder, native.rows), "leave", [given])
            )
        boxer.context.nrt.decref(builder, types.MemInfoPointer(types.voidptr), native.memory)

    return NativeValue(native._getvalue(), is_error=has_failed, cleanup=leave)


@box(RosterType)
def _box(roster: RosterType, value: Value, boxer: Any) -> Value:
    given = cgutils.create_struct_proxy(roster)(boxer.context, boxer.builder, value).object
    boxer.pyapi.incref(given)
    return given
