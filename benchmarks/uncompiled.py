"""What an install with no C compiler costs: the same calls, on the plain source in this clone."""

import json
import os
import subprocess
import sys
from pathlib import Path

import tiptap_actors
from benchmarks import objects
from benchmarks.battle import Battle
from benchmarks.frames import ByTimeline
from benchmarks.measuring import Row, medians, statement, timed

ROOT = Path(__file__).parent.parent
OBJECTS_FRAME = "frame, 1,000 objects"
PICKLED_FRAME = "pickle"


def crowd():
    return objects.Crowd(objects.Mob, 1_000)


def times():
    roster, hit_batches = Battle(10_000).warm_library()
    saved, hit_batch = roster.snapshot(), hit_batches[0]
    counter = {"New": tiptap_actors.Resources}
    rivals = {
        "drain": statement("r.drain(0, 7)", counter, "r = New(60000)"),
        "batch.hit, 1,000 elements": timed(
            lambda: roster.batch.hit(*hit_batch), lambda: roster.restore(saved)
        ),
        "tick, 10,000 actors": timed(roster.tick, repeats=2),
        "frame, 8 actors, single calls": timed(ByTimeline(Battle(8), True).frame, repeats=50),
        "frame, 1,000 actors": timed(ByTimeline(Battle(1_000), False).frame, repeats=2),
    }
    # These take their turns apart, or they would push the others out of the cache.
    large_rivals = {
        OBJECTS_FRAME: objects.ByTimeline(crowd()).frame,
        PICKLED_FRAME: objects.Pickle(crowd()).frame,
    }
    return medians(rivals, 15) | medians(large_rivals, 15)


def rows():
    command = [sys.executable, "-m", __name__]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    environment["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"  # or its banner would come before the JSON
    plain = json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))
    for work, seconds in times().items():
        if work != PICKLED_FRAME:
            yield Row(f"uncompiled {work}", plain[work], "compiled", seconds)
    yield Row(f"uncompiled {OBJECTS_FRAME}", plain[OBJECTS_FRAME], "pickle", plain[PICKLED_FRAME])


if __name__ == "__main__":
    if tiptap_actors.COMPILED:
        raise SystemExit("src holds compiled extensions; delete them to time the plain source")
    print(json.dumps(times()))
