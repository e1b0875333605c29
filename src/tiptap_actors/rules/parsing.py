"""This module parses a rule file into plain tables. Its limits make a huge file quick to refuse."""

import re
from decimal import Decimal
from os import PathLike
from typing import Any

import tomli  # not tomllib, whose version of TOML depends on the Python

from tiptap_actors.errors import RulesError, short_repr

MAX_CHARACTERS = 8 * 1024 * 1024
MAX_KEY_PARTS = 16

# tomli needs time and memory quadratic in the parts of a dotted key, so look before it does.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:\.{_KEY_PART}){{{MAX_KEY_PARTS}}}")

# What people type that TOML does not allow, and what to write.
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


def read(path: str | PathLike[str]) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise RulesError("the file is not UTF-8 text; save it as UTF-8") from None


def parse(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise RulesError(f"the text is longer than the limit of {MAX_CHARACTERS} characters")
    text = text.removeprefix("\ufeff")
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise RulesError(f"line {line} has a key of more than {MAX_KEY_PARTS} parts")
    try:
        return tomli.loads(text, parse_float=Decimal)  # a float would not be exactly 0.66
    except tomli.TOMLDecodeError as error:
        raise RulesError(f"not valid TOML: {str(error)[-200:]}{_explain(error, text)}") from None
    except RecursionError:
        raise RulesError("brackets are nested too deeply") from None
    except (ValueError, ArithmeticError):
        raise RulesError("a number has too many digits") from None


def _explain(error: tomli.TOMLDecodeError, text: str) -> str:
    place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1][:500].strip(" \t\r")
    hints = [hint for pattern, hint in _HINTS if re.search(pattern, line.partition("#")[0])]
    return (f": {short_repr(line)}" if line else "") + (f"; {hints[0]}" if hints else "")
