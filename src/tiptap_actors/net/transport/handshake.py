"""The handshake gives a guest and a host the key of their channel. It has four packets:

    guest  Hello      a random nonce, padded to the length of a Challenge
    host   Challenge  a salt, and a cookie that only this host can make for that nonce and address
    guest  Join       nonce, cookie, what the guest wants, and proofs of its password and ticket
    host   Refusal    the reason; or, if the guest is accepted, the first packet of a channel

A *nonce* is random bytes that the guest uses for only this handshake. The *salt* is random bytes
that make the password's key differ in each match. A *cookie*, a *proof* and a *tag* are all codes
that only someone who has a certain key can make (see `_mac`).

The guest repeats its latest packet every frame until it is answered. Three secrets are involved,
and none of them crosses the network:

- The *password key* is made from the password and the host's salt. No password counts as "".
- The *session key*, which the channel uses, is made from the password key and the guest's nonce.
- A *ticket* gets a player's seats back later. It is made from the session key with which the player
  first got those seats.

These rules keep strangers from doing harm:

- The host keeps nothing until a Join brings its cookie back, which proves that the sender receives
  at its address. No answer here is longer than its request, so a forged sender gains nothing.
- The host sends nothing that depends on the password until the guest has proved it.
- A Join is honoured once. The host remembers those that it has answered until it changes the secret
  that its cookies are made from. After that, an old Join only gets a new Challenge.
- The guest believes only answers that are tagged with its nonce. They may come from any address,
  since a host that has several may answer from another.

The layouts of these packets stay the same in every release, so that any two releases can tell that
they differ.
"""

import hashlib
import hmac
import math
import secrets
import struct
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from tiptap_actors.errors import short_repr
from tiptap_actors.net.reports import REFUSAL_REASONS, RefusalReason

PROTOCOL = 3
"""The version of the protocol.

Raise it whenever a channel's packets or the messages change, or a limit that one side enforces on
the other.
"""

MAGIC = b"TTA\xff"
"""The first bytes of every packet that is not a channel's.

A channel's packet has its number there, and would take years of play to reach this one.
"""

# Each packet begins with five bytes, MAGIC and a letter, that say what it is.
_HELLO_PREFIX = MAGIC + b"H"
_CHALLENGE_PREFIX = MAGIC + b"C"
_JOIN_PREFIX = MAGIC + b"J"
_REFUSAL_PREFIX = MAGIC + b"R"

_TOKEN_BYTES = 16  # the length of every nonce, salt, cookie, tag, proof and ticket

_HELLO = struct.Struct("<5s16s32x")  # prefix, nonce, padding
_CHALLENGE = struct.Struct("<5s16s16s16s")  # prefix, salt, cookie, tag
# A Join is this body, and then the proof of the password, which is a tag over the whole body.
_JOIN_BODY = struct.Struct("<5s16s16s16s?16s")  # prefix, nonce, cookie, version, spectates, ticket
_JOIN_BYTES = _JOIN_BODY.size + _TOKEN_BYTES
_REFUSAL = struct.Struct("<5s16sB")  # prefix, tag, the reason's position in REFUSAL_REASONS

_STRETCHING_ROUNDS = 100_000  # the rounds of PBKDF2 that each guess at a password costs
_COOKIE_SECRET_BYTES = 32
_COOKIE_SECRET_SECONDS = 30
_MAX_REMEMBERED_JOINS = 1024


class Credentials:
    """The version and the password, which a host and its guests must have in common.

    `version_hash` covers both the game's version and `PROTOCOL`.
    """

    def __init__(self, version: str, password: str | None) -> None:
        if password is None:
            password = ""
        _check_text(version, "version")
        _check_text(password, "password")
        self.version_hash = _mac(str(PROTOCOL).encode(), _encode_text(version))
        self._password = _encode_text(password)

    def derive_password_key(self, salt: bytes) -> bytes:
        """Return the password key. This is slow on purpose, unless there is no password."""
        rounds = _STRETCHING_ROUNDS if self._password else 1
        if hasattr(hashlib, "pbkdf2_hmac"):
            return hashlib.pbkdf2_hmac("sha256", self._password, salt, rounds)
        return _pbkdf2(self._password, salt, rounds)


class Applicant(NamedTuple):
    """A guest whose address, password and version the handshake has proved."""

    session_key: bytes
    spectates: bool
    ticket: bytes  # empty unless the guest holds a ticket for seats in this match


class HandshakeResult(NamedTuple):
    """What the host should do about one packet of a handshake."""

    reply: bytes = b""  # the packet to send back, if there is one
    verdict: Applicant | RefusalReason | None = None  # None unless the packet is a new Join


