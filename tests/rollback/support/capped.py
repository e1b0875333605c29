"""Opens each file of a folder with little memory to spare, and prints what came of it as JSON."""

import contextlib
import gc
import json
import resource
import sys
from pathlib import Path

import numpy as np

from tiptap_actors import Roster, Rules, RulesError, SnapshotError
from tiptap_actors.rollback import Replay, State, diff

SPARE_BYTES = 384 << 20


def readers():
    """Return the functions that open each sort of file, by its suffix."""
    roster = Roster(Rules.loads("[resources.health]\nmax = 1"), 2)
    state = State(a=np.zeros(2, np.uint8))
    return {
        ".toml": [Rules.load],
        ".roster": [lambda path: roster.restore(path.read_bytes(), migrate=True)],
        ".state": [
            lambda path: state.restore(path.read_bytes(), migrate=True),
            lambda path: diff(path.read_bytes(), path.read_bytes()),
        ],
        ".objects": [lambda path: State(game=[]).restore(path.read_bytes())],
        ".replay": [Replay.load],
    }


def outcome(read, path):
    """Return "accepted", or else the error with which a reader refuses a file."""
    gc.collect()  # so that what an earlier file left behind takes none of the spare memory
    try:
        read(path)
    except (RulesError, SnapshotError, MemoryError) as error:
        return f"{type(error).__name__}: {error}"
    return "accepted"


if __name__ == "__main__":
    with contextlib.suppress(ImportError):
        import pygame  # noqa: F401  # or no pixels are opened

    by_suffix = readers() | {".greedy": [lambda path: np.ones(SPARE_BYTES * 2, np.uint8)]}
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_BYTES,) * 2)
    paths = sorted(Path(sys.argv[1]).iterdir())  # in the same order on every file system
    print(json.dumps({p.name: [outcome(read, p) for read in by_suffix[p.suffix]] for p in paths}))
