"""A guest's address changes, and others pretend that it has."""

import pytest
from net.support.party import Party, Tap, playing, tapped

from tiptap_actors.net import SimulatedNetwork
from tiptap_actors.net.transport import roaming


def sent_to(tap, address):
    return [data for data, to in tap.sent if to == address]


def addresses(party):
    return list(party.host.peer._guests.by_address)


@pytest.mark.parametrize("loss", [0, 0.3])
@pytest.mark.parametrize("spectate", [False, True])
def test_a_guest_plays_on_from_each_new_address(spectate, loss):
    party = playing(3, SimulatedNetwork(latency=0.05, loss=loss))
    phone = party.join(spectate=True) if spectate else party.machines[1]
    for address in "mobile", "wifi", 1 if not spectate else "mobile":
        party.run(60)
        phone.peer.link.move(address)
    party.run(60)
    assert phone.peer.timeline.tick > 190 and phone.peer.status == "playing"
    assert not any(each.notices("left", "interrupted") for each in party.machines)
    party.check()


@pytest.mark.parametrize("frames", range(0, 24, 2))
def test_a_guest_may_move_at_any_point_of_joining(frames):
    party = Party()
    guest = party.join()
    party.run(frames)
    guest.peer.link.move("elsewhere")
    party.run(40)
    assert guest.reports[-1].stepped and addresses(party) == ["elsewhere"]


def test_until_the_new_address_answers_it_gets_only_challenges_and_less_than_it_sent():
    party, host_tap, guest_tap = tapped()
    party.until_playing()
    guest_tap.mute = True  # its packets now seem to come from a victim, who never answers
    party.run(5)
    for _ in range(30):
        host_tap.planted, host_tap.sent = [(packet := guest_tap.sent[-1][0], "victim")], []
        party.run(1)
        (challenge,) = sent_to(host_tap, "victim")
        assert challenge.startswith(roaming.CHALLENGE_PREFIX) and len(challenge) < len(packet)
        assert sent_to(host_tap, "guest")
    assert addresses(party) == ["guest"]


def test_replayed_packets_and_answers_get_no_reply_and_move_nothing():
    party, host_tap, guest_tap = tapped()
    party.until_playing()
    for address in "first", "second":
        guest_tap.link.move(address)
        party.run(30)
    recorded = [data for data, _ in guest_tap.sent[20:]]
    assert any(data.startswith(roaming.ANSWER_PREFIX) for data in recorded)
    party.run(5)
    host_tap.sent.clear()
    for address in "first", "stranger":
        host_tap.planted = [(data, address) for data in recorded]
        party.run(1)
    assert {to for _, to in host_tap.sent} == {"second"} and addresses(party) == ["second"]


def test_a_stranger_who_copies_packets_ahead_of_the_guest_cannot_take_its_address():
    party, host_tap, guest_tap = tapped()
    party.until_playing()
    for _ in range(60):
        # It passes on the challenges too, and its copies of the answers arrive first.
        host_tap.planted = [(data, "stranger") for data, _ in guest_tap.sent]
        for challenge in sent_to(host_tap, "stranger"):
            host_tap.link.send(challenge, "guest")
        host_tap.sent, guest_tap.sent = [], []
        party.run(1)
        assert addresses(party) == ["guest"]


def test_a_spectator_cannot_answer_for_a_player_or_take_its_address():
    party, host_tap, guest_tap = tapped()
    party.until_playing()
    party.until_playing(rogue := party.join(spectate=True, link=Tap(party.network.link("rogue"))))
    guest_tap.mute = True
    party.run(5)
    host_tap.planted = [(guest_tap.sent[-1][0], "elsewhere")]
    party.run(1)
    token = sent_to(host_tap, "elsewhere")[0][len(roaming.CHALLENGE_PREFIX) : -8]
    rogue.peer.link.mute = True
    party.run(5)
    host_tap.planted = [
        (rogue.peer._uplink.channel.sign(roaming.ANSWER_PREFIX + token), "elsewhere"),
        (rogue.peer.link.sent[-1][0], "guest"),
    ]
    party.run(1)
    assert addresses(party) == ["guest", "rogue"]
    assert not any(data.startswith(roaming.CHALLENGE_PREFIX) for data in sent_to(host_tap, "guest"))


def test_a_kicked_guest_cannot_move():
    party, host_tap, guest_tap = tapped()
    party.until_playing()
    party.host.peer.kick(1)
    guest_tap.link.move("elsewhere")
    party.run(60)
    assert not sent_to(host_tap, "elsewhere")


def test_a_flood_from_strangers_costs_a_frame_only_so_many_keys(monkeypatch):
    party, host_tap, _ = tapped()
    for _ in range(9):
        party.join(spectate=True)
    party.until_playing()
    tries = []
    monkeypatch.setattr(roaming.Channel, "is_genuine", lambda *_: tries.append(1))
    host_tap.planted = [(b"\1" * 40, number) for number in range(100, 612)]
    party.host.turn()
    assert 1000 < len(tries) <= 1024
