"""Installs the package with pip on a platform that has no C compiler, so that Zig compiles it."""

import shutil

from platforms.emulation.building import BUILD_REQUIREMENTS, copy_of_sources, digest_of_sources
from platforms.emulation.downloads import wheel_files
from platforms.emulation.folder import FOLDER, kept, run

# Under Wine and qemu, Cython and Zig run many times slower than they do here.
INSTALL_MINUTES = 180


def _install(path, _digest, python, wheels):
    source = copy_of_sources(f"{path.name}-source")
    # The paths are relative, so that they mean the same under Wine.
    output = run(
        *(python, "-m", "pip", "install", "--verbose", "--no-deps", "--no-compile", "--no-index"),
        *("--find-links", wheels.name, "--target", path.name, f"./{source.name}"),
        cwd=FOLDER,
        minutes=INSTALL_MINUTES,
        with_stderr=True,
        TIPTAP_ACTORS_BUILD="auto",
    )
    shutil.rmtree(source)
    if "installed ziglang" not in output or "installing tiptap-actors uncompiled" in output:
        raise SystemExit(f"{output}\nZig did not compile the package")


def installed(name, python, *tags):
    """Return the folder of the package, as the pip of that Python installs it.

    `tags` are the options that have this machine's pip download wheels for that platform. The
    package is installed again only when the source has changed.
    """
    wheels = kept(f"{name}-wheels", wheel_files, *tags, *BUILD_REQUIREMENTS)
    return kept(f"{name}-zig", _install, digest_of_sources(), python, wheels)
