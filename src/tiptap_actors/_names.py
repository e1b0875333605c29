"""This module says what counts as a name, and suggests the nearest when one is misspelt."""

import unicodedata
from collections.abc import Collection
from itertools import islice

MAX_NAME_LENGTH = 64
_CONTROLS = frozenset(("Cc", "Cs", "Zl", "Zp"))
_MOST_LISTED = 32
NAME_RULE = f"a name is text of 1 to {MAX_NAME_LENGTH} characters, with no control characters"


def is_name(text: object) -> bool:
    return (
        isinstance(text, str)
        and 0 < len(text) <= MAX_NAME_LENGTH
        and (text.isprintable() or _CONTROLS.isdisjoint(map(unicodedata.category, text)))
    )


def composed(name: str) -> str:
    """The one spelling of a name that editors can save in two ways, such as one with an accent."""
    return unicodedata.normalize("NFC", name)


def nearest(wrong: str, known: Collection[str], likeness: float = 0.6) -> str | None:
    """The known name most like `wrong`, in any case, if one is alike enough."""
    import difflib  # few calls get this far, so only they pay for the import

    by_lower_case = {name.lower(): name for name in known}
    near = difflib.get_close_matches(wrong[:200].lower(), by_lower_case, 1, likeness)
    return by_lower_case[near[0]] if near else None


def choices(wrong: object, known: Collection[str]) -> str:
    """The end of a message: the known names, and the nearest one if any is near."""
    near = nearest(wrong, known) if isinstance(wrong, str) else None
    listed = "it must be one of " + ", ".join(map(repr, islice(known, _MOST_LISTED)))
    if len(known) > _MOST_LISTED:
        listed += f" and {len(known) - _MOST_LISTED} more"
    return f"{listed}. Did you mean {near!r}?" if near else listed
