"""Games that are broken on purpose."""

from functools import partial

import numpy as np
import pytest
from net.support.games import start
from net.support.party import Party, playing

from tiptap_actors.net import SimulatedNetwork, desyncs, limits
from tiptap_actors.rollback import Difference, State, diff


def desync_of(machine):
    (notice,) = machine.notices("desync")
    return notice.player, notice.tick, notice.differences


@pytest.mark.parametrize("seed", range(12))
def test_one_wrong_tick_is_named_on_both_sides_and_the_others_play_on(seed):
    network = SimulatedNetwork(seed, latency=0.06, jitter=0.04, loss=0.3)
    party = playing(3, network, input_delay=seed % 4 * 3)
    host, faulty, other = party.machines
    if seed % 3 == 0:
        faulty = party.join(spectate=True)
        party.until_playing()
    elif seed % 3 == 1:
        network.outage(1, 1)
    tick, seat = host.peer.timeline.tick + 14, faulty.peer.player
    faulty.peer.game.faulty_ticks = {tick - 1: 99}  # and the next step heals it
    party.until(lambda: faulty.peer.status == "ended")
    assert desync_of(faulty) == (seat, tick, [Difference("cells", "", 2, 99, 0)])
    assert desync_of(host) == (seat, tick, [Difference("cells", "", 2, 0, 99)])
    assert faulty.peer.reason == "desync"
    assert f"at tick {tick}: cells[2] is 99 here and 0 there" in str(faulty.all("notices")[-1])
    party.until(lambda: other.peer.timeline.confirmed_tick > tick + 60)
    assert [each.reason for each in other.notices("left")] == ["desync"] * (seat is not None)
    party.check([host, other])


@pytest.mark.parametrize("host_stays", [True, False])
def test_the_very_last_tick_is_compared_too(host_stays):
    party = playing()
    host, guest = party.machines
    guest.peer.game.faulty_ticks = {29: 1}
    party.until(lambda: host.peer.timeline.confirmed_tick == 30)
    host.peer.close()
    host.speed = host_stays
    party.until(lambda: guest.peer.status == "ended")
    assert desync_of(guest) == (1, 30, [Difference("cells", "", 2, 1, 0)] * host_stays)


def test_the_hosts_snapshot_outlasts_an_outage_in_which_the_match_goes_on():
    party = playing()
    host, guest = party.machines
    guest.peer.game.faulty_ticks = {20: 1}
    party.until(lambda: host.notices("left"))
    party.network.outage(1, 3)
    party.until(lambda: guest.peer.status == "ended")
    assert desync_of(guest) == (1, 21, [Difference("cells", "", 2, 1, 0)])


def test_a_guest_that_is_always_ahead_of_the_host_is_checked_too():
    party = playing(2, SimulatedNetwork(), input_delay=20)
    host, guest = party.machines
    host.speed, guest.peer.game.faulty_ticks = 0.1, {40: 1}
    party.until(lambda: guest.peer.status == "ended")
    assert desync_of(host) == (1, 41, [Difference("cells", "", 2, 0, 1)])


def test_a_desync_in_the_distant_past_gives_its_tick():
    def faulty(setup):
        state, step, game = start(setup)
        game.faulty_ticks = {9: 1}
        return state, step

    party = playing()
    party.run(900)
    late = party.join(faulty, spectate=True)
    party.until(lambda: late.peer.status == "ended")
    assert desync_of(late) == desync_of(party.host) == (None, 10, [])


