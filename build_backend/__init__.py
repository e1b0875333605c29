"""This build backend is that of setuptools, but it asks for Zig on a machine with no C compiler.

An installer such as pip calls a `get_requires_for_...` hook, installs what the hook returns into
the build's temporary environment, and then builds. `setup.py` finds Zig there. Zig is not among the
fixed requirements of the build, or every machine would download its 100 MB.

`compilers` decides whether Zig is needed, and `zig` compiles with it.
"""

import tomllib
from pathlib import Path

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403  # the hooks that need no change

from build_backend import compilers


def get_requires_for_build_wheel(config_settings=None):
    """Return the packages that building a wheel needs, besides the fixed requirements."""
    return build_meta.get_requires_for_build_wheel(config_settings) + _compiler_requirements()


def get_requires_for_build_editable(config_settings=None):
    """Return the packages that an editable install needs, besides the fixed requirements."""
    return build_meta.get_requires_for_build_editable(config_settings) + _compiler_requirements()


def _compiler_requirements() -> list[str]:
    """Return pyproject.toml's requirement of Zig if this machine needs it, or else nothing."""
    if not compilers.needs_zig():
        return []
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))
    return project["dependency-groups"]["zig"]
