"""Each platform here sets itself up, and gives a program that acts as its `python`."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import DEVNULL

from platforms.emulation.building import PROJECT, compiled
from platforms.emulation.downloads import cpython, debian_packages, wheels
from platforms.emulation.folder import CHECKOUT, FOLDER, MINUTES, kept, run, script
from platforms.emulation.installing import installed_without_a_compiler

DEBIAN_NAMES = {"x86_64": "amd64", "aarch64": "arm64"}
CONDA_NAMES = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
LIBRARIES = "libc6", "libgcc-s1", "libstdc++6", "libunwind8", "liblzma5", "zlib1g"
PACKAGES = [
    *PROJECT["project"]["dependencies"],
    *("attrs", "colorama", "esper", "hypothesis", "mpmath", "pygame-ce", "pytest"),
]


def _system(path, processor, *packages):
    debian_packages(path, DEBIAN_NAMES[processor], *LIBRARIES, *packages)
    for each in (path / "usr").glob("lib*"):
        (path / each.name).symlink_to(each)


def _qemu(processor, system):
    """The command that runs a Linux program for that processor, with that folder as its root."""
    qemu = kept("qemu", debian_packages, DEBIAN_NAMES[platform.machine()], "qemu-user")
    return qemu / f"usr/bin/qemu-{processor}", "-L", system


def _windows_python(path, version):
    cpython(path, "win-64", version)
    shutil.rmtree(path / "lib", ignore_errors=True)  # Windows would take it for `Lib`


def _wine_variables(path):
    return {
        "WINEDEBUG": "-all",
        # Microsoft's own C library comes with Python, and its `sin` is the one that players have.
        # With no display, a desktop that fails to start may start another without end.
        "WINEDLLOVERRIDES": "mscoree,mshtml,explorer.exe,winedbg.exe,winemenubuilder.exe="
        ";ucrtbase=n,b",
        "WINELOADER": path / "usr/lib/wine/wine",
        "WINEPREFIX": path / "prefix",
        "WINESERVER": path / "usr/lib/wine/wineserver",
    }


def _wine(path):
    """Wine runs under qemu even on x86-64, so that it never needs this machine's libraries."""
    _system(path, "x86_64", "wine64", "libwine", "libz-mingw-w64")
    qemu, programs, variables = _qemu("x86_64", path), path / "usr/lib/wine", _wine_variables(path)
    dlls = path / "usr/lib/x86_64-linux-gnu/wine/x86_64-windows"
    shutil.copy(path / "usr/x86_64-w64-mingw32/lib/zlib1.dll", dlls)
    script(programs / "wine64-preloader", *qemu)  # Wine starts each new process through this
    script(variables["WINELOADER"], *qemu, programs / "wine64")
    script(variables["WINESERVER"], *qemu, programs / "wineserver64")
    _start_wine(variables, "wineboot", "--init")


def _start_wine(variables, *program):
    """Its services take long to start, so they stay until it has been idle for 20 seconds.

    They would hold a pipe open for as long. A status says only that the server is already running,
    or that there is no 32-bit Wine.
    """
    variables["WINEPREFIX"].mkdir(exist_ok=True)
    for command in (variables["WINESERVER"], "-p20"), (variables["WINELOADER"], *program):
        try:
            subprocess.run(
                command,
                env=os.environ | variables,
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=DEVNULL,
                timeout=60 * MINUTES,
            )
        except subprocess.TimeoutExpired:
            raise SystemExit(f"Wine did not start in {MINUTES} minutes") from None


def windows(build):
    """Python 3.12 for Windows on x86-64, under Wine."""
    python = kept("windows-python", _windows_python, "3.12")
    tags = "--platform=win_amd64", "--python-version=3.12"
    packages = kept("windows-packages", wheels, *tags, *PACKAGES)
    # Not in PYTHONPATH, which tests replace when they start a process.
    (python / "Lib/site-packages/packages.pth").write_text(f"P:/{packages.name}")
    wine, package = kept("wine", _wine), "R:/src"
    for letter, target in ("p:", FOLDER), ("r:", CHECKOUT):
        link = wine / f"drive-{build}"  # put in place at once, as the other build may be running
        link.symlink_to(target)
        link.replace(wine / "prefix/dosdevices" / letter)
    if build == "compiled":
        headers, linked = python / "include", [python / "libs/python312.lib"]
        built = compiled("windows", "x86_64-windows-gnu", headers, packages, ".pyd", linked)
        package = f"P:/{built.name}"
    variables = _wine_variables(wine)
    _start_wine(variables, "cmd", "/c", "exit")
    return script(
        FOLDER / f"python-windows-{build}",
        *(variables["WINELOADER"], f"P:/{python.name}/python.exe"),
        **variables,
        PYTHONDONTWRITEBYTECODE="",
        PYTHONPATH=f"{package};R:/tests",
        PYTHONPYCACHEPREFIX="P:/bytecode",
        WINEPATH=f"P:/{python.name};P:/{python.name}/Library/bin",
    )


def linux(build):
    """Python 3.11 for Linux, on the processor that this machine does not have."""
    (processor,) = DEBIAN_NAMES.keys() - {platform.machine()}
    python = kept("linux-python", cpython, CONDA_NAMES[processor], "3.11")
    tags = [f"--platform=manylinux{each}_{processor}" for each in ("2014", "_2_28")]
    packages = kept("linux-packages", wheels, *tags, "--python-version=3.11", *PACKAGES)
    (python / "lib/python3.11/site-packages/packages.pth").write_text(str(packages))
    package = CHECKOUT / "src"
    if build == "compiled":
        headers = python / "include/python3.11"
        package = compiled("linux", f"{processor}-linux-gnu.2.28", headers, packages, ".so")
    program = python / f"bin/python-{build}"
    qemu = _qemu(processor, kept("linux", _system, processor))
    # What follows `-0` becomes `sys.executable`, so that tests can start processes.
    script(program, *qemu, "-0", program, python / "bin/python3.11")
    return script(
        FOLDER / f"python-linux-{build}",
        program,
        PYTHONDONTWRITEBYTECODE="",
        PYTHONPATH=f"{package}:{CHECKOUT}/tests",
        PYTHONPYCACHEPREFIX=FOLDER / "bytecode",
    )


def native(build):
    """This machine's own Python, with the package that pip installs when there is no compiler."""
    import_path = f"{installed_without_a_compiler()}:{CHECKOUT}/tests"
    return script(FOLDER / f"python-native-{build}", sys.executable, PYTHONPATH=import_path)


def _npm(path, package):
    run("npm", "install", "--prefix", path, package)


def pyodide():
    """Python 3.14 for WebAssembly, under node. It is never compiled, and takes only `-m`."""
    runtime = kept("pyodide", _npm, "pyodide@314")
    tags = "--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"
    names = [each for each in PACKAGES if each != "pygame-ce"]
    packages = kept("pyodide-packages", wheels, "--ignore-requires-python", *tags, *names)
    return script(
        FOLDER / "python-pyodide",
        *("node", Path(__file__).with_name("pyodide.mjs")),
        MOUNTS=f"{CHECKOUT}" if packages.is_relative_to(CHECKOUT) else f"{CHECKOUT}:{packages}",
        PYODIDE=runtime / "node_modules/pyodide/pyodide.mjs",
        PYTHONPATH=f"{CHECKOUT}/src:{CHECKOUT}/tests:{packages}",
    )
