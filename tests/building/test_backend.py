"""When the build asks for Zig. `make test-platforms` has the installs that then compile with it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ZIG = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]["zig"]
COMPILER = (sysconfig.get_config_var("CC") or "cc").split()[0]

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which(COMPILER),
    reason="these tests take away the C compiler of a Linux machine",
)


@pytest.fixture
def requirements(tmp_path):
    """Calls a hook as pip does, in a new process, on an empty project with the same Zig."""
    (tmp_path / "pyproject.toml").write_text(f"[dependency-groups]\nzig = {json.dumps(ZIG)}")

    def call(hook="wheel", before="", **variables):
        code = f"import build_backend, json\n{before}\n"
        code += f"print(json.dumps(build_backend.get_requires_for_build_{hook}()))"
        environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT)} | variables
        command = sys.executable, "-c", code
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        asked_for = json.loads(output.splitlines()[-1])
        return [each for each in asked_for if each != "wheel"]  # which an old setuptools adds

    return call


def test_a_machine_with_a_compiler_never_fetches_zig(requirements):
    assert requirements() == []


@pytest.mark.parametrize("hook", ["wheel", "editable"])
def test_a_machine_with_no_compiler_asks_for_zig(requirements, hook):
    assert requirements(hook, CC="no-such-compiler") == ZIG


def test_a_compiler_that_cannot_link_does_not_count(requirements):
    assert requirements(LDSHARED="false", TIPTAP_ACTORS_BUILD="compiled") == ZIG


@pytest.mark.parametrize(
    "case",
    [
        {"TIPTAP_ACTORS_BUILD": "pure"},
        {"TIPTAP_ACTORS_BUILD": "checked"},
        {"hook": "sdist"},
        {"before": "build_backend.zig.platform_tags = lambda: ['macosx_12_0_arm64']"},
        {"before": "build_backend.compilers.sysconfig.get_path = lambda *_, **__: 'nowhere'"},
    ],
    ids=["pure", "checked", "sdist", "no wheel", "no headers"],
)
def test_zig_is_not_fetched_where_it_would_not_help(requirements, case):
    assert requirements(CC="no-such-compiler", **case) == []
