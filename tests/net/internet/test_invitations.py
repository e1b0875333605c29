"""Invitations, through a real mailbox server and real sockets on loopback."""

import asyncio
import contextlib
import logging
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import msgspec
import pytest
from net.support.games import start
from net.support.mailbox import (
    allow_for_a_busy_machine,
    mailbox_server,
    set_seconds,
    stay_on_loopback,
)
from net.support.party import run_until

from tiptap_actors.net import Guest, Host, InternetLink, Servers

PATIENT = {"timeout": 100}


@pytest.fixture(scope="module")
def mailbox():
    for module in "aioice", "wormhole", "wormhole_mailbox_server":
        pytest.importorskip(module)
    with mailbox_server() as named:
        yield named


@pytest.fixture
def servers(mailbox, monkeypatch):
    stay_on_loopback(monkeypatch)
    allow_for_a_busy_machine(monkeypatch)
    return mailbox


@pytest.fixture
def new_link(servers, caplog):
    with contextlib.ExitStack() as stack:
        yield lambda named=servers: stack.enter_context(InternetLink(named))
    assert [each for each in caplog.get_records("call") if each.levelno >= logging.ERROR] == []


def code_of(invitation):
    run_until(lambda: invitation.code)
    return invitation.code


def started_match(new_link, guests_link=None, **options):
    host = Host(start, new_link(), **PATIENT | options)
    code = code_of(host.link.invite())
    guest = Guest(start, guests_link or new_link(), code, **PATIENT)
    play_on(host, guest)
    return host, guest


def play_on(host, *guests, ticks=30):
    until = host.timeline.confirmed_tick + ticks
    run_until(lambda: host.timeline.confirmed_tick > until, host, *guests)


def finish(host, *guests):
    host.close()
    run_until(lambda: all(each.status == "ended" for each in guests), host, *guests)
    for guest in guests:
        assert guest.reason == "closed"
        assert guest.replay().checksums().tolist() == host.replay().checksums().tolist()


def last_notice(peer, *others):
    """Run until the peer hears that someone was not connected, and return that notice."""
    notices = []
    run_until(lambda: notices.extend(peer.frame().notices) or notices, *others)
    assert [each.kind for each in notices] == ["refused"]
    return notices[0]


def tunnel_of(link):
    (tunnel,) = link._tunnels.values()
    return tunnel


def test_three_play_with_a_code_for_each_guest(new_link):
    host = Host(start, new_link(), 3, **PATIENT)
    first, second = host.link.invite(), host.link.invite()
    assert code_of(first) != code_of(second)
    assert (first.status, str(first)) == ("waiting", f"the code is {first.code}")
    as_typed = f" {second.code.replace('-', ' ').title()}\n"
    guests = [Guest(start, new_link(), code, **PATIENT) for code in (first.code, as_typed)]
    play_on(host, *guests)
    assert (first.status, first.reason, str(first)) == ("connected", None, "connected directly")
    finish(host, *guests)


def test_a_large_setup_arrives_and_nothing_of_the_match_can_be_read_on_the_way(
    new_link, monkeypatch
):
    sent = []
    real_sendto = socket.socket.sendto

    def sendto(self, data, address):
        sent.append(bytes(data))
        return real_sendto(self, data, address)

    monkeypatch.setattr(socket.socket, "sendto", sendto)
    setups = []

    def start_any(setup):
        setups.append(setup)
        return start(b"")

    host = Host(start_any, new_link(), setup=b"the secret map" * 5000, **PATIENT)
    guest = Guest(start_any, new_link(), code_of(host.link.invite()), **PATIENT)
    play_on(host, guest)
    assert setups[0] == setups[1]
    assert 1200 < max(map(len, sent)) <= 1228  # with a relay's header, it fits any IPv6 path
    assert not any(b"secret" in packet or b"TTA\xff" in packet for packet in sent)