@pytest.mark.parametrize(("limit", "count"), [(200_000, 1), (100_000, 0)])
def test_large_snapshots_are_exchanged_up_to_the_limit(limit, count, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SNAPSHOT_BYTES", limit)
    large = partial(start, padding=100_000)
    party = Party(2, SimulatedNetwork(latency=0.05, loss=0.1), large)
    guest = party.join(large)
    party.until_playing()
    guest.peer.game.faulty_ticks = {20: 1}
    party.until(lambda: guest.peer.status == "ended")
    for machine in party.machines:
        _, tick, found = desync_of(machine)
        assert (tick, len(found)) == (21, count)


def test_the_host_reports_a_desync_though_the_guest_never_explains():
    party = playing(timeout=1)
    host, guest = party.machines
    guest.peer.game.faulty_ticks = {20: 1}
    party.until(lambda: host.notices("left"))
    guest.speed = 0
    party.until(lambda: not host.peer.guests)
    assert desync_of(host) == (1, 21, [])


def test_another_first_state_is_refused_with_its_differences_on_both_sides():
    party = playing(2, SimulatedNetwork(latency=0.05, loss=0.3))
    party.run(200)  # by when the timeline has dropped state 0
    refused = party.join(lambda setup: start(b"8"), spectate=True)
    party.until(lambda: refused.peer.status == "ended")
    (here,), (there,) = refused.all("notices"), party.host.notices("refused")
    assert str(here).endswith("first states differ at tick 0: cells[1] is 8 here and 0 there")
    assert there.differences == [Difference("cells", "", 1, 0, 8)]
    assert (here.reason, there.reason, refused.peer.reason) == ("state",) * 3


def test_the_host_takes_one_snapshot_and_compares_nothing(monkeypatch):
    party = playing(3, SimulatedNetwork(latency=0.05))
    host, guest, _ = party.machines
    calls, real_diff, real_snapshot = [], desyncs.diff, host.peer.timeline.snapshot
    monkeypatch.setattr(desyncs, "diff", lambda *two: calls.append("diff") or real_diff(*two))
    host.peer.timeline.snapshot = lambda tick: calls.append("snapshot") or real_snapshot(tick)
    guest.peer.game.faulty_ticks = {20: 1}
    party.until(lambda: guest.peer.timeline.tick == 18)
    party.network.outage(1, 0.15)  # so that several ticks could be the first that differs
    party.until(lambda: guest.peer.status == "ended")
    assert calls == ["snapshot", "diff"] and desync_of(guest)[1] == 21
    assert desync_of(host) == (1, 21, [Difference("cells", "", 2, 0, 1)])


def test_a_comparison_may_take_the_guest_longer_than_the_timeout(monkeypatch):
    party, real_diff = playing(timeout=1), desyncs.diff

    def slow_diff(*two):
        for _ in range(8):
            party.host.turn()
            party.network.advance(1)
        return real_diff(*two)

    monkeypatch.setattr(desyncs, "diff", slow_diff)
    party.machines[1].peer.game.faulty_ticks = {20: 1}
    party.until(lambda: not party.host.peer.guests)
    assert desync_of(party.host) == (1, 21, [Difference("cells", "", 2, 0, 1)])


def refusals(hosts, guests):
    party = Party(start=lambda setup: (State(**hosts), lambda inputs: None))
    guest = party.join(lambda setup: (State(**guests), lambda inputs: None))
    party.until(lambda: guest.peer.status == "ended")
    return party.host.notices("refused")[0], guest.notices("refused")[0]


def test_the_host_gets_the_first_thousand_differences_and_their_count():
    hosts, guests = refusals({"map": np.zeros((50, 50), int)}, {"map": np.ones((50, 50), int)})
    assert (len(hosts.differences), len(guests.differences)) == (1000, 2500)
    assert hosts.differences[51] == Difference("map", "", (1, 1), 0, 1)
    assert str(hosts).endswith("(these are the first 1000 of 2500 differences)")


def test_values_of_every_type_reach_the_host_and_read_alike():
    ours = [None, True, 1.5, "é", b"\0", 2**70, "\ud800\x1b", 1j, float("nan"), "a" * 99_999]
    theirs = [0, False, 2.5, "e", b"\1", -(2**70), "\n", 2j, 0.0, "b"]
    hosts, _ = refusals({"game": ours}, {"game": theirs})
    expected = diff(State(game=ours).snapshot(), State(game=theirs).snapshot())
    assert hosts.differences[:5] == expected[:5] and len(expected) == 10
    assert list(map(str, hosts.differences)) == list(map(str, expected))
