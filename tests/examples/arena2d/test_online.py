"""Hosts and guests on a simulated network."""

from types import SimpleNamespace

import pytest
from examples.arena2d.support import RULES

from tiptap_actors import Rules
from tiptap_actors.examples.arena2d import (
    OTHER_RULE_FILES,
    VERSION,
    StartError,
    front_ends,
    online,
    poor_networks,
    simulation,
)
from tiptap_actors.examples.arena2d.actions import Controls
from tiptap_actors.examples.arena2d.online import OnlineMatch
from tiptap_actors.examples.arena2d.poor_networks import SimulatedMatch
from tiptap_actors.examples.arena2d.settings import Settings
from tiptap_actors.net import SimulatedNetwork

DOOM = Rules.load(OTHER_RULE_FILES["doom"])


class Room:
    """A host, and whoever joins it."""

    def __init__(self, rules=RULES, ticks=200, seats=2, **options):
        self.network = SimulatedNetwork(1, latency=0.04, jitter=0.01, loss=0.05)
        settings = Settings(players=3, ticks=ticks, seats=seats)
        peer = online.make_host(rules, settings, self.network.link(0), clock=self.clock, **options)
        self.host = OnlineMatch(peer, "here")
        self.matches, self._addresses = [self.host], iter(range(1, 99))

    def clock(self):
        return self.network.clock()

    def join(self, candidates=(RULES,), **options):
        link = self.network.link(next(self._addresses))
        peer = online.make_guest(candidates, link, 0, clock=self.clock, **options)
        self.matches.append(OnlineMatch(peer, "there", options.get("local_players", 1)))
        return self.matches[-1]

    def play(self, until=None):
        for frame in range(3000):
            playing = [match for match in self.matches if not match.finished]
            if until() if until else not playing:
                return
            for number, match in enumerate(playing):
                controls = Controls((frame // 7 + number) % 3 - 1, 1, bullet=True)
                match.frame(*[controls] * match.local_players)
            self.network.advance()
        pytest.fail("it never happened")

    def play_to(self, tick):
        self.play(lambda: self.host.world.tick >= tick)

    def finish_alike(self, tmp_path):
        self.play()
        for number, match in enumerate(self.matches):
            match.close()
            assert match.world.over and match.failure is None
            match.timeline.replay().save(tmp_path / f"{number}")
            assert (tmp_path / f"{number}").read_bytes() == (tmp_path / "0").read_bytes()


@pytest.mark.parametrize(
    ("seats", "latency", "loss"), [(8, 0.05, 0.05), (2, 0, 0), (3, 1, 0), (2, 0.03, 0.9)]
)
def test_everyone_agrees_over_any_link(seats, latency, loss):
    match = SimulatedMatch(RULES, Settings(players=8, ticks=60, seats=seats), latency, loss)
    for _ in range(50_000):
        if not match.finished:
            match.frame(Controls(1, 1, bullet=True))
    assert match.finished and match.world.over and not match.desyncs
    ends = {guest.timeline.checksum(60) for guest in match.guests}
    assert len(match.guests) == seats - 1 and ends == {match.timeline.checksum(60)}


def test_a_host_that_does_not_play_and_a_late_spectator_record_the_players_match(tmp_path):
    room = Room(plays=False)
    first = room.join()
    room.play(lambda: first.waiting_for == "1 of 2 seats free on there")
    assert not room.host.started
    room.join()
    room.play_to(100)
    room.join(spectate=True)
    room.finish_alike(tmp_path)
    assert [match.local_seats for match in room.matches] == [[], [0], [1], []]


def test_the_others_play_on_and_a_ticket_gets_the_seat_back(tmp_path, capsys):
    room = Room(ticks=400, timeout=2)
    room.join()
    room.play_to(50)
    ticket = capsys.readouterr().err.split("--ticket ")[1].split()[0]
    room.matches.pop()
    room.play(lambda: room.host.waiting_for == "No word from Bo")
    room.play_to(150)
    assert room.host.waiting_for is None and room.host.news[-1].startswith("Bo left")
    again = room.join(ticket=ticket)
    room.finish_alike(tmp_path)
    inputs = again.timeline.replay().inputs()[:, 1]
    assert (again.local_seats, inputs[40] > 0, inputs[140], inputs[390] > 0) == ([1], True, 0, True)


def test_a_guest_finds_the_hosts_rules_among_its_own(tmp_path):
    room = Room(DOOM, ticks=20, password="sésame")
    room.join([RULES, DOOM], password="sésame")
    room.finish_alike(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "has a match that is full"),
        ({"spectate": True, "password": "guess"}, "has another password"),
        ({"spectate": True, "candidates": [DOOM]}, "has other rules"),
    ],
)
def test_a_guest_is_told_why_it_is_refused(options, message):
    room = Room()
    room.join()
    room.play_to(5)
    room.join(**options)
    with pytest.raises(StartError, match=f"the host at there {message}"):
        room.play()


