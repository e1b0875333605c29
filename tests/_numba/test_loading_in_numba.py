"""When the support for Numba loads, under which releases, and in other processes."""

import os
import pickle
import runpy
import subprocess
import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path

import numba
import pytest
from _numba.support import ONE_BUILD, duel, every_call
from numba.misc.init_utils import generate_version_info

from tiptap_actors._kernel import hits
from tiptap_actors._numba import rule_sets, version
from tiptap_actors.roster.memory.storage import Storage
from tiptap_actors.roster.tables.rulebook import Rulebook
from tiptap_actors.rules import times

pytestmark = ONE_BUILD


def run_python(program, given=b"", **environment):
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, input=given, env=os.environ | environment, capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout.decode()


FIRST_MET_AS_A_GLOBAL = """
import sys
from tiptap_actors import Roster, Rules

ROSTER = Roster(Rules.loads("resources.health.max = 9"), 1)
assert not hasattr(ROSTER, "_numba_type_") and "numba" not in sys.modules
import numba

try:
    numba.njit(lambda: ROSTER.capacity)()
except numba.TypingError as error:
    print(error)
"""


def test_nothing_loads_until_numba_meets_a_roster_even_in_the_middle_of_a_compile():
    assert not distribution("tiptap-actors").entry_points.select(group="numba_extensions")
    assert "must be an argument" in run_python(FIRST_MET_AS_A_GLOBAL)


WORKER = """
import pickle, sys

level = pickle.load(sys.stdin.buffer)  # which compiles it, before there is any roster
roster, actor = pickle.load(sys.stdin.buffer)
print(level(roster, actor, 0))
"""


def test_a_function_with_a_signature_compiles_in_a_new_process_with_debug_information():
    roster, red, _ = duel()
    level = every_call("level", roster)  # it reaches `max`, which gets debug information
    given = pickle.dumps(level) + pickle.dumps((roster, red))
    assert run_python(WORKER, given, NUMBA_DEBUGINFO="1", PYTHONWARNINGS="ignore") == "100\n"


def test_a_type_from_another_version_of_the_library_is_refused():
    roster_type = numba.typeof(duel()[0])
    foreign = pickle.dumps(roster_type).replace(roster_type.digest.encode(), b"0" * 32)
    with pytest.raises(RuntimeError, match="another version of tiptap-actors"):
        _ = pickle.loads(foreign).rule_set


@pytest.mark.parametrize("release", ["0.67.0", "0.69.0rc1", "1.0.0"])
def test_an_untested_release_of_numba_is_refused(release, monkeypatch):
    monkeypatch.setattr(numba, "__version__", release)
    monkeypatch.setattr(numba, "version_info", generate_version_info(release))
    with pytest.raises(ImportError, match=f'Numba {release}; run pip install "numba>=0.68,<0.69"'):
        runpy.run_path(version.__file__)


def test_the_extra_asks_for_the_tested_releases():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert project["project"]["optional-dependencies"]["numba"] == [version.REQUIREMENT]


def test_the_key_of_the_cache_covers_subfolders(tmp_path):
    for package in ("before", "after"):
        folder = tmp_path / package / "roster" / "tables"
        folder.mkdir(parents=True)
        (folder / "plans.py").write_text(package)
    assert rule_sets.source_digest(tmp_path / "before") != rule_sets.source_digest(
        tmp_path / "after"
    )


@pytest.mark.parametrize("needed", [hits.hit, rule_sets.RuleSet, Rulebook, Storage, times.Units])
def test_the_key_of_the_cache_covers_the_real_source(needed, tmp_path):
    """This fails if such code moves to a folder that is not hashed."""
    copy = tmp_path.joinpath(*needed.__module__.split(".")[1:]).with_suffix(".py")
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text("changed")
    assert rule_sets.source_digest(tmp_path) != rule_sets.source_digest(tmp_path / "nothing")
