"""All that the simulation mixes, as real processes on loopback."""

import ast
import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from net.support.games import start
from net.support.party import Damaging, Machine, check_talk
from net.support.troubled import Troubled

from tiptap_actors.net import Host
from tiptap_actors.rollback import Replay

PAIR, RUDE, CRASHED, BACK, SPECTATOR = range(1, 6)


def test_everyone_who_stays_agrees_on_ticks_commands_messages_and_events(tmp_path):
    def launch(name, **options):
        arguments = *map(str, (link.udp.address[1], name, tmp_path)), json.dumps(options)
        processes[name] = process = subprocess.Popen(
            [sys.executable, "-m", "net.support.troubled", *arguments],
            env=os.environ
            | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])},
            stdout=subprocess.PIPE,
            text=True,
        )
        stack.enter_context(process)
        stack.callback(process.kill)

    def run_until(done):
        deadline = time.monotonic() + 120  # only a hang reaches it
        while not done():
            assert time.monotonic() < deadline
            machine.turn()
            heard.extend(each.data for each in machine.reports[-1].notices if each.data)
            time.sleep(0.002)

    def run_ticks(ticks):
        goal = host.timeline.confirmed_tick + ticks
        run_until(lambda: host.timeline.confirmed_tick >= goal)

    link, processes, heard = Troubled(0), {}, []
    host = Host(start, Damaging(link, 0, 0.05), 5, timeout=60)
    machine = Machine(host, 0, 1)
    with contextlib.ExitStack() as stack:
        launch(PAIR, local_players=2, seat=1)
        launch(RUDE, seat=3)
        launch(CRASHED, seat=4)
        run_until(lambda: host.status == "playing")
        machine.talking = 0.2
        run_until(lambda: b"%d done" % RUDE in heard)
        host.kick(3)
        ticket = processes[CRASHED].stdout.readline().strip()
        processes[CRASHED].kill()
        launch(BACK, ticket=ticket, trusts_host=True)
        launch(SPECTATOR, spectate=True, trusts_host=True)
        run_until(lambda: {b"%d done" % PAIR, b"%d done" % BACK} <= set(heard))
        run_until(lambda: any(each.player is None for each in machine.notices("joined")))
        machine.talking = 0
        run_ticks(40)
        host.close()
        ended = PAIR, RUDE, BACK, SPECTATOR
        run_until(lambda: all(processes[name].poll() is not None for name in ended))
    link.udp.close()

    replay = host.replay()
    events = [(tick, event) for tick, each in replay.play(*start(b"")[:2]) for event in each]
    guests = {
        name: SimpleNamespace(**ast.literal_eval((tmp_path / f"{name}.txt").read_text()))
        for name in ended
    }
    assert machine.all("confirmed") == events and len(replay.commands()) > 20
    for name, guest in guests.items():
        own = Replay.load(tmp_path / f"{name}.replay")
        own.verify(*start(b"")[:2])
        ticks = range(own.first_tick, own.first_tick + own.ticks)
        assert guest.reason == ("kicked" if name == RUDE else "closed")
        assert (ticks.start > 0) == (name in (BACK, SPECTATOR))
        assert (ticks.stop == replay.ticks) == (name != RUDE)
        assert own.checksums().tolist() == replay.checksums()[ticks.start : ticks.stop + 1].tolist()
        assert own.commands() == [each for each in replay.commands() if each[0] in ticks]
        assert guest.confirmed == [each for each in events if each[0] in ticks]
        others = [(each.heard, each.name == PAIR) for each in guests.values() if each is not guest]
        check_talk(replay, guest, [(heard, True), *others], name != RUDE)
    check_talk(replay, machine, [(each.heard, each.name == PAIR) for each in guests.values()], True)
