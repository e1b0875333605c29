"""This module has Numba's type for a `Roster`, and passes a roster into compiled code.

Compiled code only borrows the roster from the call that Python made, and that call keeps it alive.
With no references to count, a method call on it costs nothing extra. In return, the roster cannot
be stored anywhere that could outlive Python's call.
"""

import functools
from typing import NoReturn

from numba.core import cgutils, errors, types
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, models, register_model, unbox

from tiptap_actors._numba.lowering import WORD, Boxer, RuleSetType, Value, emit_python_method_call
from tiptap_actors._numba.rows import RowsType
from tiptap_actors._numba.rule_sets import rule_set_of
from tiptap_actors.roster.roster import Roster, storage_of

# The positions in the tuple that `Roster._enter_numba` returns. The *keep-alive* is an object that
# keeps the roster's memory in place for as long as the object lives.
_KEEP_ALIVE, _HEADER_ADDRESS, _LEAVE_FUNCTION = range(3)

_OPERATORS = ("__len__", "__contains__")


class RosterType(RuleSetType):
    """The type of a roster.

    `overridden` names the attributes of `Roster` that the roster's subclass has replaced. Compiled
    code would run the library's version of those, so `methods` refuses to compile a use of one.
    """

    def __init__(self, digest: str, *overridden: str) -> None:
        self.overridden = overridden
        super().__init__(digest, *overridden)

    @property
    def rows_type(self) -> RowsType:
        return RowsType(self.digest)


def _refuse_to_store(*_: object) -> NoReturn:
    """Raise TypingError. This stands in for each way in which Numba could store a roster."""
    raise errors.TypingError(
        "in Numba a Roster must be an argument; it cannot be a global, be kept in a container or "
        "a generator, or be shared by the threads of prange"
    )


@register_model(RosterType)
class _RosterModel(models.StructModel):
    """In machine code, a roster is a struct of three fields.

    `header` points to the header of the roster's handle, and is what the kernel gets as `rows`.
    `address` is that of the Python object, for `refusals`. `meminfo` is Numba's count of references
    to the keep-alive, and each array that `column` returns adds one to it.
    """

    def __init__(self, manager: object, roster_type: RosterType) -> None:
        fields = [
            ("header", roster_type.rows_type),
            ("address", types.int64),
            ("meminfo", types.voidptr),
        ]
        super().__init__(manager, roster_type, fields)

    # Numba calls these three only when it keeps a value in memory, as in a list or a generator.
    # It also keeps there the variables that the threads of a parallel `prange` loop share.
    get_data_type = as_data = from_data = _refuse_to_store


lower_constant(RosterType)(_refuse_to_store)  # Numba takes a global as a constant


def type_of_roster(roster: Roster) -> RosterType:
    """Return Numba's type for a roster, which depends on the roster's rules and its class."""
    rule_set = rule_set_of(storage_of(roster).book)
    roster_class: type = type(roster)
    return _roster_type(rule_set.digest, roster_class)


@functools.lru_cache(maxsize=256)
def _roster_type(digest: str, roster_class: type) -> RosterType:
    """Return the type for `Roster` or a subclass, with the public names that the subclass hides."""
    lookup_order = roster_class.__mro__
    overridden = set()
    for subclass in lookup_order[: lookup_order.index(Roster)]:
        for name in vars(subclass):
            is_public = not name.startswith("_") or name in _OPERATORS
            if is_public and name in vars(Roster):
                overridden.add(name)
    return RosterType(digest, *sorted(overridden))


@unbox(RosterType)
def _unbox_roster(roster_type: RosterType, roster_object: Value, boxer: Boxer) -> NativeValue:
    """Emit the code that runs before and after each call of a function that takes a roster.

    Before the call, the code runs `Roster._enter_numba` and fills in the roster's struct. After the
    call, it runs the function that `_enter_numba` returned. `roster.numba_access` does the work of
    both. If `_enter_numba` raises, Numba skips both the function and this cleanup.
    """
    api = boxer.pyapi
    builder = boxer.builder
    roster = cgutils.create_struct_proxy(roster_type)(boxer.context, builder)

    entry = emit_python_method_call(api, roster_object, "_enter_numba")
    # Numba may emit the cleanup in another branch, where only a variable can be read.
    entry_variable = cgutils.alloca_once_value(builder, entry)
    has_failed = cgutils.is_null(builder, entry)
    with builder.if_then(builder.not_(has_failed), likely=True):
        keep_alive = api.tuple_getitem(entry, _KEEP_ALIVE)
        header = api.long_as_voidptr(api.tuple_getitem(entry, _HEADER_ADDRESS))
        roster.header = builder.bitcast(header, WORD.as_pointer())
        roster.address = builder.ptrtoint(roster_object, WORD)
        # A meminfo holds a reference to its second argument. The first is its data pointer, which
        # nothing reads here, since a column's array has a pointer of its own.
        roster.meminfo = api.nrt_meminfo_new_from_pyobject(roster_object, keep_alive)

    def emit_cleanup() -> None:
        """Emit the end of the call. Numba calls this for the code that follows the function."""
        entry = builder.load(entry_variable)
        with api.err_push():  # sets aside any exception that the function has raised
            leave = api.tuple_getitem(entry, _LEAVE_FUNCTION)
            api.decref(api.call_function_objargs(leave, []))
        api.decref(entry)
        boxer.context.nrt.decref(builder, types.MemInfoPointer(types.voidptr), roster.meminfo)

    return NativeValue(roster._getvalue(), is_error=has_failed, cleanup=emit_cleanup)
