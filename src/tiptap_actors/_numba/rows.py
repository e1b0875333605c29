"""In Numba, the kernel's `Rows` and each of their logs point into a handle's header."""

from collections.abc import Sequence

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.extending import lower_builtin, models, register_model
from numba.np.arrayobj import populate_array

from tiptap_actors._kernel import constants
from tiptap_actors._kernel.buffers import Log
from tiptap_actors._kernel.rows import Rows
from tiptap_actors._numba import compiler, handles
from tiptap_actors._numba.cells import CellsType
from tiptap_actors._numba.lowering import (
    WORD,
    Builder,
    Context,
    GameType,
    Signature,
    Value,
    python,
    template,
    type_attributes,
)
from tiptap_actors._numba.tables import RecordType, TablesType

# The numbers of `Rows` that follow from the rules alone, and those that follow from the capacity.
_OF_RULES = {"limit", "factor_room", "digit_room"}
_OF_RULES |= {"id_columns", "int_columns", "short_columns", "byte_columns"}
_OF_CAPACITY = "capacity", "groups", "pages"
LOG_VALUES = CellsType("q")
NUMBERS = types.Array(types.int64, 1, "C")


class RowsType(GameType):
    @property
    def fields(self) -> dict[str, handles.Field]:
        return handles.fields_of(self.game)


class LogType(types.Type):
    def __init__(self, word: int) -> None:
        self.word = word
        super().__init__(f"Log({word})")


@register_model(RowsType)
@register_model(LogType)
class _HeaderModel(models.PrimitiveModel):
    def __init__(self, manager: object, owner: types.Type) -> None:
        super().__init__(manager, owner, WORD.as_pointer())


def _word(builder: Builder, header: Value, word: int, holds: ir.Type = WORD) -> Value:
    return builder.bitcast(builder.gep(header, [WORD(word)], inbounds=True), holds.as_pointer())


def _load_fixed(builder: Builder, pointer: Value) -> Value:
    """Tells the compiler that no store changes this word, so that loops need not load it again."""
    value = builder.load(pointer)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def load_handle(context: Context, builder: Builder, header: Value) -> Value:
    """The `Handle` that owns the header, as a borrowed reference."""
    python_object = context.get_value_type(types.pyobject)
    return builder.load(_word(builder, header, handles.HANDLE_WORD, python_object))


@type_attributes(RowsType)
def type_of_attribute(rows: RowsType, name: str) -> types.Type | None:
    if name == "tables":
        return TablesType(rows.digest)
    if name == "totals":
        return RecordType(rows.digest, "totals")
    if name not in rows.fields:
        return compiler.method_type(rows, getattr(Rows, name)) if hasattr(Rows, name) else None
    word, example = rows.fields[name]
    if isinstance(example, Log):
        return LogType(word)
    return CellsType(example.format) if isinstance(example, memoryview) else types.int64


@lower_getattr_generic(RowsType)
def attribute(
    context: Context, builder: Builder, rows: RowsType, header: Value, name: str
) -> Value:
    if name not in rows.fields:
        return WORD(0)  # the tables, or their one record of totals
    word, example = rows.fields[name]
    if isinstance(example, Log):
        return header
    if name in _OF_RULES:
        return WORD(example)
    pointer = _word(builder, header, word, context.get_value_type(type_of_attribute(rows, name)))
    is_fixed = name in _OF_CAPACITY or isinstance(example, memoryview)
    return _load_fixed(builder, pointer) if is_fixed else builder.load(pointer)


@lower_setattr_generic(RowsType)
def _set_attribute(
    context: Context, builder: Builder, sig: Signature, values: Sequence[Value], name: str
) -> None:
    number = context.cast(builder, values[1], sig.args[1], types.int64)
    builder.store(number, _word(builder, values[0], sig.args[0].fields[name].word))


def _log_word(builder: Builder, log: LogType, header: Value, name: str) -> Value:
    holds = WORD.as_pointer() if name == "values" else WORD
    return _word(builder, header, log.word + handles.LOG_WORDS.index(name), holds)


@type_attributes(LogType)
def _type_of_log_attribute(log: LogType, name: str) -> types.Type | None:
    if name == "reserve":
        signature = Signature(types.none, (types.int64,), log)
        return types.BoundFunction(template("Log.reserve", lambda more: signature), log)
    return {"values": LOG_VALUES, "length": types.int64}.get(name)


@lower_getattr_generic(LogType)
def log_attribute(
    context: Context, builder: Builder, log: LogType, header: Value, name: str
) -> Value:
    return builder.load(_log_word(builder, log, header, name))


def borrowed_array(context: Context, builder: Builder, values: Value, length: Value) -> Value:
    """Return an array of `NUMBERS` over a log's values, which does not keep them alive."""
    array = context.make_array(NUMBERS)(context, builder)
    size = WORD(constants.WORD_BYTES)
    populate_array(array, values, [length], [size], size, meminfo=None)
    return array._getvalue()


@lower_setattr_generic(LogType)
def _set_log_attribute(
    context: Context, builder: Builder, sig: Signature, values: Sequence[Value], name: str
) -> None:
    number = context.cast(builder, values[1], sig.args[1], types.int64)
    builder.store(number, _log_word(builder, sig.args[0], values[0], name))


@lower_builtin("Log.reserve", LogType, types.int64)
def _reserve(context: Context, builder: Builder, sig: Signature, values: Sequence[Value]) -> Value:
    """Python grows a log. That is rare, since a log doubles and keeps its memory."""
    log, (header, more) = sig.args[0], values
    length, room = (builder.load(_log_word(builder, log, header, n)) for n in ("length", "room"))
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", builder.add(length, more), room)):
        with python(context, builder) as api:
            numbers = [api.long_from_longlong(number) for number in (WORD(log.word), more)]
            result = api.call_method(load_handle(context, builder, header), "reserve", numbers)
            for each in (*numbers, result):
                api.decref(each)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            context.call_conv.return_exc(builder)
    return context.get_dummy_value()
