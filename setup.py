"""This script builds the package, and compiles each module that has a .pxd beside it.

The variable TIPTAP_ACTORS_BUILD chooses the build:

    auto      compile if possible, else install the plain source (the default)
    compiled  a failed compile is an error
    checked   as compiled, with AddressSanitizer (GCC or Clang)
    pure      do not compile

A build that compiles first copies the source to the *stage*, `build/cython`. In that copy it joins
the kernel's files into one, as `join_kernel.py` explains. Then, for each module, Cython writes C
and the C compiler makes an extension of that. On a machine with no C compiler, `build_backend` has
asked for Zig, which takes its place.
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

CYTHON_DIRECTIVES = (
    "language_level=3",
    "annotation_typing=False",  # C types come from the .pxd alone
    "binding=False",  # a third off each short call
    "embedsignature=True",  # with binding off, this is where help() finds signatures
    "embedsignature.format=clinic",
    "nonecheck=True",  # an object whose __init__ never ran raises instead of crashing
)
ALWAYS_INLINE = "inline __attribute__((always_inline))"
# Without these, GCC leaves a game's unchanging conditions inside the loops of hits, and does not
# vectorise a loop over as many columns as regen has. Clang ignores --param.
LOOP_FLAGS = [
    "-funroll-loops",
    "--param=max-unroll-times=2",
    "--param=max-unswitch-insns=110",
    "--param=vect-max-version-for-alias-checks=20",
]
# A multiply and an add that are fused round once, and so give other bits.
EXACT_FLOAT_FLAGS = ["-fno-fast-math", "-ffp-contract=off"]
EXACT_FLOAT_FLAGS_OF_MSVC = ["/fp:strict"]

SOURCE = Path("src")
STAGE = Path("build/cython")

# These paths lie under SOURCE or STAGE, and get flags of their own. If one is out of date, the
# build still succeeds, so tests/building/test_flags.py checks them.
KERNEL = Path("tiptap_actors/_kernel")
SINGLE_CALLS = Path("tiptap_actors/roster/roster.py")
PORTABLE = Path("tiptap_actors/portable")
# These have a .pxd but no extension. Each is compiled into the modules that use it.
INLINED_MODULES = ("_arrays", "_libm")

# Matches a class in a .pxd whose decorators include `no_gc` or `freelist`.
CLASS_WITH_OPTIONS = re.compile(
    r"^(?P<decorators>@cython\.(?:no_gc|freelist).*\n(?:@.*\n)*)cdef class (?P<name>\w+)", re.M
)


def find_extensions() -> list[Extension]:
    """Return an extension for the whole kernel, and one for each other module with a .pxd."""
    modules = [KERNEL / "__init__"]
    for declarations in sorted(SOURCE.rglob("*.pxd")):
        module = declarations.relative_to(SOURCE).with_suffix("")
        if module.parent != KERNEL and module.name not in INLINED_MODULES:
            modules.append(module)
    return [Extension(".".join(path.parts), [f"src/{path.as_posix()}.py"]) for path in modules]


def prepare_stage() -> None:
    """Make a fresh copy of the source in STAGE, with the changes that Cython needs."""
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(SOURCE, STAGE)
    for declarations in STAGE.rglob("*.pxd"):
        for match in CLASS_WITH_OPTIONS.finditer(declarations.read_text("utf-8")):
            add_class_decorators(
                declarations.with_suffix(".py"), match["name"], match["decorators"]
            )
    runpy.run_path("join_kernel.py")["join"](STAGE / KERNEL)


def add_class_decorators(source: Path, class_name: str, decorators: str) -> None:
    """Put lines of decorators on a class in a staged source file.

    Cython ignores `no_gc` and `freelist` in a .pxd, and reads them only here. The new lines take
    the place of blank lines around the top of the class, so that its code keeps its line numbers.
    """
    before, after = source.read_text("utf-8").split(f"\n\nclass {class_name}:")
    if "import cython" not in before:  # it goes on the blank line after the module's docstring
        before = before.replace('"""\n\n', '"""\nimport cython\n', 1)

    # Two blank lines above the class make room for `cclass` and one decorator.
    further_decorators = decorators.count("\n") - 1
    after = after.replace("\n\n", "\n", further_decorators)
    source.write_text(f"{before}{decorators}@cython.cclass\nclass {class_name}:{after}", "utf-8")


def run_cython(source: Path, extension_name: str) -> Path:
    """Translate one module of the stage to C, and return the path of the C file."""
    module_name = extension_name.removesuffix(".__init__")
    options = ["-I.", "--module-name", module_name, "-X", ",".join(CYTHON_DIRECTIVES)]
    subprocess.run([sys.executable, "-m", "cython", *options, source], cwd=STAGE, check=True)
    return STAGE / source.with_suffix(".c")


def set_compiler_flags(extension: Extension, source: Path, is_msvc: bool) -> None:
    """Give an extension the C compiler's flags for its module, whose path is `source`."""
    is_kernel = source.parent == KERNEL
    if not is_msvc:
        if BUILD == "checked":
            extension.extra_compile_args = ["-O1", "-g", "-fsanitize=address"]
            extension.extra_link_args = ["-fsanitize=address"]
        else:
            # Some Pythons default to -O2, which leaves the row loops unvectorised.
            extension.extra_compile_args = ["-O3", "-g0"]
            if is_kernel:
                extension.extra_compile_args += LOOP_FLAGS
        # The kernel's loops need the rules inlined in them, and single calls need their checks.
        if is_kernel or source == SINGLE_CALLS:
            extension.define_macros = [("CYTHON_INLINE", ALWAYS_INLINE)]

    if source.is_relative_to(PORTABLE):
        extension.extra_compile_args += EXACT_FLOAT_FLAGS_OF_MSVC if is_msvc else EXACT_FLOAT_FLAGS


class BuildAllOrNothing(build_ext):
    """Builds every extension, or leaves none behind.

    Compiled modules call each other through C, so they cannot be mixed with uncompiled ones.
    """

    def run(self) -> None:
        """Build the extensions. If that fails in the build "auto", go on without any."""
        self.parallel = True
        # Objects left by a build of another kind would otherwise pass for fresh.
        self.force = True
        self.uses_zig = zig.is_installed() and compilers.needs_zig()
        prepare_stage()
        try:
            super().run()
        except (BaseError, CCompilerError, subprocess.CalledProcessError) as error:
            if BUILD != "auto":
                raise
            self.warn(f"installing tiptap-actors uncompiled: {error}")
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.extensions = []

    def build_extension(self, extension: Extension) -> None:
        """Build one extension. Cython runs here too, because these calls run side by side."""
        import numpy

        source = Path(extension.sources[0]).relative_to(SOURCE)
        extension.sources = [str(run_cython(source, extension.name))]
        extension.include_dirs = [numpy.get_include()]
        is_msvc = self.compiler.compiler_type == "msvc" and not self.uses_zig
        set_compiler_flags(extension, source, is_msvc)

        if self.uses_zig:
            output = Path(self.get_ext_fullpath(extension.name))
            zig.build(extension, self.include_dirs, output, Path(self.build_temp, "zig").resolve())
        else:
            super().build_extension(extension)


setup(
    ext_modules=[] if BUILD == "pure" else find_extensions(),
    cmdclass={"build_ext": BuildAllOrNothing},
)
