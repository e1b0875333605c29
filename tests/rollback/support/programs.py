"""Small programs as modules, so that a test can have globals, and patch its own code."""

import sys
import textwrap
from types import ModuleType

import pytest

from tiptap_actors import SnapshotError


def program(monkeypatch, source, name="the_game", **given):
    """Run the source as a new module with `given` among its globals, and return the module.

    It takes the place of any earlier module of that name.
    """
    module = ModuleType(name)
    monkeypatch.setitem(sys.modules, name, module)
    vars(module).update(given)
    exec(textwrap.dedent(source), vars(module))
    return module


def assert_refused(state, data, message, **options):
    """Assert that restoring the data raises this SnapshotError, and changes nothing."""
    before = state.snapshot()
    with pytest.raises(SnapshotError, match=message):
        state.restore(data, **options)
    assert state.snapshot() == before
