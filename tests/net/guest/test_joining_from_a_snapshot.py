"""Guests that trust the host, and come late."""

import zlib
from functools import partial

import pytest
from msgspec.structs import replace
from net.support.games import start
from net.support.party import Party, playing

from tiptap_actors.net import SimulatedNetwork, limits
from tiptap_actors.net.guest import loading
from tiptap_actors.rollback import Difference, Replay


def counting(calls, start=start):
    return lambda setup: calls.append(built := start(setup)) or built


def test_a_player_goes_on_from_the_hosts_snapshot_under_the_same_tick_numbers(tmp_path):
    party = playing(3, SimulatedNetwork(latency=0.05, loss=0.1), input_delay=6)
    party.run(300)
    party.machines[1].peer.close()
    calls = []
    back = party.join(counting(calls), ticket=party.machines[1].peer.ticket, trusts_host=True)
    for number in range(120):  # so that the ticks around the snapshot have commands
        party.machines[number % 2 * 2].peer.command(bytes([number]))
        party.run(1)
    assert back.peer.status == "playing" and len(calls) == 1 and not back.notices("left")
    party.finish()
    back.peer.replay().save(tmp_path / "late")
    replay, timeline = Replay.load(tmp_path / "late"), back.peer.timeline
    first = replay.first_tick
    assert first > 280 and first + replay.ticks == party.host.peer.replay().ticks
    assert timeline.checksum(first) == party.host.peer.timeline.checksum(first)
    for method in timeline.checksum, timeline.inputs, timeline.snapshot:
        with pytest.raises(IndexError):
            method(first - 1)
    assert min(tick for tick, _ in back.all("confirmed") + back.all("new")) >= first
    replay.verify(*start(b"")[:2])
    party.check()


def test_what_is_sent_to_a_guest_does_not_grow_with_the_match():
    party, costs = playing(), []
    for frames in 60, 1500:
        party.run(frames)
        late = party.join(spectate=True, trusts_host=True)
        costs.append((party.until_playing(late), late.peer.stats().bytes_received))
        late.peer.close()
    (short, few), (long, many) = costs
    assert long == short < 40 and many < 1.2 * few


def test_a_snapshot_is_never_taken_by_default_or_before_the_first_tick():
    party = Party()
    early = party.join(trusts_host=True)
    party.run(100)
    party.until_playing(late := party.join(spectate=True))
    assert early.peer.replay().first_tick == late.peer.replay().first_tick == 0


def of_another_game():
    state, _, game = start(b"")
    game.cells[2] = 666
    return zlib.compress(state.snapshot())


SPOILED = {
    "is damaged: Error": lambda sent: replace(sent, data=b"junk"),
    "cut short": lambda sent: replace(sent, data=sent.data[:-9]),
    "too large": lambda sent: replace(sent, data=zlib.compress(bytes(5 << 20))),
    "expected a state snapshot": lambda sent: replace(sent, data=zlib.compress(bytes(99))),
    "another checksum": lambda sent: replace(sent, data=of_another_game()),
    "another number of players": lambda sent: replace(sent, previous_inputs=(0,)),
    "the host has none": lambda sent: replace(sent, data=b""),
}


@pytest.mark.parametrize("cause", SPOILED)
def test_after_a_bad_snapshot_start_runs_again_and_the_inputs_are_used(cause, monkeypatch, caplog):
    restore = loading.restore_match
    monkeypatch.setattr(
        loading, "restore_match", lambda a, sent, b: restore(a, SPOILED[cause](sent), b)
    )
    party, calls = playing(), []
    party.run(60)
    party.until_playing(late := party.join(counting(calls), spectate=True, trusts_host=True))
    assert len(calls) == 2 and late.peer.game is calls[1][2] and cause in caplog.text
    assert late.peer.replay().first_tick == 0
    party.check()


@pytest.mark.parametrize(("padding", "is_used"), [(-1000, True), (0, False)])
def test_a_snapshot_may_have_four_mib(padding, is_used):
    large = partial(start, padding=limits.MAX_SNAPSHOT_BYTES + padding)
    party = Party(2, SimulatedNetwork(), large, local_players=2, window=0)
    party.run(3)
    late = party.join(large, spectate=True, trusts_host=True)
    party.until(lambda: late.peer.timeline)
    assert bool(late.peer.replay().first_tick) == is_used


def test_guests_that_come_together_share_one_snapshot():
    party, taken = playing(), []
    party.run(30)
    timeline = party.host.peer.timeline
    timeline.snapshot = lambda tick, real=timeline.snapshot: taken.append(tick) or real(tick)
    late = [party.join(spectate=True, trusts_host=True) for _ in range(12)]
    party.until_playing()
    assert [each.peer.replay().first_tick for each in late] == taken * 12


def test_a_desync_after_a_snapshot_is_found_at_its_tick():
    party = playing()
    party.run(100)
    party.until_playing(late := party.join(spectate=True, trusts_host=True))
    tick = late.peer.timeline.tick + 5
    late.peer.game.faulty_ticks = {tick - 1: 1}
    party.until(lambda: late.peer.status == "ended")
    (notice,) = party.host.notices("desync")
    assert (notice.tick, notice.differences) == (tick, [Difference("cells", "", 2, 0, 1)])


@pytest.mark.parametrize("frames", range(12, 30, 3))
def test_the_host_may_close_at_any_point_of_such_a_join(frames):
    party = playing()
    party.run(30)
    late = party.join(spectate=True, trusts_host=True)
    party.run(frames)
    party.finish()
    assert late.peer.reason == "closed"
    party.check()
