"""Compiles the package for another platform, with `setup.py` and the Clang that Zig ships."""

import hashlib
import shutil
import sys
import tomllib

from platforms.emulation.downloads import wheels
from platforms.emulation.folder import CHECKOUT, FOLDER, kept, run, script

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))


def _sources():
    patterns = "*.py", "*.toml", "*.md", "build_backend/*.py"
    patterns += "src/**/*.py", "src/**/*.pxd", "src/**/*.toml"
    return sorted(path.relative_to(CHECKOUT) for each in patterns for path in CHECKOUT.glob(each))


def digest_of_sources():
    files = [each for each in _sources() if each.suffix != ".md"]
    contents = [(file, (CHECKOUT / file).read_bytes()) for file in files]
    return hashlib.sha256(repr(contents).encode()).hexdigest()


def copy_of_sources(name):
    """Return a subfolder with a new copy of what a build reads, which keeps the checkout clean."""
    copy = FOLDER / name
    shutil.rmtree(copy, ignore_errors=True)
    for source in _sources():
        (copy / source).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / source, copy / source)
    return copy


def _build(path, _digest, compiler, suffix, linked):
    requirements = [*PROJECT["build-system"]["requires"], *PROJECT["dependency-groups"]["zig"]]
    tools = kept("tools", wheels, *requirements)
    # The name is always the same, so that Zig's cache knows the files.
    copy = copy_of_sources(f"{path.name}-source")
    zig = tools / "ziglang/zig", "cc", *compiler
    cc = script(copy / "cc", *zig, ZIG_GLOBAL_CACHE_DIR=FOLDER / "zig")
    run(
        *(sys.executable, "setup.py", "build", "--build-lib", path),
        cwd=copy,
        CC=cc,
        CFLAGS="-DNDEBUG -fwrapv",  # in place of the flags of this machine's Python
        LDSHARED=script(copy / "link", cc, "-shared", "-s", *linked),
        PYTHONPATH=tools,
        SETUPTOOLS_EXT_SUFFIX=suffix,
        TIPTAP_ACTORS_BUILD="compiled",
    )


def compiled(name, triple, headers, packages, suffix, linked=()):
    """The folder of the compiled package, which is built again only when the source has changed."""
    # These come first on the command line, so they hide the headers of this machine's Python.
    compiler = "-target", triple, f"-I{headers}", f"-I{packages}/numpy/_core/include"
    return kept(f"{name}-compiled", _build, digest_of_sources(), compiler, suffix, linked)
