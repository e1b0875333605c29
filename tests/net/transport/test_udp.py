"""Real sockets, on loopback."""

import contextlib
import inspect
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from net.support.games import start
from net.support.party import run_until

from tiptap_actors.net import Guest, Host, Udp
from tiptap_actors.rollback import Replay


def can_bind(address):
    with contextlib.suppress(OSError), Udp((address, 0)):
        return True
    return False


@pytest.mark.parametrize(
    ("bound", "dialled"),
    [
        ("0.0.0.0", "127.0.0.2"),
        ("::", "127.0.0.1"),
        ("::", "::1"),
        ("127.0.0.1", "localhost"),
    ],
)
def test_they_play_whichever_of_its_addresses_the_guest_dials(bound, dialled):
    if not (can_bind(bound) and can_bind(dialled)):
        pytest.skip("this machine lacks the address")
    with Udp((bound, 0)) as hosts, Udp() as guests:
        host = Host(start, hosts, timeout=60)
        guest = Guest(start, guests, (dialled, hosts.address[1]), timeout=60)
        run_until(lambda: host.timeline.confirmed_tick > 30, host, guest)
        host.close()
        run_until(lambda: guest.status == "ended", host, guest)
    assert guest.replay().checksums().tolist() == host.replay().checksums().tolist()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is told which address to use")
@pytest.mark.parametrize("bound", ["0.0.0.0", "::"])
def test_a_host_with_two_addresses_answers_each_guest_from_the_one_it_dialled(bound):
    if not can_bind(bound):
        pytest.skip("this machine lacks the address")
    with Udp((bound, 0)) as hosts, Udp(("127.0.0.1", 0)) as first, Udp(("127.0.0.1", 0)) as second:
        dialled = {first: ("127.0.0.2", hosts.address[1]), second: ("127.0.0.3", hosts.address[1])}
        for link, address in dialled.items():
            link.send(b"hello", address)
        calls = []
        run_until(lambda: calls.extend(hosts.receive()) or len(calls) == 2)
        for _, sender in calls:
            hosts.send(b"welcome", sender)
        answers = []
        for link in dialled:
            run_until(lambda link=link: [answers.append(each) for each in link.receive()])
    assert answers == [(b"welcome", address) for address in dialled.values()]


def test_a_guest_is_killed_and_comes_back_in_a_new_process(tmp_path):
    def launch(name, value, *ticket):
        arguments = str(link.address[1]), str(value), str(tmp_path / name), *ticket
        paths = [str(Path(__file__).parents[2]), *sys.path]
        process = subprocess.Popen(
            [sys.executable, "-m", "net.support.process", *arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            stdout=subprocess.PIPE,
            text=True,
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    def seat_gives(seat, value):
        tick = host.timeline.confirmed_tick
        return tick > 0 and host.timeline.inputs(tick - 1)[seat] == value

    with contextlib.ExitStack() as stack:
        link = stack.enter_context(Udp(("127.0.0.1", 0)))
        host = Host(start, link, plays=False, password="sesame", timeout=60)
        doomed = launch("doomed", 10)
        run_until(lambda: host.stats(0).round_trip, host)
        other = launch("other", 20)
        run_until(lambda: host.timeline.confirmed_tick > 50, host)
        ticket = doomed.stdout.readline().strip()
        doomed.kill()
        again = launch("again", 30, ticket)
        run_until(lambda: seat_gives(0, 30), host)
        host.close()
        run_until(lambda: again.poll() == other.poll() == 0, host)
    replay = host.replay()
    replay.verify(*start(b"")[:2])
    assert {10, 0, 30} <= set(replay.inputs()[:, 0]) and set(replay.inputs()[2:, 1]) == {20, 21}
    for name in "other", "again":
        assert Replay.load(tmp_path / name).checksums().tolist() == replay.checksums().tolist()


def test_the_manuals_loop_plays_to_the_end_on_both_sides(capsys):
    page = (Path(__file__).parents[3] / "docs/network.md").read_text("utf-8")
    manual = {"__name__": __name__}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], manual)
    with Udp(("127.0.0.1", 0)) as hosts, Udp() as guests, ThreadPoolExecutor() as threads:
        host = Host(manual["start"], hosts, setup=b"7", timeout=60)
        guest = Guest(manual["start"], guests, hosts.address, timeout=60)
        list(threads.map(manual["play"], [host, guest]))
    assert max(host.game.places) >= 100 and "the host left" in capsys.readouterr().out
    assert guest.replay().checksums().tolist() == host.replay().checksums().tolist()


def test_errors_that_windows_raises_for_other_packets_are_passed_over(monkeypatch):
    faults = [ConnectionResetError(10054, "an earlier one bounced"), OSError(10040, "too long")]
    real = socket.socket.recvfrom

    def recvfrom(self, size):
        if faults:
            raise faults.pop()
        return real(self, size)

    monkeypatch.setattr(socket.socket, "recvfrom", recvfrom)
    with Udp(("127.0.0.1", 0)) as link:
        link.send(b"hello", link.address)
        received = []
        run_until(lambda: received.extend(link.receive()) or received)
        assert received == [(b"hello", link.address)] and not faults


def test_both_families_are_asked_for_whatever_the_systems_default(monkeypatch):
    if not can_bind("::1"):
        pytest.skip("this machine lacks IPv6")
    asked = []
    monkeypatch.setattr(socket.socket, "setsockopt", lambda _, *option: asked.append(option))
    Udp(("::1", 0)).close()
    assert (socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0) in asked


def test_a_bad_address_raises_at_once(monkeypatch):
    with Udp(("127.0.0.1", 0)) as link:
        with pytest.raises(OSError):
            Udp(link.address)
        with pytest.raises(OSError, match="IPv6"):
            link.send(b"", ("::1", link.address[1]))
    for address in "127.0.0.1:7777", ("127.0.0.1", "7777"), ("127.0.0.1", 65536):
        with pytest.raises(ValueError, match="must be like"):
            Guest(start, Udp(), address)

    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with pytest.raises(OSError, match="cannot find the address of 'nowhere'"):
        Guest(start, Udp(), ("nowhere", 7777))


def test_a_closed_link_frees_its_port_and_is_quiet():
    with Udp(("127.0.0.1", 0)) as link:
        address = link.address
    link.send(b"hello", address)
    assert list(link.receive()) == [] and link.address is None
    Udp(address).close()


def test_windows_is_asked_to_keep_the_port_for_this_link_alone(monkeypatch):
    calls = []
    monkeypatch.setattr(socket, "SO_EXCLUSIVEADDRUSE", -5, raising=False)
    monkeypatch.setattr(socket.socket, "setsockopt", lambda _, *option: calls.append(option))
    monkeypatch.setattr(socket.socket, "bind", lambda _, address: calls.append(address))
    Udp(("127.0.0.1", 0)).close()
    assert calls == [(socket.SOL_SOCKET, -5, 1), ("127.0.0.1", 0)]


@pytest.mark.parametrize("peer", [Host, Guest])
def test_the_default_clock_is_not_the_one_that_steps_by_16_ms_on_windows(peer):
    assert inspect.signature(peer).parameters["clock"].default is time.perf_counter
