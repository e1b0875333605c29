"""This hook names the modules that only compiled code imports, which PyInstaller cannot see."""

from importlib.metadata import files
from pathlib import Path

import tiptap_actors

_PACKAGE = Path(tiptap_actors.__file__).parent


def _module_name(file_name: str) -> str:
    """Return "roster" for a file such as "roster.cpython-312-x86_64-linux-gnu.so"."""
    return file_name.partition(".")[0]


def _own_extensions() -> list[str]:
    """Return the names of the library's compiled modules, which import each other from C.

    PyInstaller reads the rest of their imports from the source that is installed beside each.
    """
    names = []
    for path in [*_PACKAGE.rglob("*.so"), *_PACKAGE.rglob("*.pyd")]:
        if not path.name.startswith("__init__"):  # that one is imported as its package
            packages = path.parent.relative_to(_PACKAGE.parent).parts
            names.append(".".join([*packages, _module_name(path.name)]))
    return names


def _tomli_extensions() -> list[str]:
    """Return the top-level module, named by a hash, with the code of tomli's compiled wheel."""
    return [_module_name(path.name) for path in files("tomli") or () if "__mypyc." in path.name]


hiddenimports = _own_extensions() + _tomli_extensions()
