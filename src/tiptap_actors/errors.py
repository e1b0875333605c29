"""This module has the library's own exceptions, and the helpers that quote values in messages."""

import reprlib


class RulesError(ValueError):
    """Rules that cannot be used. The message has the file, the key's path and what is allowed."""


class SnapshotError(ValueError):
    """A snapshot or replay that is damaged, or that belongs to other rules or another game."""


class RosterFullError(RuntimeError):
    """A spawn with no free row to take."""


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print very long integers at all.
        return repr(x) if x.bit_length() <= 128 else f"a {x.bit_length()}-bit number"


_brief = _Brief()
_brief.maxstring = _brief.maxother = 80
_brief.maxlevel = 2


def short_repr(value: object) -> str:
    """`repr(value)`, kept short whatever the value is."""
    return _brief.repr(value)


def printable(text: str) -> str:
    """The text with control characters escaped, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
