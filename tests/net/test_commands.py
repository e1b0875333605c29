"""Orders that happen once."""

import pytest
from net.support.party import Party, playing

from tiptap_actors.net import SimulatedNetwork


def commands_of(machine):
    return [each[1:] for each in machine.peer.replay().commands()]


@pytest.mark.parametrize("delay", [0, 2])
def test_a_purchase_is_shown_once_and_confirmed_in_one_tick_everywhere(delay):
    party = playing(3, SimulatedNetwork(latency=0.08, loss=0.2, repeats=0.2), input_delay=delay)
    party.join(spectate=True)
    for machine in party.machines:
        machine.fidgeting = 0  # so that every value is guessed right
    party.run(60)
    assert party.machines[1].peer.command(b"buy") and party.machines[1].peer.command(b"")
    party.run(60)
    for machine in party.machines:
        for field in "new", "confirmed":
            assert [each for _, each in machine.all(field) if each[0] == 1] == [
                (1, b"buy"),
                (1, b""),
            ]
    party.check()


def test_a_command_waits_for_the_next_input_that_is_taken():
    party = playing(input_delay=8)
    party.run(30)
    guest = party.machines[1]
    guest.peer.input_delay = 0
    guest.peer.command(b"late")
    party.until(lambda: len(guest.reports) > 1 and not guest.reports[-1].input_taken)
    party.until(lambda: guest.reports[-1].input_taken)
    tick = guest.peer.timeline.tick - 1
    guest.peer.input_delay = 5
    guest.peer.command(b"after a gap")
    party.run(30)
    expected = [(tick, 1, b"late"), (tick + 6, 1, b"after a gap")]
    assert party.host.peer.replay().commands() == expected


@pytest.mark.parametrize("seat", [0, 1])
def test_an_input_holds_eight_commands_and_1024_bytes(seat):
    party = playing()
    peer = party.machines[seat].peer
    assert [peer.command(bytes([n])) for n in range(9)] == [True] * 8 + [False]
    party.run(5)
    sizes = 1025, 1000, 25, 24, 1
    assert [peer.command(bytearray(n)) for n in sizes] == [False, True, False, True, False]
    party.run(30)
    assert [len(data) for _, data in commands_of(party.host)] == [1] * 8 + [1000, 24]
    party.check()


def test_only_a_peer_that_is_playing_can_give_one():
    party = Party()
    guest, spectator = party.join(), party.join(spectate=True)
    assert not any(each.peer.command(b"early") for each in party.machines)
    party.until_playing()
    assert not spectator.peer.command(b"no seat")
    with pytest.raises(TypeError, match="data is 'buy'; it must be bytes"):
        guest.peer.command("buy")
    with pytest.raises(ValueError, match=r"player is 0; it must be one of \[1\]"):
        guest.peer.command(b"", player=0)
    party.run(20)
    party.finish()
    assert not any(each.peer.command(b"late") for each in party.machines)
    assert not commands_of(party.host)


def test_a_command_that_never_reached_the_host_is_in_no_tick_and_rejoining_does_not_resend():
    party = playing(timeout=0.5)
    gone = party.machines[1]
    gone.peer.command(b"arrived")
    party.run(20)
    party.network.outage(1, 1)
    gone.peer.command(b"lost")
    party.until(lambda: gone.peer.status == "ended")
    back = party.join(ticket=gone.peer.ticket)
    party.until(lambda: back.peer.status == "catching up")
    assert not back.peer.command(b"too soon")
    party.until_playing(back)
    party.run(30)
    assert commands_of(party.host) == commands_of(gone) == commands_of(back) == [(1, b"arrived")]
    party.check()


def test_the_largest_commands_in_every_tick_only_slow_the_match():
    party = playing(4, SimulatedNetwork(latency=0.05, loss=0.1))
    given = [0] * 4
    for _ in range(100):
        for seat, machine in enumerate(party.machines):
            given[seat] += machine.peer.command(bytes(1024))
        party.run(1)
    party.until(lambda: len(commands_of(party.host)) == sum(given))
    assert min(given) > 30 and not party.host.notices("left")
    party.check()