class HostHandshake:
    """The host's side of the handshake, for all guests.

    `why_no_room` is asked about each guest that has passed the other checks. It returns a reason to
    refuse the guest, or None.
    """

    def __init__(
        self, credentials: Credentials, why_no_room: Callable[[Applicant], RefusalReason | None]
    ) -> None:
        self._why_no_room = why_no_room
        self._version_hash = credentials.version_hash
        self._salt = secrets.token_bytes(_TOKEN_BYTES)
        self._password_key = credentials.derive_password_key(self._salt)
        self._cookie_secret = b""  # the first packet makes one
        self._cookie_secret_expires_at = -math.inf
        self._replies_by_join: dict[bytes, bytes] = {}  # for the Joins that have been judged

    def answer(
        self, packet: bytes, sender: Hashable, now: float, tickets: Iterable[bytes]
    ) -> HandshakeResult:
        """Answer a Hello or a Join, and ignore any other packet. `tickets` are the valid ones."""
        self._renew_cookie_secret_if_due(now)
        if _is_packet(packet, _HELLO_PREFIX, _HELLO.size):
            _, nonce = _HELLO.unpack(packet)
            return HandshakeResult(reply=self._make_challenge(nonce, sender))
        if _is_packet(packet, _JOIN_PREFIX, _JOIN_BYTES):
            return self._answer_join(packet, sender, tickets)
        return HandshakeResult()

    def _renew_cookie_secret_if_due(self, now: float) -> None:
        """Change the secret when it is old, or when too many Joins are remembered.

        That makes every earlier cookie void, so the Joins that had them can be forgotten.
        """
        has_expired = now >= self._cookie_secret_expires_at
        if has_expired or len(self._replies_by_join) >= _MAX_REMEMBERED_JOINS:
            self._cookie_secret = secrets.token_bytes(_COOKIE_SECRET_BYTES)
            self._cookie_secret_expires_at = now + _COOKIE_SECRET_SECONDS
            self._replies_by_join.clear()

    def _answer_join(
        self, packet: bytes, sender: Hashable, tickets: Iterable[bytes]
    ) -> HandshakeResult:
        """Accept or refuse a Join, if it has a valid cookie and has not been judged before."""
        _, nonce, cookie, version_hash, spectates, ticket_proof = _JOIN_BODY.unpack_from(packet)
        if not hmac.compare_digest(cookie, self._make_cookie(nonce, sender)):
            return HandshakeResult(reply=self._make_challenge(nonce, sender))
        if packet in self._replies_by_join:
            return HandshakeResult(reply=self._replies_by_join[packet])

        ticket = _find_proved_ticket(tickets, ticket_proof, cookie)
        applicant = Applicant(_session_key(self._password_key, nonce), spectates, ticket)
        refusal = self._why_refuse(packet, version_hash, applicant)
        if refusal is None:
            self._replies_by_join[packet] = b""  # the guest's new channel will answer it
            return HandshakeResult(verdict=applicant)

        tag = _mac(nonce, packet)
        reply = _REFUSAL.pack(_REFUSAL_PREFIX, tag, REFUSAL_REASONS.index(refusal))
        self._replies_by_join[packet] = reply
        return HandshakeResult(reply, refusal)

    def _why_refuse(
        self, join: bytes, version_hash: bytes, applicant: Applicant
    ) -> RefusalReason | None:
        """Return the reason to refuse a Join, or None.

        The password comes first, so that a stranger learns nothing else about the match.
        """
        body = join[: _JOIN_BODY.size]
        password_proof = join[_JOIN_BODY.size :]
        if not hmac.compare_digest(password_proof, _mac(self._password_key, body)):
            return "password"
        if version_hash != self._version_hash:
            return "version"
        return self._why_no_room(applicant)

    def _make_challenge(self, nonce: bytes, sender: Hashable) -> bytes:
        cookie = self._make_cookie(nonce, sender)
        tag = _mac(nonce, self._salt + cookie)
        return _CHALLENGE.pack(_CHALLENGE_PREFIX, self._salt, cookie, tag)

    def _make_cookie(self, nonce: bytes, sender: Hashable) -> bytes:
        # An address may be any hashable value, so both its hash and its repr help to identify it.
        address = f"{hash(sender)} {sender!a}".encode()
        return _mac(self._cookie_secret, nonce + address)


