"""A game of floats: planes turn, aim, and fire missiles that steer.

As a program, it hosts a match on loopback. It prints its port, and at the end its last checksum.
"""

import math
import random
import sys
import time
from types import SimpleNamespace

from tiptap_actors import Roster, Rules, portable
from tiptap_actors.net import Host, Udp
from tiptap_actors.rollback import Controls, State

CONTROLS = Controls("left", "right", "fire", aim_x=range(800), aim_y=range(600))
RULES = Rules.loads("""
resources.health.max = 100
respawn.ticks = 30
effects.reload = { ticks = 20, again = "ignore" }
""")
CENTRE = 400, 300


class Dogfight:
    def __init__(self, trig):
        self.trig, self.dice, self.roster = trig, random.Random(1), Roster(RULES, 2)
        self.planes = [
            SimpleNamespace(actor=self.roster.spawn(), place=(x, 300.0), heading=0.0)
            for x in (300.0, 500.0)
        ]
        self.missiles, self.kills = [], 0

    def step(self, inputs):
        for plane, enemy, value in zip(self.planes, self.planes[::-1], inputs, strict=True):
            self.fly(plane, enemy, CONTROLS.unpack(value))
        self.missiles = [missile for missile in self.missiles if self.steer(missile)]
        self.roster.tick()

    def fly(self, plane, enemy, pad):
        plane.heading += 0.07 * (pad.right - pad.left)
        x = plane.place[0] + 3 * self.trig.cos(plane.heading)
        y = plane.place[1] + 3 * self.trig.sin(plane.heading)
        plane.place = portable.lerp((x, y), CENTRE, 0.01)
        if pad.fire and self.roster.apply(plane.actor, plane.actor, "reload"):
            aim = self.trig.atan2(pad.aim_y - y, pad.aim_x - x)
            way = portable.rotate((1, 0), portable.gauss(self.dice, math.degrees(aim), 3))
            missile = SimpleNamespace(place=plane.place, way=way, age=0, owner=plane, target=enemy)
            self.missiles.append(missile)

    def steer(self, missile):
        """Whether it flies on."""
        (x, y), (to_x, to_y) = missile.place, missile.target.place
        if portable.distance((x, y), (to_x, to_y)) < 12:
            amount = round(40 * self.trig.exp(-missile.age / 60))
            self.kills += self.roster.hit(missile.owner.actor, missile.target.actor, amount).killed
            return False
        wanted = portable.normalize((to_x - x, to_y - y))
        missile.way = portable.normalize(portable.move_towards(missile.way, wanted, 0.15))
        missile.place = x + 8 * missile.way[0], y + 8 * missile.way[1]
        missile.age += 1
        return missile.age < 60


def start(_setup, trig=portable):
    game = Dogfight(trig)
    return State(game=game), game.step, game


def pilot(seed):
    """Inputs without end, each held for a while as a person's are."""
    dice = random.Random(seed)
    while True:
        buttons = {name: dice.random() < 0.6 for name in ("left", "right", "fire")}
        value = CONTROLS.pack(**buttons, aim_x=dice.randrange(800), aim_y=dice.randrange(600))
        yield from [value] * 15


def play(peer, seed, done):
    """As fast as the slower peer can. Gives all the notices."""
    notices, inputs = [], pilot(seed)
    while peer.status != "ended" and not done():
        report = peer.frame(next(inputs))
        notices += report.notices
        if not report.input_taken:
            time.sleep(0.001)
    return notices


def main(ticks):
    with Udp(("127.0.0.1", 0)) as link, Host(start, link, timeout=120) as host:
        print(link.address[1], flush=True)
        play(host, 1, lambda: host.timeline.confirmed_tick >= ticks)
    print(host.replay().checksums()[ticks])


if __name__ == "__main__":
    main(int(sys.argv[1]))
