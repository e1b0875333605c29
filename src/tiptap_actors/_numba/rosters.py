"""This module passes a `Roster` into compiled code.

There it is borrowed from the call that Python made, which keeps it alive. With no references to
count, a call on it costs nothing extra. In return it cannot be stored where it would outlive that.
"""

import functools
from typing import Any, NoReturn

from numba.core import cgutils, errors, types
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, models, register_model, unbox

from tiptap_actors._numba import games
from tiptap_actors._numba.lowering import WORD, GameType, Value, call_method
from tiptap_actors._numba.rows import RowsType
from tiptap_actors.roster.roster import Roster, storage_of

_ONLY_AN_ARGUMENT = (
    "in Numba a Roster must be an argument; it cannot be a global, be kept in a container or "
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
        # `memory` is a count of references to the call's loan, which its columns share.
        members = [("rows", roster.rows), ("address", types.int64), ("memory", types.voidptr)]
        super().__init__(manager, roster, members)

    get_data_type = as_data = from_data = _refuse_to_store


lower_constant(RosterType)(_refuse_to_store)


def type_of_roster(roster: Roster) -> RosterType:
    kind: type = type(roster)
    return _roster_type(games.game_of(storage_of(roster).book).digest, kind)


@functools.lru_cache(maxsize=256)
def _roster_type(digest: str, kind: type) -> RosterType:
    own = kind.__mro__[: kind.__mro__.index(Roster)]
    names = {name for each in own for name in vars(each) if name in vars(Roster)}
    calls = [name for name in names if name[0] != "_" or name in ("__len__", "__contains__")]
    return RosterType(digest, *sorted(calls))


@unbox(RosterType)
def _unbox(roster: RosterType, given: Value, boxer: Any) -> NativeValue:
    """Emit the start and the end of a call. `roster.numba_access` has the work of each."""
    api = boxer.pyapi
    builder = boxer.builder
    native = cgutils.create_struct_proxy(roster)(boxer.context, builder)
    entered = call_method(api, given, "_enter_numba")
    kept = cgutils.alloca_once_value(builder, entered)  # `leave` may be emitted in another branch
    has_failed = cgutils.is_null(builder, entered)
    with builder.if_then(builder.not_(has_failed), likely=True):
        loan = api.tuple_getitem(entered, 0)
        header = api.long_as_voidptr(api.tuple_getitem(entered, 1))
        native.rows = builder.bitcast(header, WORD.as_pointer())
        native.address = builder.ptrtoint(given, WORD)
        native.memory = api.nrt_meminfo_new_from_pyobject(given, loan)

    def leave() -> None:
        entered = builder.load(kept)
        with api.err_push():
            api.decref(api.call_function_objargs(api.tuple_getitem(entered, 2), []))
        api.decref(entered)
        boxer.context.nrt.decref(builder, types.MemInfoPointer(types.voidptr), native.memory)

    return NativeValue(native._getvalue(), is_error=has_failed, cleanup=leave)
