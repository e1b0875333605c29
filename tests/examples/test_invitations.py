"""The example games take invitations, through a mailbox on loopback."""

import contextlib
import re
import time
from collections import defaultdict
from types import SimpleNamespace

import pygame
import pytest
from net.support.mailbox import on_loopback
from net.support.party import run_until

from tiptap_actors import Rules
from tiptap_actors.examples import horde
from tiptap_actors.examples.arena2d import __main__ as arena2d
from tiptap_actors.examples.arena2d.actions import Controls
from tiptap_actors.examples.arena2d.options import parse_options
from tiptap_actors.net import Guest, InternetLink


@pytest.fixture
def servers(monkeypatch):
    """Every link that the test makes is closed before the server stops."""
    make = InternetLink.__init__
    with on_loopback(monkeypatch) as named, contextlib.ExitStack() as links:

        def make_and_close_later(link, servers):
            make(link, servers)
            links.enter_context(link)

        monkeypatch.setattr(InternetLink, "__init__", make_and_close_later)
        yield named


@pytest.mark.filterwarnings("ignore:no fast renderer")
def test_the_horde_shows_a_code_and_another_for_a_friend_who_has_gone(servers, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    shown, pressed, codes = [], defaultdict(bool), []
    describe = horde.describe

    def record(*arguments):
        shown[:] = describe(*arguments)
        return shown

    def friend():
        """Yields the window's events for each frame."""
        for _ in range(2):
            while not (code := re.search(r"the code is (\S+)", "\n".join(shown))):
                yield []
            codes.append(code[1])
            with Guest(horde.start, InternetLink(servers), code[1], timeout=100) as guest:
                while not guest.frame().stepped or guest.status != "playing":
                    assert guest.status != "ended"
                    yield []
            while not shown[-1].startswith("N: "):
                yield []
            pressed[pygame.K_n] = True
            yield []
            pressed.clear()
        yield [pygame.event.Event(pygame.QUIT)]

    events, deadline = friend(), time.monotonic() + 120
    monkeypatch.setattr(horde, "describe", record)
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: pressed)
    monkeypatch.setattr(
        pygame.event, "get", lambda: next(events) if time.monotonic() < deadline else None
    )
    try:
        horde.main(["--servers", servers.mailbox, "--invite"])
    finally:
        pygame.quit()
    assert len(set(codes)) == 2


def test_the_coin_race_makes_a_host_that_invites_and_a_guest_that_joins(servers, monkeypatch):
    """Its window needs a display, so its methods run on a stand-in."""
    coin_race = pytest.importorskip("tiptap_actors.examples.coin_race")
    real, flags, peers = coin_race.Window, ["--servers", servers.mailbox], []

    def open_window(game, peer):
        peers.append(peer)
        window = SimpleNamespace(peer=peer, invitation=None)
        real.invite(window)

        def run():
            if window.invitation:
                run_until(lambda: window.invitation.code)
                coin_race.main([*flags, "--code", real.describe_connection(window).split()[-1]])
            else:
                run_until(lambda: peer.status != "waiting", *peers)
                assert peer.status == "playing"

        return SimpleNamespace(run=run)

    monkeypatch.setattr(coin_race, "Window", open_window)
    coin_race.main([*flags, "--invite"])
    assert [peer.player for peer in peers] == [0, 1]


def test_arena2d_plays_by_invitation_and_the_host_can_ask_for_another_code(servers, capsys):
    def match(*flags):
        options = parse_options(["--servers", servers.mailbox, "--timeout", "100", *flags])
        return arena2d._make_online_match(options, [Rules.load(options.rules)])

    def run(done, *matches):
        run_until(lambda: [each.frame(Controls()) for each in matches] and done())

    host = match("--invite", "--ticks", "40")
    run(lambda: host.waiting_for.startswith("The code is"), host)
    first = host.waiting_for.split()[-1]
    guesser = match("--code", first.partition("-")[0] + "-wrong-guess")
    with pytest.raises(arena2d.StartError, match="mistyped or is used up"):
        run(lambda: False, guesser)
    run(lambda: "/invite" in host.waiting_for, host)
    host.chat.enter("/invite")
    run(lambda: host.waiting_for.startswith("The code is"), host)
    guest = match("--code", host.waiting_for.split()[-1])
    run(lambda: host.finished and guest.finished, host, guest)
    assert guest.failure is None and guest.peer.replay().ticks == host.peer.replay().ticks >= 40
    assert f"the code is {first}" in capsys.readouterr().err
