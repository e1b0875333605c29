"""This module decides whether to compile, and with which compiler."""

import os
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Distribution, Extension
from setuptools.errors import BaseError, CCompilerError

from build_backend import zig

_TRIAL_SOURCE = """\
#include <Python.h>
PyMODINIT_FUNC PyInit_trial(void) { return PyLong_FromLong(0); }
"""


def chosen_build() -> str:
    """Return the value of TIPTAP_ACTORS_BUILD. `setup.py` says what each value means."""
    build = os.environ.get("TIPTAP_ACTORS_BUILD") or "auto"
    if build not in ("auto", "compiled", "checked", "pure"):
        raise SystemExit(f"TIPTAP_ACTORS_BUILD is {build!r}; use auto, compiled, checked or pure")
    return build


def needs_zig() -> bool:
    """Return whether the machine lacks a working compiler, and Zig could take its place."""
    # Zig comes without AddressSanitizer, which the checked build is for.
    if chosen_build() in ("pure", "checked"):
        return False
    # A requirement that has no wheel would fail the whole install.
    if zig.target() is None:
        return False
    return _has_python_headers() and not _has_working_compiler()


def _has_python_headers() -> bool:
    return Path(sysconfig.get_path("include"), "Python.h").is_file()


def _has_working_compiler() -> bool:
    """Return whether setuptools can compile and link a small extension.

    A look at the path would not do. MSVC is not on it, a Mac has a `cc` that only offers to install
    one, and GCC can be there without the headers of the C library.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source = Path(folder, "trial.c")
        source.write_text(_TRIAL_SOURCE, "utf-8")
        project = Distribution({"ext_modules": [Extension("trial", [str(source)])]})
        command = project.get_command_obj("build_ext")
        command.build_lib = folder
        command.build_temp = folder
        try:
            project.run_command("build_ext")
        except (BaseError, CCompilerError, OSError):
            return False
    return True
