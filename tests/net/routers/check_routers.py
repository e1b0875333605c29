"""Matches between homes, with real NATs, the real mailbox server and coturn."""

import contextlib
import itertools
import json
import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from net.routers import world
from net.routers.world import MAILBOX_ONLY, WITH_RELAY, WITH_STUN, Home

NUMBERS = itertools.count(1)  # new addresses for each test, so that none meets another's packets


class Player:
    def __init__(self, home, role, servers, reconnect=0):
        paths = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
        command = sys.executable, "-m", "net.routers.player", role, servers, str(reconnect)
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.home, self.heard = home, []
        self.process = home.start(command, env={"PYTHONPATH": paths}, **pipes)
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def wait_for(self, name, *values):
        """Return its next news of this name, with one of these values if any is given."""
        deadline = time.monotonic() + 90
        while line := self._lines.get(timeout=max(deadline - time.monotonic(), 0)):
            self.heard.append(news := json.loads(line))
            if name in news and (not values or news[name] in values):
                return news
        raise AssertionError(f"it ended with {self.heard} {self.process.stderr.read()}")

    def all(self, name):
        return [news[name] for news in self.heard if name in news]

    def _read(self):
        with contextlib.suppress(ValueError):  # the pipe has been closed
            for line in self.process.stdout:
                self._lines.put(line)
        self._lines.put("")


@pytest.fixture(scope="module", autouse=True)
def internet(tmp_path_factory):
    world.make_internet()
    servers = world.start_servers(tmp_path_factory.mktemp("servers"))
    yield
    for server in servers:
        server.kill()
        server.wait()


@pytest.fixture
def home():
    with contextlib.ExitStack() as stack:
        yield lambda router="ordinary": stack.enter_context(
            contextlib.closing(Home(next(NUMBERS), router))
        )


def invited(hosts_home, guests_home, servers, reconnect=0):
    host = Player(hosts_home, "host", servers)
    guest = Player(guests_home, "guest", servers, reconnect)
    guest.wait_for("ready")
    guest.type(host.wait_for("code")["code"])
    return host, guest


def play_on(player, seconds=2):
    second = player.wait_for("second")["second"]
    player.wait_for("second", *range(second + seconds, second + 100))


def finish(host, guest):
    host.type("stop")
    endings = [player.wait_for("reason") for player in (host, guest)]
    assert endings[0] == endings[1] and endings[0]["reason"] == "closed"
    for player in host, guest:
        assert (player.process.wait(30), player.process.stderr.read()) == (0, "")


def test_plain_udp_does_not_get_through_the_hosts_router(home):
    host, guest = Player(home(), "host", "udp"), Player(home(), "guest", "udp")
    host.wait_for("status")
    guest.type(host.home.public_address)
    assert guest.wait_for("reason")["reason"] == "timeout"


@pytest.mark.parametrize(
    ("routers", "servers", "route"),
    [
        (("ordinary", "ordinary"), WITH_STUN, "connected directly"),
        (("ordinary", "ordinary"), WITH_RELAY, "connected directly"),
        (("ordinary", "symmetric"), WITH_RELAY, "connected through the relay"),
        (("symmetric", "symmetric"), WITH_RELAY, "connected through the relay"),
        (("accepting", "accepting"), WITH_RELAY, "connected through the relay"),
    ],
    ids=["stun", "relay unused", "one symmetric", "both symmetric", "accepting"],
)
def test_they_play_on_the_best_route_that_there_is(home, routers, servers, route):
    host, guest = invited(*map(home, routers), servers)
    print(f"playing after {guest.wait_for('status', 'playing')['after']:.2f} s")
    play_on(guest)
    finish(host, guest)
    assert host.all("invitation")[-1] == route


@pytest.mark.parametrize(
    ("router", "servers", "advice"),
    [
        ("symmetric", WITH_STUN, "need a relay"),
        ("accepting", WITH_STUN, "need a relay"),
        ("symmetric", WITH_RELAY.replace("PASSWORD", "wrong"), "refuses the login"),
    ],
    ids=["symmetric", "accepting", "wrong login"],
)
def test_without_a_relay_that_they_need_both_are_told(home, router, servers, advice):
    host, guest = invited(home(router), home(router), servers)
    assert guest.wait_for("reason")["reason"] == "route"
    assert advice in guest.all("notice")[-1] and advice in host.wait_for("notice")["notice"]


def test_two_machines_in_one_home_need_only_the_mailbox(home):
    shared = home()
    host, guest = invited(shared, shared, MAILBOX_ONLY)
    play_on(guest)
    finish(host, guest)


def test_of_two_guests_that_use_one_code_at_once_no_more_than_one_joins(home):
    host = Player(home(), "host", WITH_STUN)
    guests = [Player(home(), "guest", WITH_STUN) for _ in range(2)]
    code = host.wait_for("code")["code"]
    for guest in guests:
        guest.wait_for("ready")
    for guest in guests:
        guest.type(code)
    outcomes = []
    for guest in guests:
        is_playing = guest.wait_for("status", "playing", "ended")["status"] == "playing"
        outcomes.append("playing" if is_playing else guest.wait_for("reason")["reason"])
    print(outcomes)
    assert sorted(outcomes) in (["code", "code"], ["code", "playing"])


@pytest.mark.parametrize(
    ("mover", "router"), [("guest", "ordinary"), ("guest", "symmetric"), ("host", "ordinary")]
)
def test_they_play_on_after_a_change_of_address_without_a_timeout(home, mover, router):
    host, guest = invited(home(), home(router), WITH_RELAY)
    play_on(guest)
    (guest if mover == "guest" else host).home.move()
    moved_at = time.monotonic()
    guest.wait_for("notice", "the host is answering again")
    print(f"playing again after {time.monotonic() - moved_at:.2f} s")
    play_on(guest)
    finish(host, guest)


def test_a_guest_reconnects_after_an_outage_that_outlasts_its_route(home):
    """aioice closes a route after about half a minute of silence."""
    host, guest = invited(home(), home(), WITH_RELAY, reconnect=60)
    play_on(guest)
    guest.home.set_connected(False)
    guest.wait_for("status", "reconnecting")
    time.sleep(35)
    guest.home.set_connected(True)
    back_at = time.monotonic()
    guest.wait_for("status", "playing")
    print(f"playing again after {time.monotonic() - back_at:.2f} s")
    play_on(guest)
    finish(host, guest)


def test_a_host_with_two_addresses_is_heard_through_the_guests_router(home):
    """The host is on the internet itself, where the guest calls the second of its addresses."""
    world.run("ip address add 203.0.113.2/24 dev internet")
    paths = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    command = sys.executable, "-m", "net.routers.player", "host", "udp", "0"
    environment = os.environ | {"PYTHONPATH": paths}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE):
        guest = Player(home(), "guest", "udp")
        guest.wait_for("ready")
        guest.type("203.0.113.2")
        assert guest.wait_for("status", "playing", "ended")["status"] == "playing"
