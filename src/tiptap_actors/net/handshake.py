"""The handshake gives a guest and a host the key of their channel. It has four packets:

    guest  Hello      a random nonce, padded
    host   Challenge  a salt, and a cookie that only this host can make for that nonce and address
    guest  Join       nonce, cookie, what the guest wants, and proofs of its password and ticket
    host   Refusal    or else the first packet of a channel

- The host keeps nothing until a Join brings its cookie back, which proves that the sender receives
  at its address. No answer here is longer than its request.
- The host sends nothing that depends on the password until the guest has proved it.
- A Join is honoured once. The host remembers those it has answered until it changes the secret that
  its cookies are made from.
- The guest believes only answers that are tagged with its nonce. They may come from any address,
  since a host that has several may answer from another.

These layouts stay as they are in every release, so that any two can tell that they differ.
"""

import hashlib
import hmac
import secrets
import struct
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from tiptap_actors.errors import short_repr
from tiptap_actors.net.reports import REFUSALS, Refusal

PROTOCOL = 3
"""Raise this whenever a channel's packets or the messages change."""

MAGIC = b"TTA\xff"  # as the number of a channel's packet, it is years away
_HELLO = struct.Struct("<4sc16s32x")
_CHALLENGE = struct.Struct("<4sc16s16s16s")
_JOIN = struct.Struct("<4sc16s16s16s?16s")  # and then the proof of the password, over all of it
_REFUSAL = struct.Struct("<4sc16sB")

_TOKEN_BYTES = 16
_STRETCHING_ROUNDS = 100_000  # what each guess at a password costs
_SECRET_SECONDS = 30
_MAX_ANSWERED = 1024


class Credentials:
    """What both sides must have alike."""

    def __init__(self, version: str, password: str | None) -> None:
        for name, text in ("version", version), ("password", "" if password is None else password):
            if not isinstance(text, str):
                raise TypeError(f"{name} must be a str, not {type(text).__name__}")
        self.version = _token(str(PROTOCOL).encode(), _encoded(version))
        self._password = _encoded(password or "")

    def key(self, salt: bytes) -> bytes:
        rounds = _STRETCHING_ROUNDS if self._password else 1
        if hasattr(hashlib, "pbkdf2_hmac"):
            return hashlib.pbkdf2_hmac("sha256", self._password, salt, rounds)
        return _pbkdf2(self._password, salt, rounds)


class Applicant(NamedTuple):
    """A guest whose address, password and version are proved."""

    key: bytes
    spectates: bool
    ticket: bytes  # empty unless it holds one for a seat in this match


class HostHandshake:
    """The host's side."""

    def __init__(
        self, credentials: Credentials, why_no_room: Callable[[Applicant], Refusal | None]
    ) -> None:
        self._why_no_room = why_no_room
        self._version, self._salt = credentials.version, secrets.token_bytes(_TOKEN_BYTES)
        self._key = credentials.key(self._salt)
        self._secret, self._secret_until = b"", -float("inf")
        self._answered: dict[bytes, bytes] = {}  # each Join's answer

    def answer(
        self, packet: bytes, sender: Hashable, now: float, tickets: Iterable[bytes]
    ) -> tuple[bytes, Applicant | Refusal | None]:
        """What to send back, if anything, and the verdict on a Join that is new."""
        if now >= self._secret_until or len(self._answered) >= _MAX_ANSWERED:
            self._secret, self._secret_until = secrets.token_bytes(32), now + _SECRET_SECONDS
            self._answered.clear()
        if _is(packet, b"H", _HELLO.size):
            return self._challenge(_HELLO.unpack(packet)[2], sender), None
        if not _is(packet, b"J", _JOIN.size + _TOKEN_BYTES):
            return b"", None
        _, _, nonce, cookie, version, spectates, ticket_proof = _JOIN.unpack_from(packet)
        if not hmac.compare_digest(cookie, self._cookie(nonce, sender)):
            return self._challenge(nonce, sender), None
        if packet in self._answered:
            return self._answered[packet], None
        held = (each for each in tickets if hmac.compare_digest(ticket_proof, _token(each, cookie)))
        applicant = Applicant(_session_key(self._key, nonce), spectates, next(held, b""))
        refusal: Refusal
        if not hmac.compare_digest(packet[_JOIN.size :], _token(self._key, packet[: _JOIN.size])):
            refusal = "password"
        elif version != self._version:
            refusal = "version"
        elif no_room := self._why_no_room(applicant):
            refusal = no_room
        else:
            self._answered[packet] = b""
            return b"", applicant
        reply = _REFUSAL.pack(MAGIC, b"R", _token(nonce, packet), REFUSALS.index(refusal))
        self._answered[packet] = reply
        return reply, refusal

    def _challenge(self, nonce: bytes, sender: Hashable) -> bytes:
        salt, cookie = self._salt, self._cookie(nonce, sender)
        return _CHALLENGE.pack(MAGIC, b"C", salt, cookie, _token(nonce, salt + cookie))

    def _cookie(self, nonce: bytes, sender: Hashable) -> bytes:
        return _token(self._secret, nonce + f"{hash(sender)} {sender!a}".encode())