class GuestHandshake:
    """The guest's side of one handshake.

    `request` is the packet to send in each frame, until the channel or a refusal answers. It is a
    Hello at first. A Challenge makes it a Join, and sets `session_key`. A Refusal sets `refusal`.
    """

    def __init__(self, credentials: Credentials, spectates: bool, ticket: str | None) -> None:
        self._credentials = credentials
        self._spectates = spectates
        if ticket is None:  # a Join always has a ticket's proof, and a random one matches nothing
            self._ticket = secrets.token_bytes(_TOKEN_BYTES)
        else:
            self._ticket = _parse_ticket(ticket)
        self._nonce = secrets.token_bytes(_TOKEN_BYTES)
        self._password_key = b""

        self.request = _HELLO.pack(_HELLO_PREFIX, self._nonce)
        self.session_key: bytes | None = None
        self.refusal: RefusalReason | None = None

    def receive(self, packet: bytes) -> None:
        """Take in a Challenge or a Refusal, and ignore any other packet."""
        if _is_packet(packet, _CHALLENGE_PREFIX, _CHALLENGE.size):
            self._receive_challenge(packet)
        elif _is_packet(packet, _REFUSAL_PREFIX, _REFUSAL.size):
            self._receive_refusal(packet)

    def ticket_text(self, old_ticket_honoured: bool) -> str:
        """Return the ticket that the host has for this guest's seats, now that it is admitted."""
        assert self.session_key is not None
        ticket = self._ticket if old_ticket_honoured else make_ticket(self.session_key)
        return ticket.hex()

    def _receive_challenge(self, packet: bytes) -> None:
        """Make the Join that answers a Challenge, if the Challenge is for this guest."""
        _, salt, cookie, tag = _CHALLENGE.unpack(packet)
        if not hmac.compare_digest(tag, _mac(self._nonce, salt + cookie)):
            return

        if not self._password_key:  # deriving it is slow, and a host's salt never changes
            self._password_key = self._credentials.derive_password_key(salt)
        self.session_key = _session_key(self._password_key, self._nonce)

        version_hash = self._credentials.version_hash
        ticket_proof = _mac(self._ticket, cookie)
        body = _JOIN_BODY.pack(
            _JOIN_PREFIX, self._nonce, cookie, version_hash, self._spectates, ticket_proof
        )
        self.request = body + _mac(self._password_key, body)

    def _receive_refusal(self, packet: bytes) -> None:
        """Note the reason in a Refusal, if the Refusal answers this guest's latest request."""
        _, tag, reason_number = _REFUSAL.unpack(packet)
        if not hmac.compare_digest(tag, _mac(self._nonce, self.request)):
            return
        if reason_number < len(REFUSAL_REASONS):
            self.refusal = REFUSAL_REASONS[reason_number]
        else:  # only a later release could know of that reason
            self.refusal = "version"


def make_ticket(session_key: bytes) -> bytes:
    """Return the ticket of a guest that gets new seats. Each side works it out for itself."""
    return _mac(session_key, b"ticket")


def _find_proved_ticket(tickets: Iterable[bytes], proof: bytes, cookie: bytes) -> bytes:
    """Return the ticket that a Join's proof was made from, or no bytes if it is none of these."""
    for ticket in tickets:
        if hmac.compare_digest(proof, _mac(ticket, cookie)):
            return ticket
    return b""


def _parse_ticket(text: str) -> bytes:
    """Return the ticket in a `guest.ticket`. Raises TypeError or ValueError for anything else."""
    _check_text(text, "ticket")
    try:
        ticket = bytes.fromhex(text)
    except ValueError:
        ticket = b""
    if len(ticket) != _TOKEN_BYTES:
        raise ValueError(f"ticket is {short_repr(text)}; it must be an earlier guest's `ticket`")
    return ticket


def _check_text(value: object, name: str) -> None:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {type(value).__name__}")


def _encode_text(text: str) -> bytes:
    """Return text as bytes that are the same however a keyboard has composed its accents."""
    return unicodedata.normalize("NFC", text).encode(errors="surrogatepass")


def _is_packet(packet: bytes, prefix: bytes, size: int) -> bool:
    return len(packet) == size and packet.startswith(prefix)


def _pbkdf2(password: bytes, salt: bytes, rounds: int) -> bytes:
    """Return what `hashlib.pbkdf2_hmac` does with SHA-256.

    A Python that was built without OpenSSL, as Pyodide is, lacks that function.
    """
    block = salt + (1).to_bytes(4)  # the key is only one block long, which PBKDF2 numbers 1
    key = 0
    for _ in range(rounds):
        block = hmac.digest(password, block, "sha256")
        key ^= int.from_bytes(block)
    return key.to_bytes(len(block))


def _session_key(password_key: bytes, nonce: bytes) -> bytes:
    return hmac.digest(password_key, b"session" + nonce, "sha256")


def _mac(key: bytes, data: bytes) -> bytes:
    """Return a code for `data` that only someone who has `key` can make: a shortened HMAC."""
    return hmac.digest(key, data, "sha256")[:_TOKEN_BYTES]
