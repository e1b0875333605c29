"""Small worlds, and the game as a process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import tiptap_actors
from tiptap_actors import Rules
from tiptap_actors.examples.arena2d import RULE_FILE
from tiptap_actors.examples.arena2d.__main__ import main
from tiptap_actors.examples.arena2d.settings import Settings
from tiptap_actors.examples.arena2d.world import World

RULES = Rules.load(RULE_FILE)
FUZZ = int(os.environ.get("TIPTAP_ACTORS_FUZZ", 1))
PATIENCE_SECONDS = 900  # enough for the uncompiled demo under emulation


def new_world(rules=RULES, **settings):
    return World(rules, Settings(**settings))


def play(capsys, *flags):
    """A headless run in this process: its exit code, JSON and stderr."""
    code = main(["--headless", "--json", *map(str, flags)])
    out, err = capsys.readouterr()
    return code, json.loads(out), err


def start(*flags, **variables):
    """A headless process on the build under test."""
    path = str(Path(tiptap_actors.__file__).parent.parent)
    return subprocess.Popen(
        [sys.executable, "-m", "tiptap_actors.examples.arena2d", "--headless", "--json", *flags],
        env={**os.environ, "PYTHONPATH": path, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def outcome(process):
    out, err = process.communicate(timeout=PATIENCE_SECONDS)
    return process.returncode, json.loads(out) if out else None, err
