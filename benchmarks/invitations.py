"""An InternetLink, with a real mailbox server and direct routes on loopback.

A frame's time is the processor's, over all of a machine's threads, in a match of arena2d between
two players at 60 frames a second. What the link adds is that time less the same over `Udp`. The
time to start runs from making the link in a new process, which imports the extra, to the guest's
first tick of play. A real network adds its round trips to that.
"""

import contextlib
import multiprocessing
import re
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import aioice.ice

from benchmarks.measuring import Row
from benchmarks.network import FRAME_SECONDS, person, start
from tiptap_actors.net import Guest, Host, InternetLink, Servers, Udp

FRAMES, ROUNDS = 240, 5


def _stay_on_loopback():
    aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]


@contextlib.contextmanager
def _mailbox():
    options = "--port=tcp:0:interface=127.0.0.1", "--channel-db=:memory:"
    command = sys.executable, "-u", "-m", "twisted", "wormhole-mailbox", *options
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        reader = threading.Thread(target=server.stdout.read)
        port = next(m[1] for line in server.stdout if (m := re.search(r"starting on (\d+)", line)))
        reader.start()
        try:
            yield Servers(f"ws://127.0.0.1:{port}/v1")
        finally:
            server.kill()
            reader.join()


def _play(peer, is_done):
    """Run frames in real time until `is_done(frames)`."""
    began = time.perf_counter()
    for frames, value in enumerate(person(1)):
        if is_done(frames):
            return
        peer.frame(value)
        if peer.status == "ended" and peer.reason != "closed":
            raise SystemExit(f"a peer dropped out of the match: {peer.reason}")
        time.sleep(max(began + (frames + 1) * FRAME_SECONDS - time.perf_counter(), 0))


def _guest(servers, address):
    """Return its seconds to start, and its processor's seconds a frame."""
    _stay_on_loopback()
    typed_at = time.perf_counter()
    with InternetLink(servers) if servers else Udp() as link, Guest(start, link, address) as guest:
        _play(guest, lambda _: guest.timeline and guest.timeline.tick > 0)
        seconds_to_start = time.perf_counter() - typed_at
        _play(guest, lambda frames: frames == 30)
        began = time.process_time()
        _play(guest, lambda frames: frames == FRAMES)
        return seconds_to_start, (time.process_time() - began) / FRAMES


def _match(servers):
    with (
        InternetLink(servers) if servers else Udp(("127.0.0.1", 0)) as link,
        Host(start, link, setup=b"2") as host,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other_process,
    ):
        invitation = servers and link.invite()
        _play(host, lambda _: not invitation or invitation.code)
        address = invitation.code if invitation else link.address
        result = other_process.submit(_guest, servers, address)
        _play(host, lambda _: result.done())
        return result.result()


def rows():
    _stay_on_loopback()
    with _mailbox() as servers:
        rounds = [(*_match(servers), _match(None)[1]) for _ in range(ROUNDS)]
    to_start, invited, plain = (statistics.median(each) for each in zip(*rounds, strict=True))
    yield Row("from typing the code to playing", to_start, target=2)
    yield Row("a frame of 2 players over Udp", plain)
    yield Row("what an InternetLink adds to that frame", invited - plain, target=0.5e-3)
