"""This module has the library's own exceptions, and the helpers that quote values in messages."""

import reprlib

_MOST_PRINTED_BITS = 128


class RulesError(ValueError):
    """Rules that cannot be used. The message has the file, the key's path and what is allowed."""


class SnapshotError(ValueError):
    """A snapshot or replay that is damaged, or that belongs to other rules or another game."""


class RosterFullError(RuntimeError):
    """A spawn with no free row to take."""


class _ShortRepr(reprlib.Repr):
    """The standard library's abbreviating `repr`, made safe for integers of any size."""

    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print very long integers at all.
        if x.bit_length() > _MOST_PRINTED_BITS:
            return f"a {x.bit_length()}-bit number"
        return repr(x)


# A snapshot stores paths to objects, such as `game.heroes['ann']`, whose keys are spelt by
# `short_repr`. So these limits must not change. See `rollback/objects/capture/paths.py`.
_short = _ShortRepr()
_short.maxstring = 80
_short.maxother = 80
_short.maxlevel = 2


def short_repr(value: object) -> str:
    """Return `repr(value)` for a message, kept short whatever the value is."""
    return _short.repr(value)


def escape_controls(text: str) -> str:
    """Return the text with control characters escaped, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(map(_escape_if_unprintable, text))


def _escape_if_unprintable(character: str) -> str:
    if character.isprintable():
        return character
    return ascii(character)[1:-1]  # without the quotes
