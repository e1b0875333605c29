"""What the handshake refuses, and what a guest that has the key still cannot do."""

import hashlib
from typing import get_args

import pytest
from net.support.party import Party, Tap, playing, tapped

from tiptap_actors.net import Notice, SimulatedNetwork, messages
from tiptap_actors.net.guest.states import TRANSITIONS, GuestState
from tiptap_actors.net.limits import MAX_PACKETS_A_FRAME
from tiptap_actors.net.messages import Chat, Input, encode
from tiptap_actors.net.transport import handshake


@pytest.mark.parametrize(
    ("hosts", "guests", "reason"),
    [
        ({"password": "sesame"}, {"password": "Sesame"}, "password"),
        ({"password": "sesame"}, {}, "password"),
        ({}, {"password": "sesame"}, "password"),
        ({"password": "sesame", "version": "2"}, {"version": "1"}, "password"),
        ({"version": "2"}, {"version": "1"}, "version"),
    ],
)
def test_a_refusal_gives_its_reason_and_costs_no_seat(hosts, guests, reason):
    party = Party(2, SimulatedNetwork(latency=0.05, loss=0.3), **hosts)
    refused = party.join(**guests)
    party.until(lambda: refused.peer.status == "ended")
    assert refused.all("notices") == party.host.all("notices") == [Notice("refused", reason=reason)]
    party.until_playing(party.join(**hosts))


def test_a_full_match_says_so_before_the_game_is_built():
    party = playing()
    late = party.join()
    party.run(20)
    assert [str(each) for each in late.all("notices")] == ["refused: the match is full"]
    assert late.peer.timeline is None


def test_the_password_and_the_ticket_never_cross_and_accents_may_be_typed_either_way():
    network = SimulatedNetwork()
    taps = [Tap(network.link(address)) for address in ("host", 1, 2)]
    party = Party(2, network, link=taps[0], password="caf\u00e9 noir")
    first = party.join(link=taps[1], password="cafe\u0301 noir")
    party.until_playing()
    party.until_playing(
        party.join(link=taps[2], password="caf\u00e9 noir", ticket=first.peer.ticket)
    )
    wire = b"".join(data for tap in taps for data, _ in tap.sent)
    for secret in b"noir", first.peer.ticket.encode(), bytes.fromhex(first.peer.ticket):
        assert secret not in wire


def test_a_sender_that_cannot_receive_gets_no_seat_no_memory_and_no_larger_reply():
    recorded, _, guest_tap = tapped()
    recorded.run(30)
    network = SimulatedNetwork()
    tap = Tap(network.link("host"))
    party = Party(2, network, link=tap)
    for number, (data, _) in enumerate(guest_tap.sent):
        tap.planted, tap.sent = [(data, number)], []
        party.run(1)
        assert sum(len(reply) for reply, _ in tap.sent) <= len(data)
    assert party.host.peer.guests == 0 and not party.host.all("notices")


def test_a_challenge_is_good_only_for_the_address_that_it_went_to():
    party, host_tap, guest_tap = tapped(SimulatedNetwork())
    guest_tap.mute = True  # the first Hello is out already
    party.run(3)
    join, _ = guest_tap.sent[-1]
    for sender, guests in ("elsewhere", 0), ("guest", 1):
        host_tap.planted = [(join, sender)]
        party.run(1)
        assert party.host.peer.guests == guests


def test_only_eight_passwords_are_tried_in_a_frame(monkeypatch):
    monkeypatch.setattr(handshake, "_STRETCHING_ROUNDS", 1)
    party = Party(2, SimulatedNetwork(), password="sesame")
    for guess in range(20):
        party.join(password=str(guess))
    party.run(5)
    assert [len(each.notices) for each in party.host.reports] == [0, 8, 8, 4, 0]


@pytest.mark.parametrize("seconds_later", [0, 40])
def test_a_whole_recorded_visit_cannot_be_played_again(seconds_later):
    network = SimulatedNetwork(latency=0.05)
    host_tap, guest_tap = Tap(network.link("host")), Tap(network.link("guest"))
    party = Party(3, network, link=host_tap, password="sesame")
    guest = party.join(link=guest_tap, password="sesame")
    party.run(30)
    guest.peer.close()
    party.run(10)
    network.advance(seconds_later)
    for data, _ in guest_tap.sent:
        host_tap.planted = [(data, "guest")]
        party.run(1)
        assert party.host.peer.guests == 0
    assert [each.kind for each in party.host.all("notices")] == ["joined", "left"]


def test_replayed_packets_do_not_keep_a_silent_guest_in_its_seat():
    party, host_tap, guest_tap = tapped(plays=False, timeout=1)
    party.run(30)
    party.machines[1].speed = 0
    for _ in range(70):
        host_tap.planted = [(data, "guest") for data, _ in guest_tap.sent]
        party.run(1)
    assert [each.reason for each in party.host.notices("left")] == ["timeout"]


def test_a_guest_that_is_slow_to_answer_its_challenge_gets_another():
    party = Party()
    guest = party.join(timeout=100)
    party.run(8)
    party.network.outage(1, 40)
    party.network.advance(40)
    party.until_playing(guest)


def test_a_flood_is_read_only_so_far_in_one_frame():
    party, host_tap, _ = tapped()
    read = []
    host_tap.receive = lambda: ((read.append(at) or b"junk", at) for at in range(10**9))
    party.run(1)
    assert len(read) == MAX_PACKETS_A_FRAME


