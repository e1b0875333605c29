"""This package has the hooks that let PyInstaller freeze a game that uses the library.

PyInstaller finds what a program needs by reading its import statements. A *hook* tells it what that
reading misses. When it meets the module NAME, it runs the file `hook-NAME.py`, and takes modules
from the hook's `hiddenimports` and other files from its `datas`.

- `hook-tiptap_actors.py` adds the modules that only compiled code imports.
- `hook-tiptap_actors.examples.py` adds the example rule files.
- `hook-autobahn.nvx.py` adds the files that a dependency of `InternetLink` reads.
"""

from pathlib import Path


def hook_folders() -> list[str]:
    """Return the folder of the hooks. An entry point in pyproject.toml has PyInstaller ask this."""
    return [str(Path(__file__).parent)]
