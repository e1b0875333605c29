"""`setup.py` picks the C compiler's flags by path, so moving a module could silently lose them."""

import runpy
from pathlib import Path

import pytest
import setuptools

from tiptap_actors import Roster, _kernel, portable

ROOT = Path(__file__).parents[2]


@pytest.fixture
def extensions(monkeypatch):
    """Gives each extension by its module's name, with the flags that a build would use."""
    arguments = {}
    monkeypatch.setattr(setuptools, "setup", arguments.update)
    monkeypatch.setenv("TIPTAP_ACTORS_BUILD", "compiled")
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.chdir(ROOT)

    def with_flags(is_msvc=False):
        script = runpy.run_path("setup.py")
        by_module = {}
        for extension in arguments["ext_modules"]:
            source = Path(extension.sources[0])
            assert source.is_file()
            script["set_compiler_flags"](extension, source.relative_to("src"), is_msvc)
            by_module[extension.name.removesuffix(".__init__")] = extension
        return by_module

    return with_flags


@pytest.mark.parametrize(("is_msvc", "flag"), [(False, "-ffp-contract=off"), (True, "/fp:strict")])
def test_no_portable_function_may_fuse_a_multiply_and_an_add(extensions, is_msvc, flag):
    by_module = extensions(is_msvc)
    for name in portable.__all__:
        assert flag in by_module[getattr(portable, name).__module__].extra_compile_args


def test_the_kernel_is_one_extension_with_the_flags_for_its_loops(extensions):
    by_module = extensions()
    assert [name for name in by_module if name.startswith(_kernel.__name__)] == [_kernel.__name__]
    assert "-funroll-loops" in by_module[_kernel.__name__].extra_compile_args


@pytest.mark.parametrize("module", [_kernel.__name__, Roster.__module__])
def test_the_kernel_and_the_single_calls_always_inline(extensions, module):
    assert "always_inline" in dict(extensions()[module].define_macros)["CYTHON_INLINE"]
