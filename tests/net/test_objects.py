"""A game of ordinary objects, online."""

import dataclasses
import random

from net.support.party import Party

from tiptap_actors.rollback import Objects, State


@dataclasses.dataclass
class OnlineGame:
    total: int = 0
    peer: object = None

    def step(self, inputs):
        self.total += sum(inputs)


def test_a_game_may_hold_its_own_peer_and_all_that_comes_with_it():
    def online(setup):
        game = OnlineGame()
        return State(game=game), game.step, game

    party = Party(start=online)
    party.join(online)
    party.until_playing()
    for _ in range(60):
        party.run(1)
        for machine in party.machines:
            game, peer = machine.peer.game, machine.peer
            game.peer, game.link, game.network = peer, peer.link, party.network
            game.report, game.stats, game.timeline = (
                machine.reports[-1],
                peer.stats(),
                peer.timeline,
            )
            game.notice = machine.all("notices")[-1]
    party.finish()
    host, guest = (each.peer for each in party.machines)
    assert guest.reason == "closed" and guest.stats().rollbacks and guest.game.peer is guest
    host.replay().verify(*online(b"")[:2])


class Fuse:
    def __init__(self):
        self.ticks = random.randint(1, 5)


class Fuses:
    def __init__(self):
        self.burning = []

    def step(self, inputs):
        for fuse in self.burning:
            fuse.ticks -= 1
        self.burning = [fuse for fuse in self.burning if fuse.ticks] + [fuse := Fuse()]
        fuse.ticks += sum(inputs) % 2
        fuse.picture = "drawn on this machine"


def test_the_final_screen_is_of_the_same_objects_on_every_peer():
    def online(setup):
        random.seed(7)
        game = Fuses()
        return State(game=Objects(game, skip=["picture"]), rng=random), game.step, game

    party = Party(start=online, input_delay=0)
    party.join(online)
    party.run(90)
    party.finish()
    host, guest = ([vars(fuse) for fuse in each.peer.game.burning] for each in party.machines)
    assert host == guest != [] and all("picture" in fuse for fuse in guest)


def test_a_guest_that_trusts_the_host_gets_its_objects_and_its_generator():
    def online(setup):
        random.seed(7)
        game = Fuses()
        return (
            State(game=Objects(game, skip=["picture"], types=[Fuse]), rng=random),
            game.step,
            game,
        )

    party = Party(start=online)
    party.join(online)
    party.run(90)
    party.until_playing(late := party.join(online, spectate=True, trusts_host=True))
    party.run(20)
    party.finish()
    replay = late.peer.replay()
    assert replay.first_tick > 50 and late.peer.reason == "closed"
    assert replay.checksums()[-1] == party.host.peer.replay().checksums()[-1]
    replay.verify(*online(b"")[:2])
