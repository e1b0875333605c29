"""Compiles each module that has a .pxd beside it. TIPTAP_ACTORS_BUILD chooses the build:

auto      compile if possible, else install the plain source (the default)
compiled  a failed compile is an error
checked   as compiled, with AddressSanitizer (GCC or Clang)
pure      do not compile

On a machine with no C compiler, `build_backend` has asked for Zig, which then compiles.
"""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

from build_backend import compilers, zig

BUILD = compilers.chosen_build()

DIRECTIVES = (
    "language_level=3",
    "annotation_typing=False",  # C types come from the .pxd alone
    "binding=False",  # a third off each short call
    "embedsignature=True",  # with binding off, this is where help() finds signatures
    "embedsignature.format=clinic",
    "nonecheck=True",  # an object whose __init__ never ran raises instead of crashing
)
ALWAYS_INLINE = "inline __attribute__((always_inline))"
# Without these, GCC leaves a game's unchanging conditions inside the loops of hits, and does not
# vectorise a loop over as many columns as drift has. Clang ignores --param.
LOOP_FLAGS = [
    "-funroll-loops",
    "--param=max-unroll-times=2",
    "--param=max-unswitch-insns=110",
    "--param=vect-max-version-for-alias-checks=20",
]
INLINED = "_arrays", "_libm"  # each is compiled into the modules that use it
SOURCE, KERNEL = Path("src"), Path("tiptap_actors/_kernel")
SINGLE_CALLS = Path("tiptap_actors/roster/roster.py")
STAGE = Path("build/cython")  # a copy of the source, with the kernel joined

CLASS_OPTIONS = re.compile(r"^(@cython\.(?:no_gc|freelist).*\n(?:@.*\n)*)cdef class (\w+)", re.M)


def copy_class_options(stage):
    """Cython ignores `no_gc` and `freelist` in a .pxd, so they go in the staged source.

    Blank lines around the top of the class make room, so that its code keeps its line numbers.
    """
    for declarations in stage.rglob("*.pxd"):
        source = declarations.with_suffix(".py")
        for options, name in CLASS_OPTIONS.findall(declarations.read_text("utf-8")):
            before, rest = source.read_text("utf-8").split(f"\n\nclass {name}:")
            if "import cython" not in before:
                before = before.replace('"""\n\n', '"""\nimport cython\n', 1)
            rest = rest.replace("\n\n", "\n", options.count("\n") - 1)
            source.write_text(f"{before}{options}@cython.cclass\nclass {name}:{rest}", "utf-8")


def extensions():
    paths = [path.relative_to(SOURCE) for path in sorted(SOURCE.rglob("*.pxd"))]
    others = [path for path in paths if path.parent != KERNEL and path.stem not in INLINED]
    modules = [path.with_suffix("") for path in (KERNEL / "__init__.pxd", *others)]
    return [Extension(".".join(path.parts), [f"src/{path.as_posix()}.py"]) for path in modules]


class AllOrNothing(build_ext):
    """Compiled modules call each other through C, so a partial build must leave none behind."""

    def run(self):
        self.parallel = True
        # Objects left by a build of another kind would otherwise pass for fresh.
        self.force = True
        self.uses_zig = zig.is_installed() and compilers.needs_zig()
        shutil.rmtree(STAGE, ignore_errors=True)
        shutil.copytree(SOURCE, STAGE)
        copy_class_options(STAGE)
        runpy.run_path("join_kernel.py")["join"](STAGE / KERNEL)
        try:
            super().run()
        except (BaseError, CCompilerError, subprocess.CalledProcessError) as error:
            if BUILD != "auto":
                raise
            self.warn(f"installing tiptap-actors uncompiled: {error}")
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.extensions = []

    def build_extension(self, extension):
        """Runs Cython too, here, where modules build side by side."""
        import numpy

        source = Path(extension.sources[0]).relative_to(SOURCE)
        name = extension.name.removesuffix(".__init__")
        options = "-I.", "--module-name", name, "-X", ",".join(DIRECTIVES)
        subprocess.run([sys.executable, "-m", "cython", *options, source], cwd=STAGE, check=True)
        extension.sources = [str(STAGE / source.with_suffix(".c"))]
        extension.include_dirs = [numpy.get_include()]
        is_msvc = self.compiler.compiler_type == "msvc" and not self.uses_zig
        if not is_msvc:
            # Some Pythons default to -O2, which leaves the row loops unvectorised.
            extension.extra_compile_args = ["-O3", "-g0"]
            if source.parent == KERNEL:
                extension.extra_compile_args += LOOP_FLAGS
            # The kernel's loops need the rules inside them, and single calls their checks.
            if source.parent == KERNEL or source == SINGLE_CALLS:
                extension.define_macros = [("CYTHON_INLINE", ALWAYS_INLINE)]
            if BUILD == "checked":
                extension.extra_compile_args = ["-O1", "-g", "-fsanitize=address"]
                extension.extra_link_args = ["-fsanitize=address"]
        if source.parent.name == "portable":
            # A multiply and an add that are fused round once, and so give other bits.
            exact = ["/fp:strict"] if is_msvc else ["-fno-fast-math", "-ffp-contract=off"]
            extension.extra_compile_args += exact
        if self.uses_zig:
            output = Path(self.get_ext_fullpath(extension.name))
            zig.build(extension, self.include_dirs, output, Path(self.build_temp, "zig").resolve())
        else:
            super().build_extension(extension)


setup(ext_modules=[] if BUILD == "pure" else extensions(), cmdclass={"build_ext": AllOrNothing})
