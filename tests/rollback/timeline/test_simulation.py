"""Peers on a bad link all play the match that one machine plays with no link at all."""

import pytest
from rollback.support import network
from rollback.support.games import FIRE, Skirmish, checksums_of, script, straight


@pytest.mark.parametrize("leaves_at", [None, 25], ids=["all stay", "one leaves"])
@pytest.mark.parametrize("delay", [0, 2])
@pytest.mark.parametrize("window", [0, 1, 8])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_peer_confirms_the_straight_run(players, window, delay, leaves_at):
    seed = players * 100 + window * 10 + delay
    inputs = script(players, 60, seed)
    peers, agreed = network.play(inputs, window, delay, seed, leaves_at)
    alone = Skirmish(players)
    checksums, events = straight(alone, agreed)

    assert len(peers) == players - (leaves_at is not None)
    assert (agreed != inputs) == (leaves_at is not None)
    assert alone.score.kills > 0
    for peer in peers:
        assert checksums_of(peer.timeline) == checksums
        assert peer.confirmed == events
        assert not peer.unsettled
        assert peer.game.state.snapshot() == peer.timeline.snapshot(60) == alone.state.snapshot()
    assert any(peer.totals["resimulated"] for peer in peers) == (window > 0)

    viewer = Skirmish(players)
    peers[0].timeline.replay().verify(viewer.state, viewer.step)
    assert viewer.state.checksum() == checksums[-1]


@pytest.mark.parametrize("window", [1, 8])
def test_every_peer_cancels_the_shots_it_predicted_wrongly(window):
    """Random inputs need not cancel anything: their few rollbacks may only add events."""
    inputs = [(FIRE * (tick % 2),) * 2 for tick in range(60)]
    peers, _ = network.play(inputs, window, delay=0, seed=1)
    for peer in peers:
        assert peer.totals["cancelled"] > 0
        assert peer.confirmed == straight(Skirmish(), inputs)[1]
        assert not peer.unsettled
