"""Asking for a seat, sharing a keyboard, and being kicked."""

import pytest
from net.support.party import Party, Tap, playing

from tiptap_actors.net import SimulatedNetwork


def seated(party, **options):
    machine = party.join(**options)
    party.until(lambda: machine.peer.local_seats or machine.peer.reason)
    return machine


def left(machine):
    return [(each.player, each.reason) for each in machine.notices("left")]


@pytest.mark.parametrize("trusts_host", [False, True])
def test_a_guest_gets_its_game_and_its_seat_in_the_same_frame(trusts_host):
    party = Party()
    for _ in range(2):  # at the start, and on coming back
        ticket = party.machines[-1].peer.ticket if party.machines[1:] else None
        guest = party.join(ticket=ticket, trusts_host=trusts_host).peer
        for _ in range(60):
            party.run(1)
            assert (guest.game is None) == (guest.timeline is None) == (guest.player is None)
        assert guest.status == "playing"


@pytest.mark.parametrize("seed", range(5))
def test_guests_that_ask_for_seats_keep_them_in_every_rematch(seed):
    party = Party(4, SimulatedNetwork(seed, latency=0.05, jitter=0.04, loss=0.3))
    guests = [party.join(seat=seat) for seat in (3, 1, 2)]
    party.until_playing()
    assert [each.peer.player for each in guests] == [3, 1, 2]


def test_a_seat_that_is_not_free_gives_way_to_any_and_a_ticket_comes_first():
    party = Party(6)
    first = seated(party, seat=2)
    assert [seated(party, seat=seat).peer.player for seat in (2, 0, 15)] == [1, 3, 4]
    assert seated(party, seat=5, ticket=first.peer.ticket).peer.player == 2


def test_each_player_at_a_keyboard_has_its_own_inputs_and_commands():
    party = Party(5, local_players=2)
    pair, single = seated(party, local_players=2, seat=4), seated(party)
    party.until_playing()
    assert [each.peer.local_seats for each in party.machines] == [[0, 1], [4, 2], [3]]
    assert pair.peer.player == 4 and single.peer.seats == ["taken"] * 5
    for value, machine in zip((10, 20, 30), party.machines, strict=True):
        machine.fidgeting, machine.value = 0, value
    assert pair.peer.command(b"first") and pair.peer.command(b"second", player=2)
    party.run(30)
    replay = single.peer.replay()
    assert replay.inputs()[-1].tolist() == [10, 11, 21, 30, 20]
    assert [each[1:] for each in replay.commands()] == [(2, b"second"), (4, b"first")]
    party.finish()
    assert single.peer.seats[:2] == ["empty"] * 2
    party.check()


def test_a_frame_takes_a_value_for_each_local_player_or_none():
    party = Party(2, local_players=2)
    host = party.host.peer
    for values in (0,), (1, 2, 3):
        with pytest.raises(TypeError, match=f"which is 2, and got {len(values)}"):
            host.frame(*values)
    for values in (1, 2), (), (3, 4), (), ():
        host.frame(*values)
    assert host.replay().inputs()[2:].tolist() == [[1, 2], [0, 0], [3, 4]]


@pytest.mark.parametrize("trusts_host", [False, True])
def test_seats_are_granted_all_or_none_under_one_ticket(trusts_host):
    party = Party(4)
    pair = seated(party, local_players=2)
    assert seated(party, local_players=2).peer.reason == "full"
    party.until_playing(other := party.join())
    pair.peer.close()
    party.run(20)
    assert left(other) == [(1, "closed"), (2, "closed")]
    alone = seated(party, ticket=pair.peer.ticket)
    assert str(alone.all("notices")[0]).endswith("for another number of local players")
    back = party.join(ticket=pair.peer.ticket, local_players=2, trusts_host=trusts_host)
    party.until_playing(back)
    party.run(30)
    assert back.peer.local_seats == [1, 2] and other.peer.seats == ["taken"] * 4
    party.check()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seat": 16}, "seat is 16; it must be 0 to 15"),
        ({"local_players": 0}, "local_players is 0"),
        ({"spectate": True, "seat": 1}, "a spectator has no seat"),
        ({"spectate": True, "local_players": 2}, "a spectator has no seat"),
    ],
)
def test_an_impossible_request_is_refused_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        Party().join(**options)


def test_a_host_cannot_have_more_local_players_than_seats():
    with pytest.raises(ValueError, match="local_players is 3; it must be 1 to 2"):
        Party(local_players=3)
    with pytest.raises(ValueError, match="plays=False"):
        Party(local_players=2, plays=False)


def test_the_others_are_back_at_full_speed_once_a_slow_player_is_kicked():
    party = playing(3)
    _, slow, other = party.machines
    slow.speed = 1 / 6
    party.run(600)
    before = other.peer.timeline.tick
    party.host.peer.kick(1)
    party.run(120)
    assert before < 130 and other.peer.timeline.tick - before > 105
    assert [left(each) for each in party.machines] == [[(1, "kicked")]] * 3
    assert slow.peer.reason == "kicked"
    assert str(other.notices("left")[0]) == "player 1 left: kicked by the host"
    party.check()


@pytest.mark.parametrize("where", ["playing", "away", "catching up", "loading"])
def test_after_the_start_a_kick_closes_all_the_guests_seats_wherever_it_is(where):
    party = Party(4)
    pair, other = seated(party, local_players=2), seated(party)
    party.run(40)
    again = {"ticket": pair.peer.ticket, "local_players": 2}
    if where != "playing":
        pair.peer.close()
        party.run(10)
    if where in ("catching up", "loading"):
        pair = party.join(**again)
        party.until(lambda: pair.peer.seats if where == "loading" else pair.peer.status == where)
    party.host.peer.kick(2)
    party.host.peer.kick(1)  # which is closed already
    attempts = party.join(**again), party.join()
    party.run(40)
    assert [each for each in left(other) if each[1] == "kicked"] == [(1, "kicked"), (2, "kicked")]
    assert [each.peer.reason for each in attempts] == ["full", "full"]
    assert pair.peer.reason == {"away": "closed", "loading": "full"}.get(where, "kicked")
    assert other.peer.seats == ["taken", "empty", "empty", "taken"] and other.reports[-1].stepped
    party.check()


def test_before_the_start_a_kick_frees_the_seat_and_voids_the_ticket():
    party = Party(4)
    rude = seated(party, seat=2)
    party.host.peer.kick(1)  # nobody
    party.host.peer.kick(2)
    party.run(20)
    assert left(rude) == left(party.host) == [(2, "kicked")]
    again = seated(party, ticket=rude.peer.ticket)
    assert again.peer.player == 1 and again.peer.ticket != rude.peer.ticket
    assert seated(party).peer.player == 2
    for player, message in (0, "the host's own seat"), (4, "0 to 3"):
        with pytest.raises(ValueError, match=message):
            party.host.peer.kick(player)


def test_a_kicked_guest_is_heard_by_nobody_and_is_only_ever_answered():
    network = SimulatedNetwork(latency=0.05)
    party = Party(2, network, link=(tap := Tap(network.link("host"))))
    party.until_playing(rude := party.join())
    party.run(20)
    party.host.peer.kick(1)
    assert rude.peer.send(b"boo") and rude.peer.command(b"boo")  # it does not know yet
    party.run(1)
    rude.speed = 0
    party.run(10)
    tap.sent.clear()
    party.run(60)
    assert not tap.sent and not party.host.notices("message")
    assert not party.host.peer.replay().commands()
