"""This hook names the modules that only compiled code imports, which PyInstaller cannot see."""

from importlib.metadata import files
from pathlib import Path

import tiptap_actors

_PACKAGE = Path(tiptap_actors.__file__).parent

# The library's extensions also import each other from C. PyInstaller reads the rest of their
# imports from the source that is installed beside each.
hiddenimports = [
    ".".join([*path.parent.relative_to(_PACKAGE.parent).parts, path.name.partition(".")[0]])
    for pattern in ("*.so", "*.pyd")
    for path in _PACKAGE.rglob(pattern)
    if not path.name.startswith("__init__")
]
# tomli's compiled wheel keeps its code in a top-level module that is named by a hash.
hiddenimports += [
    path.name.partition(".")[0] for path in files("tomli") or () if "__mypyc." in path.name
]
