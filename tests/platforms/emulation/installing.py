"""Installs the package with pip while the path holds no compiler, so that Zig compiles it.

There is no such install under Wine. Zig for Windows locks the files of its cache with a form of
`NtLockFile` that Wine 10 does not implement, so there every compile fails.
"""

import sys

from platforms.emulation.building import copy_of_sources, digest_of_sources
from platforms.emulation.folder import FOLDER, kept, run


def _install(path, _digest):
    source = copy_of_sources(f"{path.name}-source")
    log = source / "pip.log"
    run(
        *(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile"),
        *("--log", log, "--target", path, source),
        PATH=FOLDER / "no-programs",
        TIPTAP_ACTORS_BUILD="compiled",
    )
    if "Successfully installed ziglang" not in log.read_text("utf-8"):
        raise SystemExit(f"the build did not ask for Zig; see {log}")


def installed_without_a_compiler():
    """Return the folder of the package, which is installed again only if the source has changed."""
    return kept("native-zig", _install, digest_of_sources())
