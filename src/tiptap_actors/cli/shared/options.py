"""Read and check the values of options, with messages that say what is allowed.

Numbers are checked while the command line is parsed. A *parser* here is a function to give to
argparse as an option's `type`: it takes the text, and returns the value or raises
`ArgumentTypeError`. Names are checked later, once the rules that define them have been loaded, and
a wrong name raises `CommandError`.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from tiptap_actors._names import describe_choices, normalize_name
from tiptap_actors.cli.shared.answer import CommandError
from tiptap_actors.errors import short_repr

MIN_INT32 = -(2**31)
MAX_INT32 = 2**31 - 1
MAX_DIGITS = 18  # Longer text is not converted, since `int` refuses very long numbers.

_WHOLE_NUMBER = re.compile(rf"-?[0-9]{{1,{MAX_DIGITS}}}")
# This matches 8, 20/3 or 2.5. `Fraction` alone would also take 1e999999999, and work on it for
# minutes.
_FRACTION = re.compile(r"[0-9]{1,9}(/[1-9][0-9]{0,8})?|[0-9]{0,9}\.[0-9]{1,18}")


def whole_number_parser(
    lowest: int, highest: int, word_for_none: str | None = None
) -> Callable[[str], int | None]:
    """Return a parser of the whole numbers from `lowest` to `highest`, inclusive.

    The parser also accepts `word_for_none`, such as the "all" of `--limit all`, and gives None.
    """

    def parse(text: str) -> int | None:
        if text == word_for_none:
            return None
        if _WHOLE_NUMBER.fullmatch(text) and lowest <= int(text) <= highest:
            return int(text)

        allowed = f"a whole number from {lowest} to {highest}"
        if word_for_none:
            allowed += f", or {word_for_none}"
        raise argparse.ArgumentTypeError(f"{short_repr(text)} is not {allowed}")

    return parse


def parse_positive_fraction(text: str) -> Fraction:
    """Return the exact value of a number above 0 that is written like 8, 2.5 or 20/3."""
    if _FRACTION.fullmatch(text) and Fraction(text) > 0:
        return Fraction(text)
    raise argparse.ArgumentTypeError(
        f"{short_repr(text)} is not a number above 0, like 8, 2.5 or 20/3"
    )


def assignment_parser(
    example: str, lowest: int, word_for_none: str | None = None
) -> Callable[[str], tuple[str, int | None]]:
    """Return a parser that splits `NAME=NUMBER` into the name and the number.

    The number runs from `lowest` to `MAX_INT32`, or is `word_for_none`, which gives None. The error
    for text of another form quotes `example`.
    """
    parse_number = whole_number_parser(lowest, MAX_INT32, word_for_none)

    def parse(text: str) -> tuple[str, int | None]:
        name, _, number = text.rpartition("=")
        if not name:
            raise argparse.ArgumentTypeError(f"{short_repr(text)} is not like {example}")
        return name, parse_number(number)

    return parse


def require_known_name(name: str, known_names: Sequence[str], option: str) -> str:
    """Return a typed name in Unicode's composed form, which is how the rules store names.

    Raise CommandError if it is not among `known_names`. The message begins with `option`.
    """
    composed_name = normalize_name(name)
    if composed_name not in known_names:
        allowed = describe_choices(name, known_names) if known_names else "the rules have none"
        raise CommandError(f"{option} is {short_repr(name)}; {allowed}")
    return composed_name


def select_names(
    given_names: Sequence[str] | None, known_names: Sequence[str], option: str
) -> list[str]:
    """Return the names that a repeatable option picked, once each, or all if it was not given."""
    wanted = given_names or known_names
    checked = [require_known_name(name, known_names, option) for name in wanted]
    return list(dict.fromkeys(checked))


def add_rules_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the rule file and `--kind`, which `check` and `ttk` both take."""
    parser.add_argument("rules", metavar="RULES", help="a TOML rule file")
    parser.add_argument("--kind", action="append", help="only this kind; may be repeated")


def add_limit_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--limit`, which `inspect` and `diff` both take. Its value is None for "all"."""
    parser.add_argument(
        "--limit",
        type=whole_number_parser(0, 10**9, word_for_none="all"),
        default=20,
        metavar="N",
        help='how many entries of a long list to show, or "all" (default: 20)',
    )
