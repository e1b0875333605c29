"""Chat, in the lobby and in play."""

import pytest
from net.support.games import start
from net.support.party import Party, playing

from tiptap_actors.net import Notice, SimulatedNetwork
from tiptap_actors.net.host import chat


def heard(machine):
    return [(each.player, each.data) for each in machine.notices("message")]


def test_each_other_peer_gets_each_message_once_and_in_order():
    party = playing(3, SimulatedNetwork(latency=0.05, jitter=0.04, loss=0.3, repeats=0.3))
    party.until_playing(party.join(spectate=True))
    said = []
    for number in range(100):
        for seat in range(3):
            data = bytes([number]) * (number * 11)
            said += [(seat, data)] * party.machines[seat].peer.send(data)
        party.run(1)
    party.run(120)
    assert len(said) > 100
    for own, machine in enumerate(party.machines):
        in_order = sorted(heard(machine), key=lambda each: each[0])
        assert in_order == sorted(each for each in said if each[0] != own)
    party.check()


def test_a_lobby_has_chat_from_the_handshake_on():
    party = Party(3, plays=False)

    def loading(setup):
        assert party.host.peer.send(b"no hurry")
        return start(setup)

    first = party.join()
    party.run(30)
    second = party.join(loading)
    assert second.peer.send(b"hello")  # it has no seat yet
    party.run(40)
    assert second.peer.status == "waiting"
    assert heard(first) == [(None, b"no hurry"), (1, b"hello")]
    assert heard(party.host) == [(1, b"hello")]
    assert [str(each) for each in second.notices("message")] == ["the host: no hurry"]


def test_a_latecomer_does_not_get_earlier_messages_and_last_words_arrive():
    party = playing(3)
    party.host.peer.send(b"before")
    party.until_playing(late := party.join(spectate=True))
    party.machines[1].peer.send(b"bye")
    party.machines[1].peer.close()
    party.run(10)
    party.host.peer.send(b"gg")
    party.finish()
    assert heard(late) == [(1, b"bye"), (0, b"gg")]
    assert not any(each.peer.send(b"anyone?") for each in party.machines)


@pytest.mark.parametrize("seat", [0, 1])
def test_sixteen_may_be_unacknowledged_and_each_may_have_1024_bytes(seat):
    party = playing(3)
    peer = party.machines[seat].peer
    assert not peer.send(bytes(1025))
    party.network.outage(2, 1)
    assert all(peer.send(bytes(1024)) for _ in range(16)) and not peer.send(b"")
    party.run(50)
    assert not peer.send(b"")  # one player has yet to get them
    party.run(50)
    assert all(peer.send(b"more") for _ in range(16))
    party.run(20)
    assert len(heard(party.machines[2])) == 32
    with pytest.raises(TypeError, match="data is 'hi'; it must be bytes"):
        peer.send("hi")


def test_a_spectator_cannot_send_and_nobody_waits_for_it_to_read(monkeypatch):
    monkeypatch.setattr(chat, "_MAX_BACKLOG_CHATS", 50)
    party = playing(timeout=100)
    party.until_playing(asleep := party.join(spectate=True))
    assert not asleep.peer.send(b"psst")
    asleep.speed = 0
    for _ in range(60):
        assert party.host.peer.send(b"spam")
        party.run(1)
    assert [(each.player, each.reason) for each in party.host.notices("left")] == [
        (None, "timeout")
    ]


def test_a_flood_of_chat_does_not_stop_the_match():
    party = playing(4)
    for _ in range(300):
        while party.machines[1].peer.send(bytes(1024)):
            pass
        party.run(1)
    assert party.host.peer.timeline.confirmed_tick > 250 and len(heard(party.machines[2])) > 100


def test_a_message_is_safe_to_print():
    notice = Notice("message", 1, data="é\x1b[2J\n\u202e".encode() + b"\xff")
    assert str(notice) == r"player 1: é\x1b[2J\n\u202e\xff"
