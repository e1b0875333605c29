"""A small internet: a machine with both servers, and homes that each have a router with NAT.

The namespace that this runs in is the internet itself. It must be a new one with nothing but
loopback, so that no packet can leave, and the machine's own network is never touched.
"""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

SERVER = "203.0.113.1"
MANUAL = Path(__file__).parents[3] / "docs/internet.md"
MAILBOX_ONLY = f"ws://{SERVER}:4000/v1"
WITH_STUN = f"{MAILBOX_ONLY} stun:{SERVER}"
WITH_RELAY = f"{MAILBOX_ONLY} turn:game:PASSWORD@{SERVER}"

_ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}:/usr/sbin:/sbin"}
_RULES = """
flush ruleset
table ip router {
    chain leaving {
        type nat hook postrouting priority srcnat
        oifname wan masquerade %(ports)s
    }
    chain passing {
        type filter hook forward priority filter
        iifname wan ct state new drop
    }
    chain arriving {
        type filter hook input priority filter
        iifname wan ct state new %(strays)s
    }
}
"""
ROUTERS = {
    "ordinary": {"ports": "", "strays": "drop"},
    # It gives each destination another public port, so the one that STUN sees is of no use.
    "symmetric": {"ports": "fully-random", "strays": "drop"},
    # It takes an early packet to be for itself, and then the port is no longer free for the game.
    "accepting": {"ports": "", "strays": "accept"},
}


def run(command, text=None):
    done = subprocess.run(
        shlex.split(command), input=text, env=_ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout


def make_internet():
    is_isolated = run("ip link show up") == "" and os.getpid() == 1
    assert is_isolated, "run this with `make test-routers`"
    run("mount -t tmpfs tmpfs /run")  # where `ip netns` keeps its names
    run("ip link set lo up")
    run("ip link add internet type bridge")
    run(f"ip address add {SERVER}/24 dev internet")
    run("ip link set internet up")


def start_servers(folder):
    """Start the mailbox and coturn with the manual's own commands and settings."""
    page = MANUAL.read_text("utf-8")
    (folder / "turn.conf").write_text(re.search(r"```ini\n(.*?)```", page, re.DOTALL)[1])
    commands = re.findall(r"^(?:twist|turnserver) .*", page, re.MULTILINE)
    assert len(commands) == 2
    with (folder / "servers.log").open("w") as log:
        servers = [
            subprocess.Popen(
                shlex.split(each), cwd=folder, env=_ENVIRONMENT, stdout=log, stderr=log
            )
            for each in commands
        ]
    deadline = time.monotonic() + 60
    for port in 4000, 3478:
        while not _is_listening(port):
            assert time.monotonic() < deadline, (folder / "servers.log").read_text()
            time.sleep(0.1)
    return servers


def _is_listening(port):
    with socket.socket() as caller:
        return caller.connect_ex((SERVER, port)) == 0


class Home:
    """A machine behind a router. `number` tells its addresses from those of other homes."""

    def __init__(self, number, router="ordinary"):
        self.number = number
        self.public_address = f"203.0.113.{10 + number}"
        self._machine, self._router = f"machine{number}", f"router{number}"
        self._processes = []
        for name in self._machine, self._router:
            run(f"ip netns add {name}")
            run(f"ip -n {name} link set lo up")
        run(f"ip link add home{number} type veth peer name wan netns {self._router}")
        run(f"ip link set home{number} master internet up")
        run(f"ip -n {self._router} link add lan type veth peer name eth0 netns {self._machine}")
        self.on_router(f"ip address add {self.public_address}/24 dev wan")
        self.on_router("ip link set wan up")
        self.on_router("ip link set lan up")
        self.on_router(f"ip route add default via {SERVER}")
        self.on_router("sh -c 'echo 1 > /proc/sys/net/ipv4/ip_forward'")
        self.on_router("nft -f -", _RULES % ROUTERS[router])
        self.on_machine("ip link set eth0 up")
        self._number_home_network(number)

    def on_router(self, command, text=None):
        return run(f"ip netns exec {self._router} {command}", text)

    def on_machine(self, command):
        return run(f"ip netns exec {self._machine} {command}")

    def start(self, command, **options):
        """Start a program on the machine. It is ended with the home."""
        options["env"] = _ENVIRONMENT | options.get("env", {})
        inside = ["ip", "netns", "exec", self._machine, *command]
        self._processes.append(subprocess.Popen(inside, text=True, **options))
        return self._processes[-1]

    def move(self):
        """Change both the machine's address and the router's, as on another network."""
        self.on_machine("ip -4 address flush dev eth0")
        self.on_router("ip -4 address flush dev lan")
        self.on_router("ip -4 address flush dev wan")
        self.public_address = f"203.0.113.{110 + self.number}"
        self.on_router(f"ip address add {self.public_address}/24 dev wan")
        self.on_router(f"ip route add default via {SERVER}")
        self._number_home_network(100 + self.number)

    def set_connected(self, is_connected):
        run(f"ip link set home{self.number} {'master internet' if is_connected else 'nomaster'}")

    def close(self):
        for process in self._processes:
            process.kill()
            process.communicate()
        run(f"ip link delete home{self.number}")
        for name in self._machine, self._router:
            run(f"ip netns delete {name}")

    def _number_home_network(self, number):
        self.on_router(f"ip address add 192.168.{number}.1/24 dev lan")
        self.on_machine(f"ip address add 192.168.{number}.2/24 dev eth0")
        self.on_machine(f"ip route add default via 192.168.{number}.1")
