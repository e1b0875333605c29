"""Programs frozen with PyInstaller and no options. Only `make test-platforms` runs these."""

import os
import pkgutil
import shutil
import subprocess
import sys
import time
from pathlib import Path

from net.support.mailbox import mailbox_server

import tiptap_actors
from tiptap_actors.examples import horde
from tiptap_actors.net import Host, Udp

ENVIRONMENT = os.environ | {"SDL_AUDIODRIVER": "dummy", "SDL_VIDEODRIVER": "dummy"}
# It imports only what a game would, and then asks for the other modules by names read at run time.
SMALLEST = """
import datetime, importlib, sys
import tiptap_actors.examples, tiptap_actors.net, tiptap_actors.portable
from tiptap_actors import Roster, Rules, rollback

for name in sys.argv[1:]:
    importlib.import_module(name)
roster = Roster(Rules.load(tiptap_actors.examples.RULE_FILES["rpg"]), 4)
state = rollback.State(game={"roster": roster, "day": datetime.date.min})
before = state.snapshot()
roster.spawn()
differences = rollback.diff(before, state.snapshot())
state.restore(before)
print(tiptap_actors.COMPILED, bool(differences), len(roster), tiptap_actors.portable.cos(0))
"""
INVITING = """
import sys, time
from tiptap_actors.net import Guest, Host, InternetLink, Servers
from tiptap_actors.rollback import State

def start(setup):
    return State(game=[]), lambda inputs: None

servers = Servers(sys.argv[1])
host = Host(start, InternetLink(servers))
sys.modules["aioice.ice"].get_host_addresses = lambda **_: ["127.0.0.1"]
invitation = host.link.invite()
while invitation.status == "waiting" and not invitation.code:
    time.sleep(0.01)
guest = Guest(start, InternetLink(servers), invitation.code)
while guest.status == "waiting":
    host.frame()
    guest.frame()
    time.sleep(0.01)
print(guest.status)
"""


def frozen(script):
    subprocess.run([sys.executable, "-m", "PyInstaller", script], cwd=script.parent, check=True)
    return script.parent / "dist" / script.stem / script.stem


def test_the_frozen_horde_plays_against_an_unfrozen_one(tmp_path):
    program = frozen(Path(shutil.copy(horde.__file__, tmp_path)))
    with Udp(("127.0.0.1", 0)) as link, Host(horde.start, link, setup=b"2 1", timeout=60) as host:
        command, kinds = [program, "--join", f"127.0.0.1:{link.address[1]}"], set()
        with subprocess.Popen(command, env=ENVIRONMENT) as guest:
            try:
                while host.timeline.confirmed_tick < 600 and not kinds & {"left", "refused"}:
                    assert guest.poll() is None
                    value = horde.CONTROLS.pack(frost=True, aim_up=host.timeline.tick % 40 < 20)
                    kinds.update(notice.kind for notice in host.frame(value).notices)
                    time.sleep(1 / 120)
            finally:
                guest.kill()
    assert kinds - {"interrupted", "resumed"} == {"joined", "started"} and host.game.monsters


def test_a_program_without_pygame_has_every_module_and_the_rule_files(tmp_path):
    (tmp_path / "smallest.py").write_text(SMALLEST)
    modules = pkgutil.walk_packages(tiptap_actors.__path__, "tiptap_actors.")
    compiled = [each.name for each in modules if is_extension(each)]
    assert len(compiled) > 10
    shown = subprocess.check_output([frozen(tmp_path / "smallest.py"), *compiled], text=True)
    assert shown == "True True 0 1.0\n"


def test_a_frozen_program_plays_by_invitation(tmp_path):
    (tmp_path / "inviting.py").write_text(INVITING)
    program = frozen(tmp_path / "inviting.py")
    with mailbox_server() as servers:
        shown = subprocess.check_output([program, servers.mailbox], text=True, timeout=120)
    assert shown == "playing\n"


def is_extension(module):
    return not module.module_finder.find_spec(module.name).origin.endswith(".py")
