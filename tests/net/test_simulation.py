"""Hundreds of seeded matches in which everything goes wrong, each against a baseline run."""

import os
import random
from collections import Counter

import pytest
from net.support.party import Damaging, Party, check_talk

from tiptap_actors.net import SimulatedNetwork

SCALE = int(os.environ.get("TIPTAP_ACTORS_FUZZ", 1))
MATCHES_A_TEST = 50
TIMEOUT = 0.7


class Ordeal:
    def __init__(self, seed):
        self.random = dice = random.Random(seed)
        latency = dice.choice([0, 0.01, 0.03, 0.06])
        self.network = SimulatedNetwork(
            seed,
            latency=latency,
            jitter=latency * dice.random(),
            loss=dice.choice([0, 0.05, 0.15, 0.3]),
            repeats=dice.choice([0, 0.2]),
        )
        self.players, plays = dice.choice([2, 2, 3, 3, 4, 5]), dice.random() < 0.8
        self.damage, self.seed = dice.choice([0, 0, 0.1]), seed
        host_seats = plays * dice.choice([1, 1, 1, min(2, self.players - 1)])
        self.party = Party(
            self.players,
            self.network,
            link=Damaging(self.network.link("host"), seed, self.damage),
            plays=plays,
            local_players=host_seats or 1,
            setup=str(seed).encode(),
            input_delay=dice.choice([0, 2, 2, 5]),
            window=dice.choice([0, 3, 12, 12]),
            timeout=TIMEOUT,
        )
        self.guest_seats = self.players - host_seats
        self.talking = dice.choice([0, 0.05, 0.3])
        self.kicked = set()
        self.seen = Counter()

    def join(self, **options):
        slowness = self.random.choice([1, 1, 0.83])
        address = len(self.party.machines)
        machine = self.party.join(
            link=Damaging(self.network.link(address), self.seed + address, self.damage),
            clock=lambda: self.network.clock() * slowness,
            trusts_host=self.random.random() < 0.5,
            **options,
        )
        machine.speed, machine.talking = (
            slowness,
            self.talking * (self.party.host.peer.status == "playing"),
        )
        return machine

    def present(self):
        guests = self.party.machines[1:]
        return [each for each in guests if each.speed and each.peer.status != "ended"]

    def leave(self, machine):
        if self.random.random() < 0.5:
            machine.peer.close()
        else:
            machine.speed = 0

    def mishap(self):
        dice, machines = self.random, self.party.machines
        present = self.present()
        seated = [each for each in present if each.peer.player is not None]
        ticketed = [each for each in machines[1:] if each.peer.ticket]
        match dice.randrange(10):
            case 0:
                seconds = dice.choice([0.1, 0.4, TIMEOUT, 1])
                self.network.outage(dice.choice(machines).peer.link.link.address, seconds)
            case 1 if seated:
                self.leave(dice.choice(seated))
            case 2 if len(seated) > 1:
                self.seen["two left at once"] += 1
                for machine in dice.sample(seated, 2):
                    self.leave(machine)
            case 3 | 4:
                if not set((earlier := dice.choice(ticketed)).peer.local_seats) & self.kicked:
                    ticket, count = earlier.peer.ticket, earlier.local_players
                    self.join(ticket=ticket, local_players=count, timeout=TIMEOUT)
            case 5:
                self.join(spectate=True, timeout=TIMEOUT)
            case 6 | 7 if present:
                dice.choice(present).peer.link.link.move(("moved", dice.random()))
                self.seen["moved"] += 1
            case 8 if seated:
                seats = dice.choice(seated).peer.local_seats
                self.party.host.peer.kick(dice.choice(seats))
                self.kicked.update(seats)
            case _:
                dice.choice(machines).peer.input_delay = dice.randrange(8)

    def has_settled(self):
        """Whether the host has all that was said by those who are still there."""
        host = self.party.host
        heard = {each.data for each in host.notices("message")} | set(host.messages)
        heard |= {(player, data) for _, player, data in host.peer.replay().commands()}
        return all({*each.messages, *each.commands} <= heard for each in [host, *self.present()])

    def check_talk(self, founders):
        """A witness was there from before the first message until the host closed."""
        machines, replay = self.party.machines, self.party.host.peer.replay()
        stayed = [each for each in machines if self.party.host is each or self.saw_the_end(each)]
        heard = {each: [notice.data for notice in each.notices("message")] for each in machines}
        for sender in machines:
            receivers = [
                (heard[each], each in founders and each in stayed)
                for each in machines
                if each is not sender
            ]
            assert not any(data.startswith(b"%d " % sender.name) for data in heard[sender])
            check_talk(replay, sender, receivers, sender in stayed)

    @staticmethod
    def saw_the_end(machine):
        return any(each.about_host and each.reason == "closed" for each in machine.notices("left"))

    def play(self):
        party, host = self.party, self.party.host.peer
        party.host.speed = self.random.choice([1, 1, 0.83])
        free = self.guest_seats
        while free:
            count = min(free, self.random.choice([1, 1, 2]))
            self.join(local_players=count, seat=self.random.choice([None, 1, 2]))
            free -= count
        party.until(lambda: all(each.peer.seats for each in party.machines))
        founders = list(party.machines)
        for machine in founders:  # all are connected now, though some are not yet seated
            machine.talking = self.talking
        party.until_playing()
        for _ in range(4):
            party.run(self.random.randrange(15))
            self.mishap()
        # Nobody hangs: the match moves on, and whoever is still there is in it.
        party.run(20)
        for machine in party.machines:
            machine.talking = 0
        goal = host.timeline.confirmed_tick + 10
        party.until(lambda: host.timeline.confirmed_tick >= goal)
        party.until(lambda: all(each.peer.status == "playing" for each in self.present()))
        party.until(self.has_settled)
        party.finish()
        party.check()
        self.check_talk(founders)
        for seat in self.kicked:
            (notice,) = [
                n for n in party.host.notices("left") if (n.player, n.reason) == (seat, "kicked")
            ]
            assert not host.replay().inputs()[notice.tick :, seat].any()
        for machine in party.machines[1:]:
            self.seen[machine.peer.reason] += 1
            self.seen["came late"] += any(each.tick for each in machine.notices("started"))
            if self.saw_the_end(machine):
                assert machine.peer.timeline.confirmed_tick == host.replay().ticks
            assert not machine.notices("desync")
            if machine.notices("refused"):  # its ticket was for a seat that has since been closed
                assert self.kicked and machine.peer.reason in ("full", "reserved")
            if machine.peer.timeline and machine.peer.replay().first_tick:
                self.seen["from a snapshot"] += 1
        self.seen["commands"] += len(host.replay().commands())
        self.seen["messages"] += len(party.host.notices("message"))
        self.seen["rejoined"] += sum(
            each.player is not None and each.tick > 0 for each in party.host.notices("joined")
        )


@pytest.mark.parametrize("batch", range(6 * SCALE))
def test_fuzzed_matches_agree_with_the_hosts_replay_and_nobody_hangs(batch):
    seen = Counter()
    for seed in range(batch * MATCHES_A_TEST, (batch + 1) * MATCHES_A_TEST):
        ordeal = Ordeal(seed)
        try:
            ordeal.play()
        except Exception as error:
            error.add_note(f"in Ordeal({seed})")
            raise
        seen += ordeal.seen
    assert not seen["protocol"]
    assert all(seen[each] for each in ("closed", "timeout", "replaced", "came late", "rejoined"))
    assert all(seen[each] for each in ("two left at once", "kicked", "moved", "from a snapshot"))
    assert seen["commands"] > 100 < seen["messages"]
