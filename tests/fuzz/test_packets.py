"""Packets that are damaged, forged, replayed or made with another password change nothing."""

import zlib
from functools import cache

from fuzz.support import cases, mutations
from fuzz.support.mutations import damaged
from net.support.games import start
from net.support.party import playing, tapped

from tiptap_actors.net import SimulatedNetwork, messages
from tiptap_actors.net.guest import loading
from tiptap_actors.net.snapshot_transfer import decompress
from tiptap_actors.net.transport import handshake

FRAMES = 50
STATE = start(b"")[0]
REPORT = messages.Differences(
    [
        ("\x1b", "\n", (1, 2), "\a", (bytes(99),)),
        ("a", "", None, messages.Description("\x1b"), 1.5),
    ],
    9,
)
MESSAGES = [
    messages.Input(1, 3, (b"buy", b"")),
    messages.Input(0, 2**64 - 1, (bytes(1024),)),
    messages.Input(1, 0, (b"",) * 9),
    messages.Welcome(b"1", 3, 1, 2, 12, 60.0, 5.0, b"id"),
    messages.Ready(STATE.checksum(), resumes_at=3),
    messages.Ready(STATE.checksum(), resumes_at=2**32 - 1),
    messages.Ready(5),
    messages.Ready(STATE.checksum(), 16, 15, True),
    messages.JoinSnapshot(7, STATE.checksum(), 9, (1, 2), zlib.compress(STATE.snapshot())),
    messages.JoinSnapshot(2**31 - 1, 0, 0, (), b""),
    messages.Restored(True),
    messages.Admitted((1,), False, True, (0, 2), 1),
    messages.Admitted((), False, True, (0, 1), 0),
    messages.Chat(1, b"\x1b[2J\xff"),
    messages.Chat(None, bytes(1024)),
    messages.Delivered(),
    messages.End("kicked", 5, 5, b"", "\x1b[2J"),
    messages.End("state"),
    messages.Compare(0),
    messages.Compare(3),
    messages.Snapshot(zlib.compress(STATE.snapshot())),
    REPORT,
    messages.Announcement("started", 9, 0),
    messages.Announcement("left", 1, 7, "closed"),
    messages.Announcement("joined", 15, 7),
    messages.CaughtUp(),
    messages.TakeOver(),
    messages.End("closed", 2**32 - 1, 3, bytes(9)),
    messages.End("desync", 0, 2**32 - 1, bytes(8)),
    messages.Snapshot(zlib.compress(b"TTASTATE" + bytes(30))),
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


def play(party, frame):
    """With commands, messages and a change of address, so that there are such packets to spoil."""
    for machine in party.machines[:2]:
        machine.talking = 0.2
    tap = party.machines[1].peer.link
    if frame == 25:
        tap.link.move("moved")
    if frame >= 25:  # a packet that was lost would not be a repeat when it was planted
        tap.planted += party.network.link("guest").receive()
    party.run(1)


def test_fuzzed_packets_change_nothing(monkeypatch):
    monkeypatch.setattr(handshake, "_STRETCHING_ROUNDS", 1)

    @cache
    def undisturbed(password):
        party, *taps = private_match(password)
        for frame in range(FRAMES):
            play(party, frame)
        return outcome(party), [data for tap in taps for data, _ in tap.sent]

    def case(lcg):
        party, host_tap, guest_tap = private_match()
        party.join(password="other")
        foreign = undisturbed("sesame")[1] + undisturbed("other")[1]
        for frame in range(FRAMES):
            for tap, other in (host_tap, guest_tap), (guest_tap, host_tap):
                theirs = [data for data, to in other.sent if to in ("host", "guest", "moved")]
                theirs = list(dict.fromkeys(theirs))  # each replayed challenge gets an answer
                # The latest are still on their way. Intact, they would merely be quick.
                # So would a Hello with other padding.
                recent = [each for each in theirs[-6:] if each[:5] != handshake.MAGIC + b"H"]
                intact = theirs[:-6] + [data for data, _ in tap.sent] + lcg.picks(foreign, 3)
                forged = [damaged(lcg, data) for data in recent + lcg.picks(intact, 3)]
                for data in lcg.picks(intact, 3) + [each for each in forged if each not in recent]:
                    tap.planted.append((data, lcg.pick(["host", "guest", "moved", "stranger"])))
            play(party, frame)
        assert outcome(party) == undisturbed("sesame")[0]
        assert (party.machines[2].peer.reason, party.host.peer.guests) == ("password", 1)
        return "accepted"

    assert undisturbed("sesame")[0][1][-1] == "playing"
    cases.run(40, case)


def assert_printable(*machines):
    for notice in (each for machine in machines for each in machine.all("notices")):
        assert str(notice).replace("\n", "").isprintable()
        assert notice.reason != "protocol" or notice.detail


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
            party.run(lcg.below(6))
            rogue = party.join(ticket=rogue.peer.ticket, trusts_host=lcg.below(2))
        party.run(2 + lcg.below(8))
        for _ in range(2):
            rogue.peer._uplink.channel.outbox += nonsense(lcg)
            party.run(3)
        party.until(lambda: party.host.peer.timeline.confirmed_tick > 30)
        assert other.peer.status == "playing"
        party.check([party.host, other])
        assert_printable(party.host, other)
        reasons = [each.reason for each in party.host.notices("left") if each.reason != "replaced"]
        return reasons[0] if reasons else "accepted"

    assert {"protocol", "closed", "desync", "accepted"} <= set(cases.run(200, case))


def test_fuzzed_messages_from_a_host_end_a_guest_at_worst():
    def case(lcg):
        party = playing(2, SimulatedNetwork(), timeout=0.2)
        party.run(3)
        late = {"spectate": True, "timeout": 0.2, "trusts_host": lcg.below(2)}
        guest = party.join(**late) if lcg.below(3) else party.machines[1]
        party.run(2 + lcg.below(6))
        for record in party.host.peer._guests.by_address.values():
            record.channel.outbox += nonsense(lcg)
        party.run(20)
        assert_printable(guest)
        return guest.peer.reason or "accepted"

    assert {"protocol", "desync", "accepted"} <= set(cases.run(300, case))


def test_fuzzed_snapshots_give_the_hosts_game_or_are_not_used(monkeypatch):
    def case(lcg):
        def spoiled(data):
            if lcg.below(3):
                return decompress(zlib.compress(mutations.of_state(lcg, zlib.decompress(data))))
            return decompress(damaged(lcg, data) if lcg.below(2) else data)

        monkeypatch.setattr(loading, "decompress", spoiled)
        party = playing(2, SimulatedNetwork())
        party.run(5)
        party.until_playing(late := party.join(spectate=True, trusts_host=True))
        party.check()
        return "accepted" if late.peer.replay().first_tick else "from tick 0"

    cases.assert_reached(cases.run(80, case), "from tick 0")


def test_fuzzed_reports_of_differences_are_at_most_shown():
    def case(lcg):
        party = playing(2, SimulatedNetwork(), timeout=0.2)
        rogue = party.join(lambda setup: start(b"8"), spectate=True)
        party.until(lambda: rogue.peer._state == "comparing")
        said = messages.encode(REPORT)
        rogue.peer._uplink.channel.outbox += (
            said[:5] + damaged(lcg, said[5:]) if lcg.below(4) else said
        )
        party.run(30)
        assert_printable(party.host)
        assert party.machines[1].reports[-1].stepped and len(party.host.notices("refused")) <= 1
        shown = [each.detail for each in party.host.notices("refused")]
        return "accepted" if shown and "of 9" in shown[0] else "ignored"

    cases.assert_reached(cases.run(60, case), "ignored")
