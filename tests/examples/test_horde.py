"""The horde game, without a window."""

import random

import pygame
import pytest

from tiptap_actors.examples import horde
from tiptap_actors.net import Guest, Host, SimulatedNetwork
from tiptap_actors.rollback import sync_test

SHOOT_RIGHT, FROST = horde.CONTROLS.pack(aim_right=True), horde.CONTROLS.pack(frost=True)


def mashing(seed, ticks):
    """Keys that are held for a while, as a person's are."""
    dice = random.Random(seed)
    return [held for _ in range(ticks // 10) for held in [dice.getrandbits(len(horde.KEYS))] * 10]


def duel(kind, gap):
    game = horde.Game(1, seed=1)
    hero, monster = game.heroes[0], horde.Monster(game, kind)
    monster.rect.center = hero.rect.move(gap, 0).center
    return game, hero, monster


def run(game, ticks, buttons=0):
    return [burst for _ in range(ticks) for burst in game.step([buttons])]


def health(game, sprite):
    return game.roster.level(sprite.actor, "health")


def test_three_bolts_kill_a_zombie_and_the_first_wave_comes():
    game, _, zombie = duel("zombie", 200)
    assert [radius for _, radius in run(game, 45, SHOOT_RIGHT)] == [24]
    assert not zombie.alive() and zombie.actor not in game.roster and game.wave == 1


def test_frost_stops_a_zombie_and_doubles_its_damage():
    game, hero, zombie = duel("zombie", 100)
    assert run(game, 5, FROST) == [(hero.rect.center, horde.FROST_RADIUS)]
    run(game, 1, SHOOT_RIGHT)
    run(game, 20)
    assert (zombie.rect.centerx - hero.rect.centerx, health(game, zombie)) == (100, 10)


def test_a_potion_cures_a_spiders_poison():
    game, hero, _ = duel("spider", 5)
    run(game, 100)
    assert game.roster.stacks(hero.actor, "poison") == 0  # a new hero is protected
    run(game, 100)
    assert game.roster.stacks(hero.actor, "poison") == 2 and health(game, hero) < 100
    horde.Thing(game, "potion", hero.rect.center, game.potions)
    run(game, 60)
    assert game.roster.effects(hero.actor) == ("mending",) and health(game, hero) == 100


def test_when_all_have_fallen_it_begins_again():
    game = horde.Game(1, seed=1)
    run(game, 100)
    game.wave = 4
    game.roster.kill(game.heroes[0].actor)
    run(game, 1)
    assert (game.wave, len(game.monsters), len(game.roster)) == (0, 0, 1)
    run(game, 480)
    assert game.standing() and game.wave == 1


def test_a_host_cannot_ask_for_more_heroes_than_there_are_seats():
    assert len(horde.start(b"1000 1")[2].heroes) == 8


def test_it_passes_the_sync_test():
    state, step, game = horde.start(b"2 1")
    sync_test(state, step, list(zip(mashing(1, 250), mashing(2, 250), strict=True)), depth=3)
    assert game.monsters


def test_three_players_agree_on_a_lossy_network_while_drawing():
    network, screen = SimulatedNetwork(1, latency=0.05, loss=0.1), pygame.Surface(horde.FIELD.size)
    host = Host(horde.start, network.link(0), 3, setup=b"3 7", clock=network.clock)
    guests = [Guest(horde.start, network.link(n), 0, clock=network.clock) for n in (1, 2)]
    peers, bursts = [host, *guests], [[], [], []]
    for frame, keys in enumerate(zip(*(mashing(n, 400) for n in range(3)), strict=True)):
        for peer, buttons, seen in zip(peers, keys, bursts, strict=True):
            seen += peer.frame(buttons).confirmed
        horde.draw(screen, host.game, host.game.heroes[0])
        if frame == 350:
            host.close()
        network.advance()
    assert [peer.reason for peer in peers] == ["closed"] * 3 and host.stats().rollbacks > 10
    assert bursts[0] == bursts[1] == bursts[2] and any(r == 24 for _, (_, r) in bursts[0])
    host.replay().verify(*horde.start(b"3 7")[:2])
    assert len({peer.replay().checksums().tobytes() for peer in peers}) == 1


@pytest.mark.filterwarnings("ignore:no fast renderer")
@pytest.mark.parametrize("flags", [[], ["--host", "127.0.0.1:0"]])
def test_the_program_draws_until_it_is_closed(flags, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    events = iter([[], [], [pygame.event.Event(pygame.QUIT)]])
    monkeypatch.setattr(pygame.event, "get", lambda: next(events))
    horde.main(flags)
    blue = pygame.Color("dodgerblue")
    hero = pygame.mask.from_threshold(pygame.display.get_surface(), blue, (1, 1, 1))
    pygame.quit()
    assert len(hero.connected_components()) == (2 if flags else 1)
