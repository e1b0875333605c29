"""This module parses a rule file's TOML into plain tables.

Its limits make a huge file quick to refuse. For text that is not TOML, the error quotes the line
and guesses what was meant.
"""

import re
from decimal import Decimal
from os import PathLike
from typing import Any

import tomli  # not tomllib, whose version of TOML depends on the Python

from tiptap_actors.errors import RulesError, short_repr

MAX_CHARACTERS = 8 * 1024 * 1024
MAX_KEY_PARTS = 16

_MAX_MESSAGE_CHARACTERS = 200  # of tomli's message, which may quote a huge key
_MAX_LINE_CHARACTERS = 500  # of the line that is searched for a hint
_BYTE_ORDER_MARK = "\ufeff"

# tomli needs time and memory quadratic in the parts of a dotted key, so a long key is refused
# before tomli sees it. A part is a bare word, or text in double or single quotes. `_DEEP_KEY` finds
# MAX_KEY_PARTS parts that each follow a dot, so with the part before them there is one too many.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:\.{_KEY_PART}){{{MAX_KEY_PARTS}}}")

# Dots in a comment or a string make no key. A string that is never closed matches as far as it can
# go, so that no text is searched twice. tomli then refuses it.
_COMMENTS_AND_STRINGS = (
    r"#[^\n]*+",
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}',
    r"'''(?:[^']|'(?!''))*+'{0,5}",
    r'"(?:[^"\\\n]|\\.)*+"?',
    r"'[^'\n]*+'?",
)
_DEEP_KEY_COMMENT_OR_STRING = re.compile("|".join([_DEEP_KEY.pattern, *_COMMENTS_AND_STRINGS]))

# Patterns of what people type that TOML does not allow, each with its advice. The first match wins,
# so a specific pattern goes before a general one. A pattern sees only the line that failed,
# stripped and cut at its first `#`. The pattern for a time repeats the units of the module `times`.
_HINTS = (
    (r"[^\S \t]|[\u200b\ufeff]", "retype the spaces: one is a no-break or invisible character"),
    ("[\u201c\u201d\u2018\u2019]", 'use straight quotes: "'),
    (r"^(```|~~~)", "delete this line: it is a Markdown fence, copied with the rules"),
    (r"(^|\s)(//|;)", "start a comment with #"),
    (r"^[\w.-]+\s*:", "join a key and its value with =, as in max = 100"),
    (r"=\s*(\d+,|\.)\d", "write a decimal with a point, as in 0.66, and no separator in 1000"),
    (
        r"=\s*[\d.]+\s*(m?s|min|h|d|/\s*s)\b",
        'put a time or rate in quotes, as in "2.5s" or "2.5/s"',
    ),
    (r"=\s*[\d.]+\s*[/%]", 'put a ratio in quotes, as in "2/3" or "66%"'),
    (
        r"^[^\"']*[^\x00-\x7f]|^[^\"'=]*\w +\w",
        "put a name in quotes unless it has only A-Z, digits, _ and -",
    ),
    (r"=\s*(True|TRUE|False|FALSE)", "write true and false in lower case"),
    (r"=\s*(?!true|false)[A-Za-z]", 'put a word in quotes, as in "manual"'),
)


def read_text(path: str | PathLike[str]) -> str:
    """Return a file's text. Of a file that is too long, read just enough for `parse` to refuse."""
    try:
        with open(path, encoding="utf-8") as file:
            return file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise RulesError("the file is not UTF-8 text; save it as UTF-8") from None


def parse(text: str) -> dict[str, Any]:
    """Return the tables in TOML text, with each decimal as a `Decimal`. Raises RulesError."""
    if len(text) > MAX_CHARACTERS:
        raise RulesError(f"the text is longer than the limit of {MAX_CHARACTERS} characters")
    text = text.removeprefix(_BYTE_ORDER_MARK)
    _refuse_deep_key(text)

    try:
        return tomli.loads(text, parse_float=Decimal)  # a float would not be exactly 0.66
    except tomli.TOMLDecodeError as error:
        raise RulesError(_describe_syntax_error(str(error), text)) from None
    except RecursionError:
        raise RulesError("brackets are nested too deeply") from None
    except (ValueError, ArithmeticError):
        # `int` raises the first for thousands of digits, and `Decimal` the second for a huge
        # exponent. tomli lets both pass.
        raise RulesError("a number has too many digits") from None


def _refuse_deep_key(text: str) -> None:
    """Raise RulesError if a key, outside any comment or string, has too many dotted parts."""
    if not _DEEP_KEY.search(text):  # This quicker search settles it for nearly every file.
        return

    for match in _DEEP_KEY_COMMENT_OR_STRING.finditer(text):
        is_key = text[match.start()] == "."
        if is_key:
            line_number = text.count("\n", 0, match.start()) + 1
            raise RulesError(f"line {line_number} has a key of more than {MAX_KEY_PARTS} parts")


def _describe_syntax_error(tomli_message: str, text: str) -> str:
    """Return an error message with tomli's own, the line that it is about, and any hint."""
    message = f"not valid TOML: {tomli_message[-_MAX_MESSAGE_CHARACTERS:]}"
    line = _line_of_error(tomli_message, text)
    if line:
        message += f": {short_repr(line)}"

    line_without_comment = line.partition("#")[0]
    for pattern, hint in _HINTS:
        if re.search(pattern, line_without_comment):
            return f"{message}; {hint}"
    return message


def _line_of_error(tomli_message: str, text: str) -> str:
    """Return the line that tomli's message names. A message with no line is about the last one."""
    lines = text.split("\n")
    position = re.search(r"\(at line (?P<line>\d+), column \d+\)$", tomli_message)
    line = lines[int(position["line"]) - 1] if position else lines[-1]
    return line[:_MAX_LINE_CHARACTERS].strip(" \t\r")