def test_guests_that_never_finish_loading_cannot_fill_the_host():
    party = Party(2, SimulatedNetwork())
    for _ in range(20):
        idlers = [party.join() for _ in range(8)]
        party.run(1)
        party.host.turn()
        for idler in idlers:
            idler.speed = 0
    party.run(1)
    assert party.host.peer.guests == 128
    party.until_playing(party.join())


def outbox(machine):
    return machine.peer._uplink.channel.outbox


OVERSTEPS = {
    "seat 0, which is not the sender's": encode(Input(0, 77)),
    "an input is for seat 2": encode(Input(2, 77, (b"buy",))),
    "more than 512 ticks early": encode(Input(1, 0)) * 1000,
    "may not send 'End'": encode(messages.End("closed")),
    "a guest that is playing may not send 'Ready'": encode(messages.Ready(0)),
    "may not send 'Restored'": encode(messages.Restored(True)),
    "may not send 'Compare'": encode(messages.Compare(0)),
    "a message has 65535 bytes": b"\xff\xff\xff\x00\x00",
    "no message begins with the byte 240": b"\xf0" * 5,
    "more than 8 commands": encode(Input(1, 0, (b"",) * 9)),
    "or 1024 bytes of them": encode(Input(1, 0, (bytes(1000), bytes(25)))),
    "a message is from seat 2": encode(Chat(2, b"I give up")),
    "a message is from seat None": encode(Chat(None, b"I am the host")),
    "length <= 1024": encode(Chat(1, bytes(1025))),
    "more than 16 messages": encode(Chat(1, b"spam")) * 17,
}


@pytest.mark.parametrize("detail", OVERSTEPS)
def test_a_guest_that_oversteps_loses_only_its_own_seat_and_all_are_told_why(detail):
    party = playing(3)
    host, rogue, other = party.machines
    host.fidgeting = other.fidgeting = 0
    host.value = other.value = 1
    party.run(10)
    outbox(rogue).extend(OVERSTEPS[detail])
    party.run(60)
    assert [(each.player, each.reason) for each in other.notices("left")] == [(1, "protocol")]
    for machine in party.machines:
        assert detail in str(machine.notices("left")[0])
    assert [each.data for each in other.notices("message")] in ([], [b"spam"] * 16)
    assert not host.peer.replay().commands()
    assert set(host.peer.replay().inputs()[20:, ::2].flat) == {1} and other.reports[-1].stepped
    party.check([host, other])


@pytest.mark.parametrize(
    "said", [Input(1, 77), Input(1, 0, (b"buy",)), Chat(1, b""), Chat(None, b"")]
)
def test_a_spectator_cannot_speak_for_a_seat(said):
    party = playing()
    rogue = party.join(spectate=True)
    party.until_playing()
    outbox(rogue).extend(encode(said))
    party.run(30)
    assert rogue.peer.reason == "protocol" and not party.host.notices("message")
    assert "a spectator that is watching may not send" in str(party.host.notices("left")[0])
    party.check()


def test_a_guest_that_never_leaves_cannot_keep_a_closed_host():
    party = playing()
    party.machines[1].peer._run_to_end = lambda *_: None
    party.host.peer.close()
    for seconds in range(70):
        party.run(1)
        party.network.advance(1)
        assert party.host.peer.guests == 1 or seconds > 60
    assert party.host.peer.guests == 0


def test_a_guest_that_sends_packets_but_no_inputs_is_dropped():
    party = playing(timeout=1)
    party.machines[1].peer._stepper.play = lambda *_: None
    party.run(90)
    assert party.machines[1].peer.reason == "timeout" and party.host.reports[-1].stepped


@pytest.mark.parametrize(
    ("said", "detail"),
    [
        (messages.TakeOver(), "a guest that is playing does not expect 'TakeOver'"),
        (messages.JoinSnapshot(5, 0, 0, (0, 0), b""), "does not expect 'JoinSnapshot'"),
        (messages.Announcement("started", 0, 0), "does not expect 'started'"),
        (Input(1, 0), "seat 1, which is this guest's"),
        (Input(2, 0), "seat 2, which the match lacks"),
        (Chat(9, b""), "names seat 9"),
    ],
)
def test_a_guest_says_how_its_host_broke_the_protocol(said, detail):
    party = playing()
    party.host.peer._guests.by_address[1].channel.outbox += encode(said)
    party.run(10)
    (notice,) = party.machines[1].notices("left")
    assert notice.about_host and notice.reason == "protocol" and detail in str(notice)


def test_every_state_of_a_guest_can_be_reached_and_is_in_the_table():
    reached = {"connecting", "ended"}
    for _, moving in TRANSITIONS.values():
        reached |= set(moving.values())
    assert reached == set(TRANSITIONS) == set(get_args(GuestState))


@pytest.mark.parametrize("password", [None, "sesame"])
def test_a_python_without_pbkdf2_can_host_one_that_has_it(password, monkeypatch):
    monkeypatch.setattr(handshake, "_STRETCHING_ROUNDS", 50)
    with monkeypatch.context() as pyodide:
        pyodide.delattr(hashlib, "pbkdf2_hmac")
        party = Party(password=password)
    party.until_playing(party.join(password=password))