class GuestHandshake:
    """The guest's side. It sends `request` each frame, until the channel or a refusal answers."""

    def __init__(self, credentials: Credentials, spectates: bool, ticket: str | None) -> None:
        self._credentials, self._spectates = credentials, spectates
        self._ticket = secrets.token_bytes(_TOKEN_BYTES) if ticket is None else _parsed(ticket)
        self._nonce = secrets.token_bytes(_TOKEN_BYTES)
        self._password_key = b""
        self.request = _HELLO.pack(MAGIC, b"H", self._nonce)
        self.key: bytes | None = None
        self.refusal: Refusal | None = None

    def hear(self, packet: bytes) -> None:
        if _is(packet, b"C", _CHALLENGE.size):
            nonce, (_, _, salt, cookie, tag) = self._nonce, _CHALLENGE.unpack(packet)
            if hmac.compare_digest(tag, _token(nonce, salt + cookie)):
                self._password_key = self._password_key or self._credentials.key(salt)
                self.key = _session_key(self._password_key, nonce)
                request = self._credentials.version, self._spectates, _token(self._ticket, cookie)
                join = _JOIN.pack(MAGIC, b"J", nonce, cookie, *request)
                self.request = join + _token(self._password_key, join)
        elif _is(packet, b"R", _REFUSAL.size):
            _, _, tag, reason = _REFUSAL.unpack(packet)
            if hmac.compare_digest(tag, _token(self._nonce, self.request)):
                self.refusal = REFUSALS[reason] if reason < len(REFUSALS) else "version"

    def ticket(self, honoured: bool) -> str:
        """The ticket that the host now has for this guest's seat."""
        assert self.key is not None
        return (self._ticket if honoured else new_ticket(self.key)).hex()


def new_ticket(key: bytes) -> bytes:
    """Each side works it out, so that it never crosses the network."""
    return _token(key, b"ticket")


def _pbkdf2(password: bytes, salt: bytes, rounds: int) -> bytes:
    """The same key, for a Python that was built without OpenSSL, as Pyodide is."""
    block, key = salt + (1).to_bytes(4), 0
    for _ in range(rounds):
        block = hmac.digest(password, block, "sha256")
        key ^= int.from_bytes(block)
    return key.to_bytes(len(block))


def _parsed(ticket: str) -> bytes:
    if not isinstance(ticket, str):
        raise TypeError(f"ticket must be a str, not {type(ticket).__name__}")
    try:
        if len(parsed := bytes.fromhex(ticket)) == _TOKEN_BYTES:
            return parsed
    except ValueError:
        pass
    raise ValueError(f"ticket is {short_repr(ticket)}; it must be an earlier guest's `ticket`")


def _encoded(text: str) -> bytes:
    """Alike however a keyboard composes its accents."""
    return unicodedata.normalize("NFC", text).encode(errors="surrogatepass")


def _is(packet: bytes, letter: bytes, size: int) -> bool:
    return len(packet) == size and packet.startswith(MAGIC + letter)


def _session_key(password_key: bytes, nonce: bytes) -> bytes:
    return hmac.digest(password_key, b"session" + nonce, "sha256")


def _token(key: bytes, data: bytes) -> bytes:
    return hmac.digest(key, data, "sha256")[:_TOKEN_BYTES]
