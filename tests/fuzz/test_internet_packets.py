"""An InternetLink drops packets that are damaged, forged or replayed, and survives any offer."""

import logging
import socket
import struct

import msgspec
import pytest
from fuzz.support import cases
from fuzz.support.mutations import damaged
from net.support import mailbox
from net.support.party import run_until

from tiptap_actors.net import InternetLink
from tiptap_actors.net.internet.cipher import Cipher
from tiptap_actors.net.internet.routes import Offer
from tiptap_actors.net.internet.tunnel import _decode_message

KEYS = bytes(32), bytes(range(32))


def test_fuzzed_packets_decrypt_once_if_genuine_and_otherwise_never():
    def case(lcg):
        sender, receiver = Cipher(*KEYS), Cipher(*KEYS[::-1])
        stranger = Cipher(b"x" * 32, KEYS[1])
        sent = {}
        for number in range(40):
            data = b"%d" % number * lcg.below(300)
            sent[sender.encrypt(data)] = data
        accepted = set()
        for _ in range(120):
            genuine = lcg.pick(list(sent))
            renumbered = lcg.below(50).to_bytes(8) + genuine[8:]
            forged = stranger.encrypt(b"hello"), receiver.encrypt(b"reflected")
            packet = lcg.pick([genuine, damaged(lcg, genuine), renumbered, *forged])
            is_new = packet in sent and packet not in accepted
            assert receiver.decrypt(packet) == (sent[packet] if is_new else None)
            accepted.add(packet)
        return "accepted"

    cases.run(100, case)


def test_a_packet_too_old_to_remember_is_dropped_and_a_huge_number_moves_nothing():
    sender, receiver = Cipher(*KEYS), Cipher(*KEYS[::-1])
    packets = [sender.encrypt(b"data") for _ in range(2000)]
    assert receiver.decrypt(b"\xff" * 8 + packets[0][8:]) is None
    order = 0, 1999, 0, 1, 1500, 1500
    assert [bool(receiver.decrypt(packets[at])) for at in order] == [1, 1, 0, 0, 1, 0]


def test_fuzzed_offers_are_refused_or_hold_only_numeric_addresses():
    offer = ["offer", 1, "user", "word", [["host", "127.0.0.1", 9, 1, "a"]] * 2]

    def case(lcg):
        data = msgspec.msgpack.encode(offer)
        try:
            message = _decode_message(damaged(lcg, data) if lcg.below(8) else data)
        except (msgspec.DecodeError, UnicodeError):
            return "refused"
        for candidate in message.candidates if isinstance(message, Offer) else ():
            socket.getaddrinfo(candidate.address, candidate.port, flags=socket.AI_NUMERICHOST)
        return "accepted"

    cases.assert_reached(cases.run(500, case), "refused")


@pytest.fixture
def servers(monkeypatch):
    with mailbox.on_loopback(monkeypatch) as named:
        yield named


def test_fuzzed_packets_on_a_real_route_never_reach_the_game(servers, monkeypatch, caplog):
    """The spoilt packets come from the guest's own socket, as a forger on the path can pretend."""
    mailbox.set_seconds(monkeypatch, offer=100, checking=100, silent=100)  # so, one route
    recorded = []
    real_sendto = socket.socket.sendto

    def sendto(self, data, address):
        recorded.append((self, bytes(data), address))
        return real_sendto(self, data, address)

    monkeypatch.setattr(socket.socket, "sendto", sendto)
    with InternetLink(servers) as hosts, InternetLink(servers) as guests:
        invitation = hosts.invite()
        run_until(lambda: invitation.code)
        guests.send(b"", invitation.code)
        run_until(lambda: invitation.status == "connected")
        run_until(lambda: not guests.is_connecting(invitation.code))
        (guests_socket,) = (
            each.transport.get_extra_info("sockname")
            for each in guests._tunnels[invitation.code]._route._protocols
        )
        sender, _, address = next(
            each for each in recorded if each[0].getsockname() == guests_socket
        )
        received = []

        def case(lcg):
            packets = [data for _, data, _ in recorded]
            # A STUN header with one attribute, of any type and length.
            value = bytes(lcg.below(256) for _ in range(4 * lcg.below(4)))
            attribute = struct.pack("!HH", lcg.pick([1, 9, 0x20, 0x24, 0x8028]), len(value)) + value
            stun = struct.pack("!HH16x", 1, len(attribute)) + attribute
            for packet in *lcg.picks(packets, 5), stun:
                real_sendto(sender, packet, address)
                real_sendto(sender, damaged(lcg, packet), address)
            expected = [*received, b"number %d" % len(received)]
            guests.send(expected[-1], invitation.code)
            run_until(
                lambda: received.extend(d for d, _ in hosts.receive()) or expected[-1] in received
            )
            assert received == expected
            return "accepted"

        cases.run(100, case)
    assert [each for each in caplog.records if each.levelno >= logging.WARNING] == []