def test_a_wrong_guess_uses_the_code_up_and_both_are_told(new_link, monkeypatch):
    host = Host(start, new_link())
    invitation = host.link.invite()
    number = code_of(invitation).partition("-")[0]
    guesser = Guest(start, new_link(), f"{number}-wrong-guess", **PATIENT)
    assert "mistyped or is used up" in str(last_notice(guesser))
    assert (guesser.status, guesser.reason) == ("ended", "code")
    assert last_notice(host).reason == "code"
    assert (invitation.status, invitation.reason) == ("failed", "code")

    set_seconds(monkeypatch, meeting=0.3)
    assert last_notice(Guest(start, new_link(), invitation.code, **PATIENT), host).reason == "code"
    assert Host(start, host.link).frame().notices == []


def test_a_code_admits_no_second_guest(new_link, monkeypatch):
    host, guest = started_match(new_link)
    set_seconds(monkeypatch, meeting=0.3)
    code = tunnel_of(host.link).invitation.code
    second = Guest(start, new_link(), code, spectate=True, **PATIENT)
    assert last_notice(second, host, guest).reason == "code"
    assert host.guests == 1
    finish(host, guest)


def test_a_friend_whose_game_crashed_comes_back_with_a_new_code(new_link):
    host, _ = started_match(new_link)
    run_until(lambda: host.reopen(1), host)
    friend = Guest(start, new_link(), code_of(host.link.invite()), **PATIENT)
    run_until(lambda: friend.status == "playing", host, friend)
    finish(host, friend)


def test_the_same_links_serve_a_rematch(new_link):
    host, guest = started_match(new_link)
    finish(host, guest)
    code = tunnel_of(host.link).invitation.code
    host, guest = Host(start, host.link, **PATIENT), Guest(start, guest.link, code, **PATIENT)
    play_on(host, guest)
    finish(host, guest)


def test_the_hosts_goodbye_arrives_though_it_closes_its_link_at_once(new_link):
    host, guest = started_match(new_link)
    host.close()
    host.link.close()
    finish(host, guest)
    run_until(lambda: all(task.done() for task in guest.link._tunnel_tasks))
    assert not host.link._thread.is_alive()
    with pytest.raises(RuntimeError, match="closed"):
        host.link.invite()


@pytest.mark.parametrize("listens", [False, True], ids=["refused", "silent"])
def test_with_no_mailbox_both_ends_say_so(new_link, monkeypatch, listens):
    if listens:
        set_seconds(monkeypatch, mailbox=0.2, closing=0.1)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        nowhere = Servers(f"ws://127.0.0.1:{server.getsockname()[1]}/v1")
        host = Host(start, new_link(nowhere))
        invitation = host.link.invite()
        guest = Guest(start, new_link(nowhere), "7-guitar-harbour", **PATIENT)
        assert "the mailbox server cannot be reached" in str(last_notice(guest))
        assert guest.reason == last_notice(host).reason == invitation.reason == "mailbox"
        assert invitation.code is None


@pytest.mark.parametrize(
    ("has_relay", "advice"), [(False, "need a relay"), (True, "the relay does not answer")]
)
def test_with_no_route_the_guest_hears_what_is_lacking(
    new_link, servers, monkeypatch, has_relay, advice
):
    monkeypatch.setattr("aioice.ice.get_host_addresses", lambda **_: [])
    set_seconds(monkeypatch, route=0.3, first_gathering=0.05)
    with socket.socket(type=socket.SOCK_DGRAM) as dead_relay:
        dead_relay.bind(("127.0.0.1", 0))
        named = Servers(servers.mailbox, turn=dead_relay.getsockname() if has_relay else None)
        host = Host(start, new_link(named))
        guest = Guest(start, new_link(named), code_of(host.link.invite()), **PATIENT)
        assert advice in str(last_notice(guest))
        assert guest.reason == last_notice(host).reason == "route"


class Proxy:
    """Passes TCP connections on to the mailbox, and can make those that it has go silent."""

    def __init__(self, servers):
        self.port = int(servers.mailbox.rpartition(":")[2].removesuffix("/v1"))
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.servers = Servers(f"ws://127.0.0.1:{self.listener.getsockname()[1]}/v1")
        self.sockets, self.silent = [], set()
        threading.Thread(target=self._accept, daemon=True).start()

    def go_silent(self):
        self.silent.update(self.sockets)

    def close(self):
        for each in self.listener, *self.sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = self.listener.accept()[0], socket.create_connection(("127.0.0.1", self.port))
                self.sockets += ends
                for pair in ends, ends[::-1]:
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(4096):
                if source not in self.silent:
                    target.sendall(data)


