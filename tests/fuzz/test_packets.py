"""Packets that are damaged, forged, replayed or made with another password change nothing."""

from functools import cache

from fuzz.support import cases
from fuzz.support.mutations import damaged
from net.support.party import playing, tapped

from tiptap_actors.net import SimulatedNetwork, handshake, messages

FRAMES = 50
MESSAGES = [
    messages.Welcome(b"1", 3, True, 2, 12, 60.0),
    messages.Ready(5),
    messages.Admitted(1, False, True, [0, 2], 1),
    messages.Announcement("started", 9, 0),
    messages.Announcement("left", 1, 7, "closed"),
    messages.Announcement("joined", 15, 7),
    messages.CaughtUp(),
    messages.TakeOver(),
    messages.End("closed", 2**32 - 1, 3, bytes(9)),
    messages.End("desync", 0, 2**32 - 1, bytes(8)),
    messages.Snapshot(9, b"TTASTATE" + bytes(30)),
    messages.Leave(),
]


def outcome(party):
    """All that each peer reported, but for the host's word that it refused someone."""
    fields = "new", "cancelled", "confirmed"
    return [
        (
            [machine.all(field) for field in fields],
            [notice for notice in machine.all("notices") if notice.kind != "refused"],
            machine.peer.replay().checksums().tolist(),
            machine.peer.stats().bytes_received,
            machine.peer.status,
        )
        for machine in party.machines[:2]
    ]


def private_match(password="sesame"):
    return tapped(SimulatedNetwork(latency=0.03), password=password)


def test_fuzzed_packets_change_nothing(monkeypatch):
    monkeypatch.setattr(handshake, "_STRETCHING_ROUNDS", 1)

    @cache
    def undisturbed(password):
        party, *taps = private_match(password)
        party.run(FRAMES)
        return outcome(party), [data for tap in taps for data, _ in tap.sent]

    def case(lcg):
        party, host_tap, guest_tap = private_match()
        party.join(password="other")
        foreign = undisturbed("sesame")[1] + undisturbed("other")[1]
        for _ in range(FRAMES):
            for tap, other in (host_tap, guest_tap), (guest_tap, host_tap):
                theirs = [data for data, to in other.sent if to == tap.link.address]
                # The latest are still on their way. Intact, they would merely be quick.
                # So would a Hello with other padding.
                recent = [each for each in theirs[-6:] if each[:5] != handshake.MAGIC + b"H"]
                intact = theirs[:-6] + [data for data, _ in tap.sent] + lcg.picks(foreign, 3)
                forged = [damaged(lcg, data) for data in recent + lcg.picks(intact, 3)]
                for data in lcg.picks(intact, 3) + [each for each in forged if each not in recent]:
                    tap.planted.append((data, lcg.pick(["host", "guest", "guest", "stranger"])))
            party.run(1)
        assert outcome(party) == undisturbed("sesame")[0]
        assert (party.machines[2].peer.reason, party.host.peer.guests) == ("password", 1)
        return "accepted"

    assert undisturbed("sesame")[0][1][-1] == "playing"
    cases.run(40, case)


def nonsense(lcg):
    said = b""
    for _ in range(1 + lcg.below(3)):
        change = lcg.below(256) << 8 * lcg.below(8)
        piece = lcg.pick(
            [messages.encode(lcg.pick(MESSAGES)), messages.encode_input(lcg.below(4), change)]
        )
        said += piece if lcg.below(3) else damaged(lcg, piece)
    return said


def test_fuzzed_messages_from_a_guest_with_the_key_harm_no_other():
    def case(lcg):
        party = playing(2, SimulatedNetwork(), timeout=0.2)
        rogue = party.machines[1]
        other = party.join(spectate=True)
        if lcg.below(2):
            rogue = party.join(ticket=rogue.peer.ticket)
        party.run(2 + lcg.below(8))
        for _ in range(2):
            rogue.peer._uplink.channel.outbox += nonsense(lcg)
            party.run(3)
        party.until(lambda: party.host.peer.timeline.confirmed_tick > 30)
        assert other.peer.status == "playing"
        party.check([party.host, other])
        reasons = [each.reason for each in party.host.notices("left") if each.reason != "replaced"]
        return reasons[0] if reasons else "accepted"

    assert {"protocol", "closed", "desync", "accepted"} <= set(cases.run(150, case))


def test_fuzzed_messages_from_a_host_end_a_guest_at_worst():
    def case(lcg):
        party = playing(2, SimulatedNetwork(), timeout=0.2)
        guest = party.join(spectate=True, timeout=0.2) if lcg.below(2) else party.machines[1]
        party.run(2 + lcg.below(8))
        for member in party.host.peer._members.by_address.values():
            member.channel.outbox += nonsense(lcg)
        party.run(20)
        for notice in guest.all("notices"):
            assert str(notice).replace("\n", "").isprintable()
        return guest.peer.reason or "accepted"

    assert {"protocol", "desync", "accepted"} <= set(cases.run(150, case))
