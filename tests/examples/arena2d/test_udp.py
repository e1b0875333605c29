"""Real sockets and real processes, all on loopback."""

import re
import signal
import socket
import sys
from pathlib import Path

import pytest
from examples.arena2d.support import PATIENCE_SECONDS, outcome, play

from tiptap_actors.examples.arena2d import online, poor_networks
from tiptap_actors.rollback import Replay

FAST = "--speed", "10", "--timeout", str(PATIENCE_SECONDS)


def heard(process, pattern):
    """Reads a process's messages up to the one that matches."""
    for line in process.stderr:
        if found := re.search(pattern, line):
            return found[1]
    pytest.fail(f"it never said {pattern}")


def host(launch, *flags, name="127.0.0.1"):
    process = launch("--host", f"{name}:0", *FAST, *flags)
    return process, heard(process, r"waiting for players on \S+:(\d+)")


def test_two_processes_record_the_same_match_despite_loss_after_a_refused_guest(launch):
    link = "--loss", "0.2", "--latency-ms", "10", "--password", "open"
    first, port = host(launch, "--ticks", "200", "--rules", "classic", "--record", "host", *link)
    join = "--join", f"127.0.0.1:{port}", *FAST
    code, _, err = outcome(launch(*join))
    assert code == 2 and err.count("\n") == 1 and "has another password" in err
    second = launch(*join, "--record", "guest", *link)
    (code, here, _), (other_code, there, _) = outcome(first), outcome(second)
    assert (code, other_code, there["ticks"]) == (0, 0, 200)
    assert here["checksum"] == there["checksum"] and here["rollbacks"] + there["rollbacks"] > 0
    assert Path("host").read_bytes() == Path("guest").read_bytes()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_a_killed_guest_comes_back_and_a_terminated_host_says_goodbye(launch, capsys):
    server, port = host(launch, "--spectate", "--ticks", "999999", "--rules", "doom")
    join = "--join", f"127.0.0.1:{port}", *FAST
    steady, killed = launch(*join, "--record", "match"), launch(*join)
    name, ticket = re.findall(r"you are (\w+);.*--ticket (\S+)", heard(killed, "(you are .*)"))[0]
    killed.kill()
    assert heard(launch(*join, "--ticket", ticket), r"you are (\w+)") == name
    server.terminate()
    (code, here, _), (other_code, there, err) = outcome(server), outcome(steady)
    assert (code, other_code) == (130, 1) and err.endswith("the host left\n")
    assert here["checksum"] == there["checksum"] and here["ticks"] == Replay.load("match").ticks


@pytest.mark.skipif(sys.platform != "linux", reason="others have one loopback address")
def test_a_guest_may_call_another_of_the_hosts_addresses(launch, capsys, monkeypatch):
    """As with a host on 0.0.0.0, the answers come from an address that the guest did not call."""
    process, port = host(launch, "--ticks", "30")
    send = online.Udp.send
    monkeypatch.setattr(online.Udp, "send", lambda link, data, to: send(link, data, here))
    here = "127.0.0.1", int(port)
    code, result, _ = play(capsys, "--join", f"127.0.0.2:{port}", *FAST)
    assert (code, result["checksum"]) == (0, outcome(process)[1]["checksum"])


def test_a_bad_link_holds_packets_back_and_lets_them_go_when_it_closes():
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE_SECONDS)
        with poor_networks.PoorUdp(("127.0.0.1", 0), latency=3600, loss=0) as slow:
            slow.send(b"slow", receiver.getsockname())
            for data, loss in (b"lost", 1), (b"quick", 0):
                with poor_networks.PoorUdp(("127.0.0.1", 0), 0, loss) as link:
                    link.send(data, receiver.getsockname())
        assert [receiver.recv(9), receiver.recv(9)] == [b"quick", b"slow"]
