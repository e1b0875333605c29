"""The tests of the wheel workflow must be collected with only the packages that it installs.

`make test` runs this file once, apart from the suite, because the build makes no difference to it.
"""

import os
import shlex
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
WORKFLOW = PROJECT["tool"]["cibuildwheel"]
JOBS = [WORKFLOW, *WORKFLOW["overrides"]]


def link_packages(requirements, folder):
    """Link these installed packages into the folder, with all that they depend on."""
    for requirement in map(Requirement, requirements):
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        package = metadata.distribution(requirement.name)
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (folder / name).exists():
                (folder / name).symlink_to(package.locate_file(name))
        link_packages(package.requires or [], folder)


def collect(paths, requirements, folder):
    """Have pytest collect the paths in a Python that sees no other packages."""
    link_packages([*PROJECT["project"]["dependencies"], *requirements], folder)
    # -S hides site-packages. Plain asserts spare pytest the rewriting of every file.
    command = [sys.executable, "-S", "-m", "pytest", "--collect-only", "--assert=plain"]
    command += ["-p", "no:cacheprovider", *paths]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT / "src"), str(folder)])}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.get("select", "usual"))
def test_the_workflows_tests_are_collected_with_what_it_installs(job, tmp_path):
    program, *arguments = shlex.split(WORKFLOW["test-command"].format(project="."))
    assert program == "pytest"
    done = collect(arguments, job["test-requires"], tmp_path)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr


def test_an_import_of_a_package_that_the_workflow_lacks_is_caught(tmp_path):
    test = tmp_path / "test_stray.py"
    test.write_text("import mypy")
    assert metadata.version("mypy")
    done = collect([test], ["pytest"], tmp_path)
    assert done.returncode != 0
    assert "No module named 'mypy'" in done.stdout
