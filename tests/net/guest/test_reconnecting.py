"""Outages and pauses that outlast a timeout."""

import random
from collections import Counter

import pytest
from net.support.games import start
from net.support.party import Party, playing, tapped

from tiptap_actors.net import Guest, Host, SimulatedNetwork


def match_with(players=2, network=None, host=None, **options):
    """Return a started party, and its last guest, which has these options and the address "far"."""
    party = Party(players, network, **host or {})
    for _ in range(players - 2):
        party.join()
    party.run(30)
    guest = party.join(link=party.network.link("far"), **options)
    party.until_playing()
    party.run(150)
    return party, guest


def cut_off(party, guest, seconds):
    party.network.outage(guest.peer.link.address, seconds)
    party.until(lambda: guest.peer.status == "reconnecting")


def test_by_default_an_outage_of_six_seconds_ends_a_guest():
    party, guest = match_with()
    party.network.outage("far", 6)
    party.run(7 * 60)
    assert (guest.peer.status, guest.peer.reason) == ("ended", "timeout")


def test_a_guest_that_reconnects_keeps_its_game_and_confirms_each_event_once():
    setups = []
    party, guest = match_with(
        start=lambda setup: setups.append(setup) or start(setup), reconnect=60
    )
    game, ticket = guest.peer.game, guest.peer.ticket
    cut_off(party, guest, 6)
    assert guest.peer.progress == 0 and guest.peer.seats == ["silent", "taken"]
    party.until_playing(guest)
    guest.fidgeting, guest.value = 0, 9
    party.run(60)
    assert guest.peer.game is game and len(setups) == 1
    assert (guest.peer.player, guest.peer.ticket, guest.peer.progress) == (1, ticket, 1)
    assert guest.peer.seats == party.host.peer.seats == ["taken", "taken"]
    party.finish()
    party.check()
    assert party.host.peer.replay().inputs()[-1, 1] == 9
    assert guest.peer.replay().ticks == party.host.peer.replay().ticks


def test_the_events_that_were_only_predicted_are_cancelled():
    party, guest = match_with(reconnect=60)
    cut_off(party, guest, 6)
    assert guest.reports[-1].cancelled
    settled = guest.all("cancelled") + guest.all("confirmed")
    assert Counter(guest.all("new")) == Counter(settled)


def test_its_timeline_still_answers_for_the_ticks_before_the_outage():
    party, guest = match_with(reconnect=60)
    guest.peer.command(b"early")
    party.run(30)
    cut_off(party, guest, 6)
    party.until_playing(guest)
    ours, hosts = guest.peer.timeline, party.host.peer.timeline
    for tick in range(ours.confirmed_tick):
        assert ours.checksum(tick) == hosts.checksum(tick)
        assert ours.inputs(tick) == hosts.inputs(tick)
        assert ours.inputs(tick).commands == hosts.inputs(tick).commands
    assert ours.replay(20).checksums().tolist() == hosts.replay(20).checksums().tolist()
    assert ours.replay(20).commands() == [] != ours.replay().commands()
    for wrong in (lambda: ours.checksum(-1), lambda: ours.inputs(-1), lambda: ours.replay(10**6)):
        with pytest.raises(IndexError):
            wrong()


def test_it_gives_up_when_the_time_runs_out():
    party, guest = match_with(reconnect=7)
    cut_off(party, guest, 60)
    assert party.until(lambda: guest.peer.status == "ended") == pytest.approx(7 * 60, abs=2)
    assert guest.peer.reason == "timeout"
    assert str(guest.all("notices")[-1]) == "no answer from the host"
    party.check()


def test_a_host_that_never_answered_is_not_tried_again():
    network = SimulatedNetwork()
    guest = Guest(start, network.link("guest"), "nobody", reconnect=60, clock=network.clock)
    for _ in range(7):
        guest.frame()
        network.advance(1)
    assert guest.reason == "timeout"


def test_a_guest_that_the_host_gave_up_while_it_was_frozen_comes_back():
    party, guest = match_with(reconnect=60)
    guest.speed = 0
    party.until(lambda: party.host.notices("left"))
    guest.speed = 1
    party.until(lambda: guest.peer.status == "reconnecting", 60)
    party.until_playing(guest)
    party.finish()
    party.check()


