"""The WebSocket link, on loopback."""

import asyncio
import socket
import sys
import threading
import time
from contextlib import closing

import pytest
from net.support.games import start
from net.support.party import run_until
from websockets import InvalidURI

from tiptap_actors.examples import websocket_link
from tiptap_actors.examples.websocket_link import WebSocketLink
from tiptap_actors.net import Guest, Host


def test_the_recipe_ends_with_the_same_replay_on_both_sides(capsys):
    websocket_link.main()
    host, guest = capsys.readouterr().out.splitlines()
    assert host.startswith("host: 3") and host.removeprefix("host") == guest.removeprefix("guest")


def test_a_guest_may_call_early_and_come_back_on_another_connection():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url = f"ws://127.0.0.1:{port}"
    with closing(WebSocketLink()) as first_link, closing(WebSocketLink()) as second_link:
        first = Guest(start, first_link, url, timeout=60)
        for _ in range(5):
            first.frame()
        with closing(WebSocketLink(("127.0.0.1", port))) as hosts:
            host = Host(start, hosts, timeout=60)
            run_until(lambda: host.timeline.confirmed_tick > 20, host, first)
            first_link.close()
            second = Guest(start, second_link, url, ticket=first.ticket, timeout=60)
            run_until(lambda: second.status == "playing", host, second)
    assert second.player == 1 and second.timeline.checksum(20) == host.timeline.checksum(20)


def test_a_mistyped_url_raises_at_once():
    with closing(WebSocketLink()) as link, pytest.raises(InvalidURI):
        Guest(start, link, "127.0.0.1:7777")


def connected(hosts, guests):
    host = Host(start, hosts, timeout=60)
    guest = Guest(start, guests, f"ws://127.0.0.1:{hosts.port}", timeout=60)
    run_until(lambda: host.timeline.confirmed_tick > 5, host, guest)
    return host, guest


def test_it_works_inside_a_running_asyncio_loop():
    async def game():
        with closing(WebSocketLink(("127.0.0.1", 0))) as hosts, closing(WebSocketLink()) as guests:
            return connected(hosts, guests)[1].status

    assert asyncio.run(game()) == "playing"


def test_a_guest_whose_start_outlasts_many_pings_keeps_its_connection(monkeypatch):
    options = {"ping_interval": 0.01, "ping_timeout": 0.02} | websocket_link.OPTIONS
    monkeypatch.setattr(websocket_link, "OPTIONS", options)
    with closing(WebSocketLink(("127.0.0.1", 0))) as hosts, closing(WebSocketLink()) as guests:
        host, seen = Host(start, hosts, timeout=60), []

        def loading(setup):
            seen.extend(hosts._connections)
            for _ in range(30):
                host.frame()
                time.sleep(0.01)
            return start(setup)

        guest = Guest(loading, guests, f"ws://127.0.0.1:{hosts.port}", timeout=60)
        run_until(lambda: guest.status == "playing", host, guest)
        assert list(hosts._connections) == seen


@pytest.fixture
def socks_proxy(monkeypatch):
    """One is named in the environment, and the package that `websockets` needs for it is absent."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        for name in "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("ws_proxy", f"socks5h://127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setitem(sys.modules, "python_socks", None)
        yield


def test_a_proxy_in_the_environment_is_used_only_on_request(socks_proxy, caplog):
    with closing(WebSocketLink(("127.0.0.1", 0))) as hosts:
        with closing(WebSocketLink()) as guests:
            assert connected(hosts, guests)[1].status == "playing"
        with (
            closing(WebSocketLink(proxy=True)) as guests,
            pytest.raises(ImportError, match="socks"),
        ):
            connected(hosts, guests)
    assert not caplog.records


def test_a_taken_port_raises_and_leaves_no_thread():
    with closing(WebSocketLink(("127.0.0.1", 0))) as first:
        threads = threading.active_count()
        with pytest.raises(OSError):
            WebSocketLink(("127.0.0.1", first.port))
        assert threading.active_count() == threads


def test_a_goodbye_just_before_the_link_closes_arrives():
    with closing(WebSocketLink(("127.0.0.1", 0))) as hosts, closing(WebSocketLink()) as guests:
        host, guest = connected(hosts, guests)
        host.close()
        hosts.close()
        run_until(lambda: guest.status == "ended", host, guest)
    assert guest.reason == "closed"
