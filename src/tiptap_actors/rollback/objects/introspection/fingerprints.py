"""This module hashes the code of closures, so that a restore can tell whether it is still the same.

A lambda is named only by its place in the source, and a patch can put another one there. So a
snapshot also holds a *fingerprint* of each closure's code, which comments and line numbers do not
change. Bytecode differs between versions of Python, so a fingerprint has a second, rougher hash for
a snapshot that another version wrote. Both hashes are stored, so neither may change.
"""

import dis
import functools
import sys
from collections.abc import Iterator
from types import CodeType

import msgspec
from xxhash import xxh3_64_intdigest

_PYTHON_MINOR = sys.version_info.minor
_LITERAL_TYPES = int, float, str


class Fingerprint(msgspec.Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    """What a snapshot stores of a closure's code."""

    python: int
    """The minor version of the Python whose bytecode `exact` covers."""
    exact: int
    """A hash of the bytecode, with its names and constants."""
    rough: int
    """A hash of the names, constants and operators that the code uses, in no order."""
    variables: tuple[str, ...]
    """The names of the variables that the code captures. Their values are saved by position."""

    def matches(self, other: "Fingerprint") -> bool:
        """Return whether both are of the same code, by the exact hash if one Python made both."""
        if self.python == other.python:
            return self.exact == other.exact
        return self.rough == other.rough


@functools.lru_cache(4096)
def fingerprint_of(code: CodeType) -> Fingerprint:
    """Return the fingerprint of a function's code, including the functions defined inside it."""
    exact = _hash(_exact_contents(code))
    words = {word for inner in code_within(code) for word in _portable_words(inner)}
    rough = _hash(sorted(words))
    return Fingerprint(_PYTHON_MINOR, exact, rough, code.co_freevars)


def code_within(code: CodeType) -> Iterator[CodeType]:
    """Yield the code itself, and that of every function defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)


def _exact_contents(value: object) -> object:
    """Return code, or one of its constants, as plain values that print alike in every process."""
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars
        return value.co_code, value.co_argcount, names, _exact_contents(value.co_consts)
    if isinstance(value, frozenset):  # whose order differs between processes
        return sorted(map(repr, value))
    if isinstance(value, tuple):
        return list(map(_exact_contents, value))
    return value


def _portable_words(code: CodeType) -> Iterator[str]:
    """Yield the names, operators and literals in the code, which every version of Python shares."""
    yield from code.co_names
    for instruction in dis.get_instructions(code):
        operation = instruction.opname
        loads_constant = operation.endswith(("_CONST", "_SMALL_INT"))
        if operation == "BINARY_OP":
            if instruction.argrepr != "[]":  # a subscript is a BINARY_OP only from Python 3.14 on
                yield instruction.argrepr
        elif operation == "COMPARE_OP":
            yield instruction.argval
        elif loads_constant and type(instruction.argval) in _LITERAL_TYPES:
            yield repr(instruction.argval)


def _hash(value: object) -> int:
    return xxh3_64_intdigest(ascii(value).encode())