def test_a_guest_whose_address_changes_finds_a_new_route(new_link, servers, monkeypatch):
    set_seconds(monkeypatch, silent=0.4)
    with contextlib.closing(Proxy(servers)) as proxy:
        host, guest = started_match(new_link, new_link(proxy.servers))
        old_route = tunnel_of(guest.link)._route
        proxy.go_silent()
        asyncio.run_coroutine_threadsafe(old_route.close(), guest.link._loop).result()
        play_on(host, guest, ticks=60)
        assert tunnel_of(guest.link)._route is not old_route
        finish(host, guest)
        guest.link.close()


def test_a_flood_of_offers_opens_few_routes(new_link, monkeypatch):
    from tiptap_actors.net.internet import tunnel

    host, guest = started_match(new_link)
    opened, real = [], tunnel.Route
    monkeypatch.setattr(tunnel, "Route", lambda *given: opened.append(given) or real(*given))
    hosts_end = tunnel_of(host.link)

    async def flood():
        for attempt in range(100, 400):
            offer = msgspec.msgpack.encode(["offer", attempt, "user", "word", []])
            hosts_end._mailbox.messages.put_nowait(offer)
            await asyncio.sleep(0)

    asyncio.run_coroutine_threadsafe(flood(), host.link._loop).result()
    run_until(lambda: hosts_end._attempt_number >= 399, host, guest)
    assert len(opened) < 100
    finish(host, guest)


def test_the_link_keeps_its_route_alive_while_the_game_sends_nothing(new_link):
    _, guest = started_match(new_link)
    cipher = tunnel_of(guest.link)._cipher
    newest = cipher._newest_packet
    run_until(lambda: cipher._newest_packet > newest + 3)


def test_it_works_inside_a_programs_own_asyncio_loop(new_link):
    async def play():
        host = Host(start, new_link(), **PATIENT)
        invitation = host.link.invite()
        while not invitation.code:
            await asyncio.sleep(0.002)
        guest = Guest(start, new_link(), invitation.code, **PATIENT)
        while host.timeline.confirmed_tick < 30:
            host.frame(1)
            guest.frame(2)
            await asyncio.sleep(0.002)
        return host, guest

    finish(*asyncio.run(asyncio.wait_for(play(), 120)))


def test_no_frame_waits_for_the_links_thread(new_link):
    host, guest = started_match(new_link)
    release = threading.Event()
    host.link._loop.call_soon_threadsafe(release.wait, 60)
    began = time.monotonic()
    for _ in range(100):
        host.frame(1)
    host.link.invite()
    release.set()
    assert time.monotonic() - began < 60
    play_on(host, guest)


def test_an_offer_that_names_a_machine_is_ignored_so_that_nothing_is_looked_up(servers):
    from tiptap_actors.net.internet.tunnel import _decode_message

    def offer(address):
        return msgspec.msgpack.encode(["offer", 1, "user", "word", [["host", address, 9, 1, "a"]]])

    assert _decode_message(offer("127.0.0.1")).candidates[0].port == 9
    with pytest.raises(msgspec.DecodeError):
        _decode_message(offer("printer.local"))


@pytest.mark.parametrize("code", ["", "7", "7-guitar", "guitar-harbour-7", ("127.0.0.1", 7777)])
def test_what_is_no_code_raises_at_once(new_link, code):
    with pytest.raises(ValueError, match="it must be a"):
        Guest(start, new_link(), code)


def test_importing_the_library_imports_none_of_the_extra_and_a_link_says_how_to_get_it():
    program = """
import sys
from tiptap_actors.net import InternetLink, Servers
assert not {"twisted", "wormhole", "aioice", "cryptography"} & set(sys.modules)
sys.modules["wormhole"] = None
InternetLink(Servers("ws://127.0.0.1:1/v1"))
"""
    folder = Path(sys.modules["tiptap_actors"].__file__).parents[1]
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, capture_output=True, text=True
    )
    assert run.stderr.endswith('run pip install ".[internet]"\n')
