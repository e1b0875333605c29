"""This module reads the values of options, with messages that say what is allowed."""

import argparse
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from tiptap_actors._names import choices, composed
from tiptap_actors.cli.output import CommandError
from tiptap_actors.errors import short_repr

LARGEST = 2**31 - 1

# Fraction alone would also take 1e999999999, and work on it for minutes.
_RATE = re.compile(r"[0-9]{1,9}(/[1-9][0-9]{0,8})?|[0-9]{0,9}\.[0-9]{1,18}")


def whole_number(low: int, high: int, word: str | None = None) -> Callable[[str], int | None]:
    """A reader of numbers from `low` to `high`. It reads `word` as None."""

    def read(text: str) -> int | None:
        if text == word:
            return None
        if re.fullmatch(r"-?[0-9]{1,18}", text) and low <= int(text) <= high:
            return int(text)
        allowed = f"a whole number from {low} to {high}" + (f", or {word}" if word else "")
        raise argparse.ArgumentTypeError(f"{short_repr(text)} is not {allowed}")

    return read


def positive(text: str) -> Fraction:
    if _RATE.fullmatch(text) and Fraction(text) > 0:
        return Fraction(text)
    raise argparse.ArgumentTypeError(
        f"{short_repr(text)} is not a number above 0, like 8, 2.5 or 20/3"
    )


def setting(
    example: str, low: int, word: str | None = None
) -> Callable[[str], tuple[str, int | None]]:
    """A reader of `NAME=NUMBER`. It reads `word` as None."""

    def read(text: str) -> tuple[str, int | None]:
        name, _, number = text.rpartition("=")
        if not name:
            raise argparse.ArgumentTypeError(f"{short_repr(text)} is not like {example}")
        return name, whole_number(low, LARGEST, word)(number)

    return read


def known_name(name: str, known: Sequence[str], what: str) -> str:
    if composed(name) not in known:
        allowed = choices(name, known) if known else "the rules have none"
        raise CommandError(f"{what} is {short_repr(name)}; {allowed}")
    return composed(name)


def chosen(names: Sequence[str] | None, known: Sequence[str], what: str) -> list[str]:
    """The names that an option picked, or all of them if it was not given."""
    return list(dict.fromkeys(known_name(name, known, what) for name in names or known))


def add_rules_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", help="a TOML rule file")
    parser.add_argument("--kind", action="append", help="only this kind; may be repeated")


def add_limit_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit",
        type=whole_number(0, 10**9, "all"),
        default=20,
        metavar="N",
        help='how many entries of a long list to show, or "all" (default: 20)',
    )