def test_another_version_is_refused(monkeypatch):
    room = Room()
    monkeypatch.setattr(online, "VERSION", VERSION + 1)
    room.join()
    with pytest.raises(StartError, match="does not run"):
        room.play()


@pytest.mark.parametrize("setup", [b"", online.SETUP.pack(0, 9, 2, 1, 1, 2)])
def test_an_impossible_setup_is_refused(setup):
    with pytest.raises(StartError, match="impossible"):
        online.build_game([RULES], setup)


def test_a_guest_gives_up_on_a_silent_host():
    room = Room()
    guest = room.join()
    room.play_to(30)
    room.matches.remove(room.host)
    room.play()
    assert guest.failure.startswith("disconnected at tick ") and "no answer" in guest.failure
    room.join()
    with pytest.raises(StartError, match="the host at there gives no answer"):
        room.play()


def test_a_desync_names_the_field_and_the_others_play_on(monkeypatch):
    def spoiled(world, inputs):
        if world is guest.world and world.tick >= 40:
            world.fighters[1].deaths = 9
        return simulation.step(world, inputs)

    monkeypatch.setattr(online, "step", spoiled)
    room = Room()
    guest = room.join()
    room.play()
    for match in room.host, guest:
        assert match.desyncs == 1
        assert "Bo is out of sync at tick 41" in match.failure
        assert "fighters.deaths[1]" in match.failure
    assert room.host.world.over and not guest.world.over


def test_a_line_of_chat_reaches_the_others_as_plain_text_and_fades(capsys):
    room = Room(ticks=900, seats=3)
    guest = room.join()
    room.play(lambda: guest.local_seats)
    guest.chat.enter("olá")  # in the lobby
    guest.chat.enter("  ")
    guest.peer.send(b"\0\x1b[2J\xff" + b"x" * 999)
    room.play(lambda: len(room.host.chat.lines()) == 2)
    assert guest.chat.lines() == ["Bo: olá"] == room.host.chat.lines()[:1]
    assert room.host.chat.lines()[1] == "Bo: \\x00\\x1b[2J\ufffd" + "x" * 68
    assert "\x1b" not in capsys.readouterr().err
    for _ in range(600):
        room.host.frame(Controls())
    assert not room.host.chat.lines() and len(room.host.chat.lines(include_old=True)) == 2


def test_only_the_host_can_kick_and_a_pair_goes_together():
    room = Room(seats=3)
    pair = room.join(local_players=2)
    room.play_to(30)
    pair.chat.enter("/kick Ash")
    room.host.chat.enter("/kick Ash")
    assert pair.chat.lines() == ["only the host can kick"] and pair.local_seats == [1, 2]
    assert room.host.chat.lines() == ["the guests' seats are: Bo, Cy"]
    room.host.chat.enter("/KICK cy")
    room.play(lambda: pair.finished)
    assert pair.failure.startswith("kicked by the host at tick ") and not pair.chat.can_speak
    assert list(room.host.news)[1:] == [f"{name} left: kicked by the host" for name in ("Bo", "Cy")]
    room.play()
    assert room.host.world.over and not room.host.failure


def test_the_host_can_reopen_the_seat_of_a_player_who_has_no_ticket(tmp_path):
    room = Room(ticks=400)
    gone = room.join()
    room.play_to(30)
    room.host.chat.enter("/reopen Bo")
    gone.close()
    room.matches.remove(gone)
    room.play_to(60)
    refused = room.join()
    with pytest.raises(StartError, match="has reserved the seat.*/reopen NAME"):
        room.play()
    room.matches.remove(refused)
    room.host.chat.enter("/reopen bo")
    assert room.host.chat.lines() == ["Bo is still here", "Bo's seat is open to the next guest"]
    room.join()
    room.finish_alike(tmp_path)


def test_a_guest_that_is_cut_off_says_so_and_finishes_the_match(tmp_path):
    room = Room(ticks=400, timeout=1)
    guest = room.join(reconnect=60)
    room.play_to(30)
    room.network.outage(1, 2)
    room.play(lambda: guest.waiting_for == "Reconnecting")
    room.finish_alike(tmp_path)
    assert guest.failure is None


def test_frames_are_timed_by_a_clock_that_is_fine_on_windows(monkeypatch):
    now = [0.0]
    fine = SimpleNamespace(perf_counter=lambda: now[0], sleep=lambda seconds: None)
    monkeypatch.setattr(front_ends, "time", fine)
    monkeypatch.setattr(poor_networks, "time", fine)
    pacer = front_ends.Pacer()
    now[0] = 2.5 / 60
    assert pacer.wait() == 3
    with poor_networks.PoorUdp(("127.0.0.1", 0), latency=0.005, loss=0) as link:
        link.send(b"held", link.address)
        assert link._delayed[0].send_at == now[0] + 0.005
