"""Importing this module raises ImportError unless Numba is a release that the suite has passed on.

The package uses Numba's private interfaces, which change between releases. Under another release it
could fail deep in LLVM, or compile wrong code.

The bounds are repeated in the extra `numba` in pyproject.toml, in `docs/numba.md`, and in
`tests/_numba/test_loading_in_numba.py`, which also lists releases that must be refused.
"""

import numba

OLDEST = (0, 68)
FIRST_UNTESTED = (0, 69)
REQUIREMENT = "numba>={}.{},<{}.{}".format(*OLDEST, *FIRST_UNTESTED)

if not OLDEST <= numba.version_info.short < FIRST_UNTESTED:
    raise ImportError(
        f"tiptap-actors cannot pass a Roster to Numba {numba.__version__}; "
        f'run pip install "{REQUIREMENT}"'
    )
