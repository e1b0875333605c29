"""Naming the servers, and links that take time to connect. None of this needs the extra."""

import pytest
from net.support.party import Party, Tap

from tiptap_actors.net import InternetLink, LinkFailure, Servers

MAILBOX = "ws://example.org:4000/v1"


def test_no_server_has_a_default():
    assert (Servers(MAILBOX).stun, Servers(MAILBOX).turn) == (None, None)
    for call in Servers, InternetLink, lambda: InternetLink(MAILBOX):
        with pytest.raises(TypeError):
            call()


def test_a_line_of_text_names_the_servers_in_any_order():
    servers = Servers.parse(f" turn:ann:p%40ss:word@[::1]:5000  {MAILBOX}\nstun://example.org")
    assert servers == Servers(MAILBOX, ("example.org", 3478), ("::1", 5000), ("ann", "p@ss:word"))
    assert "word" not in repr(servers)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must include a mailbox"),
        ("example.org", "name each server once"),
        (f"{MAILBOX} {MAILBOX}", "name each server once"),
        ("ws://:4000/v1", "mailbox server needs a name"),
        (f"{MAILBOX} stun:", "stun server needs a name"),
        (f"{MAILBOX} turn:ann:sesame@example.org:99999", "turn server needs a name, and any port"),
    ],
)
def test_wrong_text_is_refused_without_showing_the_password(text, message):
    with pytest.raises(ValueError, match=message) as error:
        Servers.parse(text)
    assert "sesame" not in str(error.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mailbox": "example.org:4000"}, "mailbox is"),
        ({"stun": "example.org:3478"}, "stun is"),
        ({"turn": ("example.org", 0)}, "turn is"),
        ({"login": ("ann", "sesame")}, "needs turn"),
        ({"turn": ("example.org", 3478), "login": "ann:sesame"}, "login must be"),
    ],
)
def test_wrong_arguments_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Servers(**{"mailbox": MAILBOX} | options)


class SlowLink(Tap):
    def __init__(self, link):
        super().__init__(link)
        self.mute = True
        self.failed = {}

    def is_connecting(self, address):
        return self.mute

    def failures(self):
        return self.failed


def slow_guest():
    party = Party()
    return party, party.join(link=SlowLink(party.network.link("guest")))


def test_a_link_that_is_connecting_holds_the_timeout_off():
    party, guest = slow_guest()
    party.run(20 * 60)
    assert guest.peer.status == "waiting"
    guest.peer.link.mute = False
    party.until_playing()


def test_it_does_so_for_thirty_seconds_at_most():
    party, guest = slow_guest()
    frames = party.until(lambda: guest.peer.reason == "timeout", 40 * 60)
    assert frames == pytest.approx((30 + 5) * 60, abs=3)


def test_a_link_that_has_failed_ends_the_guest_with_its_reason():
    party, guest = slow_guest()
    guest.peer.link.failed["another host"] = LinkFailure("code")
    party.run(2)
    assert guest.peer.status == "waiting"
    guest.peer.link.failed["host"] = LinkFailure("route", "a firewall\x1b")
    party.run(1)
    assert (guest.peer.status, guest.peer.reason) == ("ended", "route")
    (notice,) = guest.all("notices")
    assert str(notice) == r"not connected: no route was found (a firewall\x1b)"
