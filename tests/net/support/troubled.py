"""A guest in a process of its own, on a socket that loses packets, damages them and moves.

It prints its ticket once it plays, and its last message says that it is done. At the end it saves
its replay, and all that it said and heard.
"""

import json
import random
import sys
import time
from pathlib import Path

from net.support.games import start
from net.support.party import Damaging, Machine

from tiptap_actors.net import Guest, Udp

OUTAGE_FRAMES, MOVES_AT_FRAMES, TALKS_FOR_FRAMES = range(20, 30), (10, 40), 60


class Troubled:
    def __init__(self, seed):
        self.udp, self.random, self.is_down = Udp(("127.0.0.1", 0)), random.Random(seed), False

    def move(self):
        old, self.udp = self.udp, Udp(("127.0.0.1", 0))
        old.close()

    def send(self, data, to):
        if not self.is_down and self.random.random() > 0.1:
            self.udp.send(data, to)

    def receive(self):
        return [each for each in self.udp.receive() if not self.is_down]


def main(port, name, folder, options):
    link = Troubled(name)
    guest = Guest(start, Damaging(link, name, 0.05), ("127.0.0.1", port), timeout=60, **options)
    machine, frames = Machine(guest, name, options.get("local_players", 1)), 0
    while guest.status != "ended":
        if guest.status == "playing":
            if frames == 0:
                print(guest.ticket, flush=True)
            if frames in MOVES_AT_FRAMES:
                link.move()
            frames += 1
            link.is_down, machine.talking = (
                frames in OUTAGE_FRAMES,
                0.3 * (frames < TALKS_FOR_FRAMES),
            )
            if frames == TALKS_FOR_FRAMES and guest.send(done := b"%d done" % name):
                machine.messages.append(done)
            elif frames == TALKS_FOR_FRAMES and guest.local_seats:
                frames -= 1  # too many are unacknowledged just now
        else:
            link.is_down = False
        machine.turn()
        time.sleep(0.002)
    guest.replay().save(folder / f"{name}.replay")
    heard = [each.data for each in machine.notices("message")]
    said = {"name": name, "commands": machine.commands, "messages": machine.messages}
    outcome = {"reason": guest.reason, "confirmed": machine.all("confirmed"), "heard": heard}
    (folder / f"{name}.txt").write_text(repr(said | outcome))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), json.loads(sys.argv[4]))
