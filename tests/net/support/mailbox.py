"""A mailbox server on loopback, and links that stay on loopback too."""

import contextlib
import re
import subprocess
import sys
import threading

from tiptap_actors.net import Servers


@contextlib.contextmanager
def mailbox_server():
    """Run the real server in a process of its own, and give the `Servers` that name it."""
    options = "--port=tcp:0:interface=127.0.0.1", "--channel-db=:memory:"
    command = sys.executable, "-u", "-m", "twisted", "wormhole-mailbox", *options
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        reader = threading.Thread(target=server.stdout.read)  # or its log would fill the pipe
        try:
            ports = (re.search(r"starting on (\d+)", line) for line in server.stdout)
            port = next(filter(None, ports))[1]
            reader.start()
            yield Servers(f"ws://127.0.0.1:{port}/v1")
        finally:
            server.kill()
            if reader.is_alive():
                reader.join()


@contextlib.contextmanager
def on_loopback(monkeypatch):
    """Give the servers for one test, whose links stay on loopback and allow for a busy machine."""
    stay_on_loopback(monkeypatch)
    allow_for_a_busy_machine(monkeypatch)
    with mailbox_server() as servers:
        yield servers


def stay_on_loopback(monkeypatch):
    """aioice skips 127.0.0.1, and would use every other address of the machine."""
    monkeypatch.setattr("aioice.ice.get_host_addresses", lambda **_: ["127.0.0.1"])


def set_seconds(monkeypatch, **limits):
    for name, seconds in limits.items():
        monkeypatch.setattr(f"tiptap_actors.net.internet.tunnel.{name.upper()}_SECONDS", seconds)


def allow_for_a_busy_machine(monkeypatch):
    set_seconds(monkeypatch, mailbox=100, meeting=100, route=100, closing=10)
