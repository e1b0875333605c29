"""Spectators, and players who come back."""

from net.support.games import start
from net.support.party import Party, playing

from tiptap_actors.net import SimulatedNetwork


def long_match(players=2, frames=2000):
    party = playing(players, SimulatedNetwork(latency=0.05, loss=0.05))
    party.run(frames)
    return party


def waits(machines):
    return sum(each.peer.stats().waits for each in machines)


def test_a_late_spectator_gets_the_past_as_confirmed_but_not_new_and_nobody_waits():
    party = long_match()
    before, late = waits(party.machines), party.join(spectate=True)
    party.until(lambda: late.peer.status == "catching up")
    party.until_playing()
    party.run(60)
    *_, started = late.all("notices")
    assert [str(each) for each in late.all("notices")] == [
        "player 0 joined",
        "player 1 joined",
        "the match started",
    ]
    assert started.tick > 2000 and (late.peer.player, late.peer.ticket) == (None, None)
    assert late.all("new") == [each for each in late.all("confirmed") if each[0] >= started.tick]
    assert late.all("new") and not late.peer.stats().rollbacks
    late.speed = 0
    party.run(60)
    assert waits(party.machines[:2]) == before
    party.check()


def test_catching_up_leaves_part_of_each_frame_free():
    party, spent = long_match(frames=300), [0.0]

    def costly(setup):
        state, step, _ = start(setup)

        def slow_step(inputs):
            spent[0] += 0.002
            return step(inputs)

        return state, slow_step

    late, costs = party.join(costly, spectate=True, clock=lambda: spent[0]), []
    while late.peer.status != "playing" and len(costs) < 200:
        before = spent[0]
        party.run(1)
        costs.append(spent[0] - before)
    assert late.peer.status == "playing" and 0.01 < max(costs) < 1 / 60


def test_a_slow_spectator_keeps_up():
    party = playing()
    slow = party.join(spectate=True)
    slow.speed = 0.83
    party.run(400)
    assert party.host.peer.timeline.tick - slow.peer.timeline.tick < 16


def test_a_ticket_gets_the_seat_back_from_a_new_address_and_nobody_waits():
    party = long_match(3, 1000)
    gone, others = party.machines[1], party.machines[::2]
    gone.peer.close()
    party.run(30)
    stranger = party.join()
    before, back = waits(others), party.join(ticket=f"{gone.peer.ticket}\n")
    back.fidgeting, back.value = 0, 9
    party.until_playing(back)
    party.run(120)
    assert (back.peer.player, back.peer.ticket) == (1, gone.peer.ticket)
    assert stranger.peer.reason == "reserved" and waits(others) == before
    left, joined = party.machines[2].notices("left", "joined")[-2:]
    inputs = party.host.peer.replay().inputs()[:, 1]
    assert not inputs[left.tick : joined.tick].any() and set(inputs[joined.tick :]) == {9}
    assert not back.notices("left")  # old news
    assert back.peer.seats == ["taken"] * 3
    party.check()


def test_nobody_waits_for_the_first_input_of_a_distant_player_who_returns():
    party = playing(2, SimulatedNetwork(latency=0.15))
    party.run(100)
    party.machines[1].peer.close()
    party.run(30)
    before = waits([party.host])
    party.until_playing(party.join(ticket=party.machines[1].peer.ticket))
    party.run(60)
    assert waits([party.host]) == before


def test_a_ticket_takes_over_from_a_connection_that_has_not_timed_out():
    party = playing()
    old = party.machines[1]
    new = party.join(ticket=old.peer.ticket)
    assert party.until_playing(new) < 60
    assert (old.peer.reason, new.peer.player) == ("replaced", 1)
    party.run(30)
    party.check()


def test_a_ticket_outlasts_an_attempt_that_fails():
    party = playing()
    party.machines[1].peer.close()
    party.network.outage("host", 1)
    failed = party.join(ticket=party.machines[1].peer.ticket, timeout=0.5).peer
    party.run(60)
    assert failed.reason == "timeout"
    back = party.join(ticket=failed.ticket)
    party.until_playing(back)
    assert back.peer.player == 1


def test_a_ticket_works_on_the_old_address_too():
    party = playing()
    old = party.machines[1]
    old.speed = 0
    new = party.join(link=old.peer.link, ticket=old.peer.ticket)
    assert party.until_playing(new) < 60


def test_a_ticket_needs_the_password_and_its_own_match():
    party = playing(password="sesame")
    ticket = party.machines[1].peer.ticket
    guests = party.join(ticket=ticket), party.join(ticket="0" * 32, password="sesame")
    party.run(30)
    assert [each.peer.reason for each in guests] == ["password", "full"]
    assert party.machines[1].peer.status == "playing"


def test_one_backlog_does_not_hold_up_another():
    party = Party(start=lambda setup: start(b""), setup=bytes(200_000))
    guests = [party.join(lambda setup: start(b""), spectate=True) for _ in range(2)]
    party.until(lambda: any(each.peer.timeline for each in guests))
    assert party.until(lambda: all(each.peer.timeline for each in guests)) < 10
