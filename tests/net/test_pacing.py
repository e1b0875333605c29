"""Who waits, and who rolls back."""

import random

import pytest
from net.support.games import start
from net.support.party import Machine, playing, tapped

from tiptap_actors.net import Guest, Host, SimulatedNetwork


def bad_network(seed=0):
    return SimulatedNetwork(seed, latency=0.05, jitter=0.01, loss=0.05)


def depth(machine, frames):
    """The mean number of ticks in its latest rollbacks."""
    depths = [each.resimulated for each in machine.reports[-frames:] if each.resimulated]
    return sum(depths) / max(len(depths), 1)


def test_under_one_frame_in_a_hundred_waits_among_four():
    party = playing(4, bad_network())
    party.run(1000)
    assert max(each.peer.stats().waits for each in party.machines) < 10


@pytest.mark.parametrize("slow_seat", [0, 1])
@pytest.mark.parametrize("speed", [0.83, 0.5])
def test_the_faster_machine_waits_and_does_not_do_all_the_rolling_back(slow_seat, speed):
    party = playing(2, SimulatedNetwork(latency=0.1, loss=0.05))
    slow, fast = party.machines[slow_seat], party.machines[1 - slow_seat]
    slow.speed = speed
    party.run(1000)
    assert all(each.stepped for each in slow.reports[-200:])
    assert sum(each.stepped for each in fast.reports[-300:]) == pytest.approx(300 * speed, abs=4)
    assert depth(fast, 300) - depth(slow, 200) < 3


def play_at_rates(rates, latency, guests_delay):
    """Play for 20 seconds, with each machine's frames on its own clock. Returns their stats."""
    network = SimulatedNetwork(latency=latency, jitter=0.005, loss=0.02)
    host = Host(start, network.link("host"), clock=network.clock)
    guest = Guest(start, network.link("guest"), "host", clock=network.clock)
    dice = random.Random(1)
    frames = []
    for seat, (peer, delay) in enumerate([(host, 0), (guest, guests_delay)]):
        machine = Machine(peer, seat, 1)
        times = (delay + frame / rates[seat] for frame in range(20 * rates[seat]))
        frames += [(due + dice.random() / 1000, machine) for due in times]
    for due, machine in sorted(frames, key=lambda frame: frame[0]):
        network.advance(max(due - network.clock(), 0))
        machine.turn()
    return host.stats(), guest.stats()


@pytest.mark.parametrize("latency", [0.05, 0.1])
@pytest.mark.parametrize("rates", [(60, 59), (59, 60), (60, 55), (55, 60)])
def test_a_slightly_slower_machine_does_at_least_half_as_much_rolling_back(rates, latency):
    fewer, more = sorted(each.resimulated for each in play_at_rates(rates, latency, 0.005))
    assert 0 < more <= 2 * fewer


@pytest.mark.parametrize("latency", [0.05, 0.1])
@pytest.mark.parametrize("guests_delay", [0, 0.5 / 60])
def test_equal_machines_lose_under_two_ticks_in_a_hundred(latency, guests_delay):
    waits = [each.waits for each in play_at_rates((60, 60), latency, guests_delay)]
    assert max(waits) < 0.02 * 20 * 60


def test_a_slow_guest_slows_the_other_guests_evenly():
    party = playing(3, bad_network())
    party.machines[1].speed = 0.83
    party.run(900)
    ticks = [each.peer.timeline.tick for each in party.machines]
    assert max(ticks) - min(ticks) <= 4
    steps = "".join("x" if each.stepped else "." for each in party.machines[2].reports[-300:])
    assert ".." not in steps


def test_full_speed_comes_back_after_a_hitch_and_an_outage():
    party, _, guest_tap = tapped(bad_network())
    party.until_playing()
    party.host.speed = 0
    party.run(60)
    party.host.speed, guest_tap.mute = 1, True
    party.run(200)
    guest_tap.mute = False
    party.run(500)
    for machine in party.machines:
        assert sum(not each.stepped for each in machine.reports[-200:]) <= 2


def test_guests_do_not_run_away_from_a_server_that_crawls():
    party = playing(2, SimulatedNetwork(), plays=False)
    party.host.speed = 0.1
    party.run(1000)
    assert party.machines[1].peer.timeline.tick - party.host.peer.timeline.tick < 64
    assert not party.host.notices("left")


def test_a_packet_between_two_stays_within_64_bytes_while_the_mouse_moves():
    party, *taps = tapped()
    party.until_playing()
    party.run(30)
    for tap in taps:
        tap.sent.clear()
    for frame in range(200):
        for machine in party.machines:
            machine.fidgeting = 0
            machine.value = frame // 20 * 4099 | machine.random.getrandbits(16) << 16
        party.run(1)
    assert max(len(data) for tap in taps for data, _ in tap.sent) <= 64
