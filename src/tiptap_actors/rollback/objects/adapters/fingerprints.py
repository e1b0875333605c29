"""A lambda is named only by its place in the source, and a patch can put another one there.

So a snapshot also holds a fingerprint of each closure's code. Comments and line numbers do not
change it. Bytecode differs between versions of Python, so there is a rougher one for those.
"""

import dis
import functools
import sys
from collections.abc import Iterator
from types import CodeType

import msgspec
from xxhash import xxh3_64_intdigest

_PYTHON = sys.version_info.minor


class Fingerprint(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    python: int
    """The minor version whose bytecode `exact` is of."""
    exact: int
    rough: int
    """Of the names, constants and operators that it uses, in no order."""
    variables: tuple[str, ...]
    """Those that it captures. Their values are saved by position."""

    def matches(self, other: "Fingerprint") -> bool:
        if self.python == other.python:
            return self.exact == other.exact
        return self.rough == other.rough


@functools.lru_cache(4096)
def fingerprint_of(code: CodeType) -> Fingerprint:
    rough = sorted({word for each in code_within(code) for word in _words(each)})
    return Fingerprint(_PYTHON, _hashed(_exact(code)), _hashed(rough), code.co_freevars)


def code_within(code: CodeType) -> Iterator[CodeType]:
    """The code itself, and that of every function defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)


def _exact(value: object) -> object:
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars
        return value.co_code, value.co_argcount, names, _exact(value.co_consts)
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return list(map(_exact, value)) if isinstance(value, tuple) else value


def _words(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for step in dis.get_instructions(code):
        if step.opname == "BINARY_OP" and step.argrepr != "[]":  # which only Python 3.14 has
            yield step.argrepr
        elif step.opname == "COMPARE_OP":
            yield step.argval
        elif step.opname.endswith(("_CONST", "_SMALL_INT")) and type(step.argval) in _LITERALS:
            yield repr(step.argval)


_LITERALS = int, float, str


def _hashed(value: object) -> int:
    return xxh3_64_intdigest(ascii(value).encode())