def test_it_learns_who_left_and_came_meanwhile():
    party, guest = match_with(4, reconnect=60)
    leaving, returning = party.machines[1:3]
    returning.peer.close()
    party.run(30)
    cut_off(party, guest, 7)
    leaving.peer.close()
    party.join(ticket=returning.peer.ticket)
    party.until_playing(guest)
    party.run(30)
    assert guest.peer.seats == party.host.peer.seats == ["taken", "empty", "taken", "taken"]


def test_a_guest_that_was_kicked_meanwhile_stays_out():
    party, guest = match_with(reconnect=60)
    cut_off(party, guest, 6)
    party.host.peer.kick(1)
    party.until(lambda: guest.peer.status == "ended")
    assert guest.peer.reason == "full"


def test_it_does_not_join_the_hosts_next_match():
    party, guest = match_with(reconnect=60)
    cut_off(party, guest, 6)
    party.host.peer = Host(start, party.host.peer.link, clock=party.network.clock)
    party.until(lambda: guest.peer.status == "ended")
    assert guest.peer.reason == "closed" and party.host.peer.status == "waiting"


def test_a_guest_in_the_lobby_reconnects_to_the_lobby():
    party = Party(3)
    guest = party.join(reconnect=60)
    party.run(60)
    cut_off(party, guest, 6)
    party.until(lambda: guest.peer.status == "waiting")
    party.join()
    party.until_playing()
    party.run(30)
    party.check()


def test_chat_waits_for_the_new_connection_and_commands_are_refused():
    party, guest = match_with(reconnect=60)
    party.network.outage("far", 6)
    while guest.peer.send(b"lost"):
        pass
    party.until(lambda: guest.peer.status == "reconnecting")
    assert guest.peer.send(b"back soon") and not guest.peer.command(b"buy")
    party.until_playing(guest)
    assert [each.data for each in party.host.notices("message")] == [b"back soon"]


@pytest.mark.parametrize("seed", range(12))
def test_many_outages_on_a_bad_network_leave_every_peer_with_the_hosts_match(seed):
    dice = random.Random(seed)
    network = SimulatedNetwork(seed, latency=0.04, jitter=0.02, loss=0.1, repeats=0.05)
    party = Party(4, network, timeout=0.6)
    guests = [party.join(reconnect=60), party.join(reconnect=60, local_players=2)]
    party.until_playing()
    party.run(40)
    guests.append(party.join(reconnect=60, spectate=True, trusts_host=True))
    party.until_playing()
    for machine in party.machines:
        machine.talking = 0.05
    for round_number in range(6):
        machine = dice.choice(party.machines)
        if machine in guests and dice.random() < 0.3:
            machine.peer.link.move(f"moved {round_number}")
        network.outage(machine.peer.link.address, dice.uniform(0.3, 2.5))
        party.run(dice.randrange(30, 130))
    party.run(200)
    party.until_playing()
    party.finish()
    party.check()
    assert any(len(each.notices("started")) > 1 for each in guests)
    assert not party.host.notices("desync")


def test_a_desync_is_still_found_after_reconnecting():
    party, guest = match_with(reconnect=60)
    cut_off(party, guest, 6)
    tick = guest.peer.timeline.tick + 20
    guest.peer.game.faulty_ticks[tick] = 1
    party.until(lambda: guest.peer.status == "ended")
    assert guest.peer.reason == "desync" and guest.notices("desync")[0].tick == tick + 1


def test_guests_sit_out_a_pause_that_the_hosts_timeout_allows():
    party = playing(2, timeout=60)
    party.host.speed = 0
    party.run(20 * 60)
    party.host.speed = 1
    party.run(60)
    assert party.machines[1].reports[-1].stepped and not party.host.notices("left")


def test_a_guests_own_timeout_comes_before_the_hosts():
    party, guest = match_with(host={"timeout": 60}, timeout=1)
    party.host.speed = 0
    assert party.until(lambda: guest.peer.reason == "timeout") < 70


def test_a_host_may_wait_for_ever():
    party, *_ = tapped(timeout=float("inf"))
    party.until_playing()
    party.host.speed = 0
    party.network.advance(10**6)
    party.run(30)
    assert party.machines[1].peer.status == "playing"


@pytest.mark.parametrize(("seconds", "error"), [(-1, ValueError), (True, TypeError)])
def test_reconnect_must_be_a_number_of_seconds(seconds, error):
    with pytest.raises(error, match="reconnect is"):
        Guest(start, SimulatedNetwork().link("guest"), "host", reconnect=seconds)
