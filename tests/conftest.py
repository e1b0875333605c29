"""Settings for the whole suite."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, configuration, settings

import tiptap_actors

pytest.register_assert_rewrite("roster.support")
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"  # or its banner lands in an example's output

# The same examples on every run, however busy the machine is.
settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")

_hypothesis_home = tempfile.TemporaryDirectory()
configuration.set_hypothesis_home_dir(_hypothesis_home.name)


def pytest_report_header() -> str:
    build = "compiled" if tiptap_actors.COMPILED else "uncompiled"
    return f"tiptap_actors: {build}, from {Path(tiptap_actors.__file__).parent}"


def pytest_unconfigure() -> None:
    _hypothesis_home.cleanup()
