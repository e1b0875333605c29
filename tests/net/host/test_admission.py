"""Reopened seats, the limit on spectators, and a guest's progress while it joins."""

import random
from itertools import pairwise

import numpy as np
import pytest
from net.support.games import start
from net.support.party import Party, playing

from tiptap_actors.net import Host, SimulatedNetwork
from tiptap_actors.rollback import State


def outcome(party, guest):
    party.until(lambda: guest.peer.status in ("playing", "ended"))
    return guest.peer.reason or guest.peer.local_seats


def test_a_friend_whose_game_crashed_hears_that_the_seat_is_reserved_until_it_is_reopened():
    party = playing(2)
    crashed = party.machines[1]
    assert outcome(party, party.join()) == "full"
    crashed.speed = 0
    party.until(lambda: party.host.notices("left"))
    friend = party.join()
    assert outcome(party, friend) == "reserved"
    assert "the seat is reserved" in str(friend.notices("refused")[0])
    assert party.host.notices("refused")[-1].reason == "reserved"

    assert party.host.peer.reopen(1)
    friend = party.join()
    assert outcome(party, friend) == [1]
    assert outcome(party, party.join(ticket=crashed.peer.ticket)) == "full"
    party.finish()
    party.check()


def test_a_seat_can_be_reopened_before_its_silent_guest_has_timed_out():
    party = playing(2, timeout=60)
    assert not party.host.peer.reopen(1)
    party.machines[1].speed = 0
    party.until(lambda: party.host.notices("interrupted"))
    assert outcome(party, party.join()) == "reserved"
    assert party.host.peer.reopen(1)
    assert outcome(party, party.join()) == [1]


def test_a_reopened_seat_is_for_one_guest_and_then_reserved_again():
    party = playing(2)
    party.host.peer.kick(1)
    assert outcome(party, party.join()) == "full"
    party.host.peer.reopen(1)
    first, second = party.join(), party.join()
    assert [outcome(party, first), outcome(party, second)] == [[1], "full"]
    first.peer.close()
    party.run(30)
    assert outcome(party, party.join()) == "reserved"
    assert outcome(party, party.join(ticket=first.peer.ticket)) == [1]


def test_the_seats_of_one_ticket_are_reopened_together():
    party = Party(3)
    pair = party.join(local_players=2)
    party.until_playing()
    pair.peer.close()
    party.run(30)
    party.host.peer.reopen(2)
    assert outcome(party, party.join(local_players=2)) == [1, 2]


def test_only_a_guests_seat_in_a_running_match_can_be_reopened():
    party = playing(2)
    for seat in 0, 2:
        with pytest.raises(ValueError, match=f"player is {seat}"):
            party.host.peer.reopen(seat)
    party.finish()
    assert not party.host.peer.reopen(1)


def test_a_kicked_player_cannot_watch_a_match_that_takes_no_spectators():
    party = playing(3, max_spectators=0)
    party.host.peer.kick(1)
    assert outcome(party, party.join(spectate=True)) == "full"


def test_lowering_the_limit_removes_the_newest_spectators():
    party = playing(2)
    assert party.host.peer.max_spectators == 64
    spectators = []
    for _ in range(3):
        spectators.append(party.join(spectate=True))
        party.until_playing()
    party.host.peer.max_spectators = 1
    party.host.peer.send(b"a secret")
    party.run(30)
    assert [each.peer.reason for each in spectators] == [None, "kicked", "kicked"]
    assert [len(each.notices("message")) for each in spectators] == [1, 0, 0]
    assert [each.reason for each in party.host.notices("left")] == ["kicked", "kicked"]
    assert outcome(party, party.join(spectate=True)) == "full"
    party.host.peer.max_spectators = 2
    assert outcome(party, party.join(spectate=True)) == []


def test_a_spectator_that_is_still_loading_is_removed_too():
    party = playing(2)
    lurker = party.join(spectate=True)
    party.until(lambda: party.host.peer.guests == 2)
    party.host.peer.max_spectators = 0
    party.host.peer.send(b"a secret")
    assert outcome(party, lurker) == "full" and not lurker.notices("message")


@pytest.mark.parametrize(("most", "error"), [(-1, ValueError), (65, ValueError), (1.5, TypeError)])
def test_a_wrong_limit_is_refused(most, error):
    link = SimulatedNetwork().link("host")
    with pytest.raises(error, match="max_spectators"):
        Host(start, link, max_spectators=most)
    host = Host(start, link, max_spectators=3)
    with pytest.raises(error, match="max_spectators"):
        host.max_spectators = most
    assert host.max_spectators == 3


def progress_until_playing(party, guest):
    """Return the guest's status and progress after each frame."""
    seen = [(guest.peer.status, guest.peer.progress)]
    while guest.peer.status != "playing":
        party.run(1)
        seen.append((guest.peer.status, guest.peer.progress))
        assert len(seen) < 1000
    values = [progress for _, progress in seen]
    assert values == sorted(values) and values[0] == 0 and values[-1] == 1
    return seen


def start_with_noise(setup):
    """Its snapshot cannot be compressed."""
    noise = np.frombuffer(random.Random(1).randbytes(400_000), np.uint8).copy()
    return State(noise=noise), lambda inputs: None


def test_progress_rises_evenly_while_a_large_snapshot_arrives():
    party = Party(2, start=start_with_noise)
    party.join(start_with_noise)
    party.until_playing()
    party.run(20)
    seen = progress_until_playing(
        party, party.join(start_with_noise, spectate=True, trusts_host=True)
    )
    waiting = [progress for status, progress in seen if status == "waiting"]
    assert waiting[-1] > 0.7 and max(after - before for before, after in pairwise(waiting)) < 0.2


def test_progress_rises_while_a_large_setup_arrives_and_is_whole_in_the_lobby():
    def start_any(setup):
        return start(b"")

    party = Party(3, start=start_any, setup=bytes(200_000))
    guest = party.join(start_any)
    party.until(lambda: 0.2 < guest.peer.progress < 1)
    party.until(lambda: guest.peer.player)
    assert (guest.peer.status, guest.peer.progress) == ("waiting", 1)


def test_progress_follows_the_ticks_while_catching_up():
    party = playing(2)
    party.run(2500)
    seen = progress_until_playing(party, party.join(spectate=True))
    assert any(status == "catching up" and 0.4 < progress < 0.8 for status, progress in seen)
