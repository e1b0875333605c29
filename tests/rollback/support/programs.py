"""Small programs as modules, so that a test can have globals, and patch its own code."""

import sys
import textwrap
from types import ModuleType

import pytest

from tiptap_actors import SnapshotError


def program(monkeypatch, source, name="the_game", **given):
    """Runs the source as a new module, in place of any earlier one of that name."""
    monkeypatch.setitem(sys.modules, name, made := ModuleType(name))
    vars(made).update(given)
    exec(textwrap.dedent(source), vars(made))
    return made


def assert_refused(state, data, message, **options):
    before = state.snapshot()
    with pytest.raises(SnapshotError, match=message):
        state.restore(data, **options)
    assert state.snapshot() == before
