"""This module says what counts as a name, and suggests the nearest when one is misspelt."""

import unicodedata
from collections.abc import Collection
from itertools import islice

# This limits the names in a rule file, and the names of a `State`'s parts. `docs/rules.md` and
# `docs/formats.md` state it. Snapshots and characters are checked against it as they are read, so
# lowering it can refuse existing saves. Error messages and the keys that `tiptap-actors diff` lists
# abbreviate a name of more than about 80 characters: see `format_path` in `rules/values.py`.
MAX_NAME_LENGTH = 64
NAME_RULE = f"a name is text of 1 to {MAX_NAME_LENGTH} characters, with no control characters"

# Unicode's categories for controls, surrogates, and the separators of lines and of paragraphs.
_CONTROLS = frozenset(("Cc", "Cs", "Zl", "Zp"))
_MOST_LISTED = 32  # how many names a message lists
_MOST_COMPARED = 200  # how many characters of a wrong name are compared, which bounds the time


def is_name(text: object) -> bool:
    """Return whether something is a string that keeps to NAME_RULE."""
    if not isinstance(text, str) or not 0 < len(text) <= MAX_NAME_LENGTH:
        return False
    # `isprintable` is quick, but it also refuses harmless characters such as a no-break space.
    return text.isprintable() or _CONTROLS.isdisjoint(map(unicodedata.category, text))


def normalize_name(name: str) -> str:
    """Return a name in its one standard spelling, Unicode's NFC.

    Editors can save an accented letter as one character or as two, and both must mean one name.
    """
    return unicodedata.normalize("NFC", name)


def nearest_name(wrong: str, known: Collection[str], likeness: float = 0.6) -> str | None:
    """Return the known name most like `wrong`, ignoring case, or None if none is alike enough.

    `likeness` is the least similarity that will do, from 0 to 1, as `difflib` measures it. Its
    default decides how close a name must be for an error message to suggest it.
    """
    import difflib  # few calls get this far, so only they pay for the import

    by_lower_case = {name.lower(): name for name in known}
    wanted = wrong[:_MOST_COMPARED].lower()
    matches = difflib.get_close_matches(wanted, by_lower_case, n=1, cutoff=likeness)
    return by_lower_case[matches[0]] if matches else None


def describe_choices(wrong: object, known: Collection[str]) -> str:
    """Return the end of a message about a wrong name: the known names, and any that is near."""
    first_names = islice(known, _MOST_LISTED)
    text = "it must be one of " + ", ".join(map(repr, first_names))
    if len(known) > _MOST_LISTED:
        text += f" and {len(known) - _MOST_LISTED} more"

    suggestion = nearest_name(wrong, known) if isinstance(wrong, str) else None
    if suggestion:
        text += f". Did you mean {suggestion!r}?"
    return text
