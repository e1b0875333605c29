"""This module compiles an extension with `zig cc`, the Clang that the package `ziglang` ships.

It runs the command itself. The compilers of setuptools need MSVC on Windows, and elsewhere they
pass on the flags of whichever compiler built Python, some of which Zig refuses.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from packaging.tags import platform_tags
from setuptools import Extension

# The platform tag of each wheel of `ziglang` but the big-endian one, with Zig's name for that
# platform. With no target, Zig would use every instruction of this processor, and a frozen game
# would crash on an older one.
TARGETS = {
    "macosx_13_0_arm64": "aarch64-macos.13.0",
    "macosx_13_0_x86_64": "x86_64-macos.13.0",
    "manylinux_2_17_aarch64": "aarch64-linux-gnu.2.17",
    "manylinux_2_17_armv7l": "arm-linux-gnueabihf.2.17",
    "manylinux_2_17_i686": "x86-linux-gnu.2.17",
    "manylinux_2_17_ppc64le": "powerpc64le-linux-gnu.2.17",
    "manylinux_2_17_x86_64": "x86_64-linux-gnu.2.17",
    "manylinux_2_31_riscv64": "riscv64-linux-gnu.2.31",
    "musllinux_1_1_aarch64": "aarch64-linux-musl",
    "musllinux_1_1_armv7l": "arm-linux-musleabihf",
    "musllinux_1_1_i686": "x86-linux-musl",
    "musllinux_1_1_riscv64": "riscv64-linux-musl",
    "musllinux_1_1_x86_64": "x86_64-linux-musl",
    "win32": "x86-windows-gnu",
    "win_amd64": "x86_64-windows-gnu",
    "win_arm64": "aarch64-windows-gnu",
}


def target() -> str | None:
    """Return Zig's name for this platform, or None if Zig has no wheel for it."""
    return next((TARGETS[tag] for tag in platform_tags() if tag in TARGETS), None)


def is_installed() -> bool:
    return importlib.util.find_spec("ziglang") is not None


def build(extension: Extension, include_dirs: list[str], output: Path, scratch: Path) -> None:
    """Compile and link the extension as `output`, or raise CalledProcessError.

    Zig's cache goes in the folder `scratch`, and not in the user's home. The extension is linked
    there too, because on Windows the linker leaves files beside it that a wheel must not hold.
    """
    linked = scratch / f"{extension.name}{output.suffix}"
    command = [sys.executable, "-m", "ziglang", "cc", "-target", target()]
    # Make a library with no symbols or assertions, in which signed integers wrap round.
    command += ["-shared", "-s", "-DNDEBUG", "-fwrapv"]
    command += [f"-I{folder}" for folder in (*extension.include_dirs, *include_dirs)]
    command += [f"-D{name}={value}" for name, value in extension.define_macros]
    command += extension.extra_compile_args
    command += extension.sources
    command += _platform_arguments()
    command += ["-o", linked]

    caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(scratch / "cache"))
    environment = caches | dict(os.environ)  # a cache that the user has chosen wins
    scratch.mkdir(parents=True, exist_ok=True)
    subprocess.run(command, env=environment, check=True)

    output.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(linked, output)


def _platform_arguments() -> list[str]:
    """Return what an extension needs in order to find Python's own functions."""
    if sys.platform == "darwin":
        return ["-undefined", "dynamic_lookup"]
    if sys.platform != "win32":
        return ["-fPIC"]

    # On Windows, an extension is linked with Python's import library.
    arguments = []
    is_64_bits = sys.maxsize > 2**32
    if is_64_bits:
        arguments.append("-DMS_WIN64=")  # older releases of pyconfig.h define it only for MSVC
    library = f"python{sys.version_info.major}{sys.version_info.minor}"
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        arguments.append("-DPy_GIL_DISABLED=1")  # both kinds of Python share one pyconfig.h
        library += "t"
    return [*arguments, str(Path(sys.base_exec_prefix, "libs", f"{library}.lib"))]
