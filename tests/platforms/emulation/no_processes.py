"""This plugin of pytest skips a test when it starts a process, which Pyodide cannot do."""

import subprocess

import pytest


@pytest.fixture(autouse=True)
def skipped_at_a_new_process(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.skip("needs a process"))
