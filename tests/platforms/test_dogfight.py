"""A whole game of floats. `make test-platforms` gives it a host on each other platform."""

import inspect
import itertools
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from platforms.support import dogfight

from tiptap_actors.net import Guest, Udp
from tiptap_actors.rollback import DesyncError, sync_test

HOSTS_PYTHON = os.environ.get("TIPTAP_ACTORS_HOST", sys.executable)
TICKS = 3600


def inputs(ticks):
    return list(itertools.islice(zip(dogfight.pilot(1), dogfight.pilot(2), strict=True), ticks))


def test_a_host_and_a_guest_agree_on_every_tick():
    command = HOSTS_PYTHON, "-m", dogfight.__name__, str(TICKS)
    paths = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    options = {"env": os.environ | {"PYTHONPATH": paths}, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as host, Udp(("127.0.0.1", 0)) as link:
        try:
            address = "127.0.0.1", int(host.stdout.readline())
            guest = Guest(dogfight.start, link, address, timeout=120)
            notices = dogfight.play(guest, 2, lambda: False)
            assert guest.reason == "closed", list(map(str, notices))
            assert int(host.stdout.readline()) == guest.replay().checksums()[TICKS]
        finally:
            host.kill()
    assert guest.game.kills > 10 and guest.stats().rollbacks > 10


def test_it_passes_the_sync_test():
    state, step, game = dogfight.start(b"")
    sync_test(state, step, inputs(120), depth=2)
    assert game.missiles


def test_on_math_it_fails_the_sync_test_with_each_line_and_replacement():
    with pytest.raises(DesyncError) as caught:
        sync_test(*dogfight.start(b"", math)[:2], inputs(120), depth=2)
    source = inspect.getsource(dogfight).splitlines()
    found = re.findall(r"dogfight\.py:(\d+) calls math\.(\w+),.* portable\.\2 ", str(caught.value))
    assert {name for _, name in found} == {"sin", "cos", "atan2", "exp"}
    assert all(f"trig.{name}(" in source[int(line) - 1] for line, name in found)
