"""`Servers` names the servers that an `InternetLink` may contact. There are no defaults."""

from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import SplitResult, unquote, urlsplit

from tiptap_actors.errors import short_repr

_STUN_PORT = 3478
_EXAMPLE = "ws://example.org:4000/v1 stun:example.org turn:user:password@example.org"


@dataclass(frozen=True)
class Servers:
    """The servers that help a host and its guests to find each other.

    `mailbox` is the URL of a magic-wormhole mailbox server, where they meet. `stun` is the
    `(name, port)` of a server that tells each machine its public address. `turn` is that of a relay
    for when there is no direct route, and `login` is its `(user, password)`. A relay also does the
    job of `stun`, if that is not given.
    """

    __rollback_skip__ = True

    mailbox: str
    stun: tuple[str, int] | None = None
    turn: tuple[str, int] | None = None
    login: tuple[str, str] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        _check_mailbox(self.mailbox)
        _check_address(self.stun, "stun")
        _check_address(self.turn, "turn")
        _check_login(self.login)
        if self.login is not None and self.turn is None:
            raise ValueError("login is for a relay, so it needs turn")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the servers from one line of text, such as an option or a setting.

        The text has up to three URLs, with spaces between them, as in
        `ws://example.org:4000/v1 stun:example.org turn:user:password@example.org`. The last two use
        port 3478 unless they give another. Raises ValueError for anything else.
        """
        fields: dict[str, Any] = {}
        for word in text.split():
            scheme, _, after_scheme = word.partition(":")
            name = "mailbox" if scheme in ("ws", "wss") else scheme
            if name not in ("mailbox", "stun", "turn") or name in fields:
                raise ValueError(f"name each server once, as in {_EXAMPLE!r}")
            if name == "mailbox":
                fields[name] = word
                continue

            # These URLs usually have no "//", without which `urlsplit` finds no hostname.
            url = _split_url("//" + after_scheme.removeprefix("//"), name)
            fields[name] = url.hostname, url.port or _STUN_PORT
            if name == "turn" and url.username is not None:
                fields["login"] = unquote(url.username), unquote(url.password or "")

        if "mailbox" not in fields:
            raise ValueError(f"the servers must include a mailbox, as in {_EXAMPLE!r}")
        return cls(**fields)


def _split_url(text: str, name: str) -> SplitResult:
    """Return the parts of the URL of the server called `name`.

    Raises ValueError if it has no hostname or a bad port. The error does not repeat the URL, since
    that may hold a password.
    """
    try:
        url = urlsplit(text)
        if url.hostname and url.port != 0:
            return url
    except ValueError:  # from `urlsplit`, or from reading a port that is not valid
        pass
    raise ValueError(f"the {name} server needs a name, and any port must be 1 to 65535")


def _check_mailbox(url: object) -> None:
    """Raise ValueError unless `url` is a WebSocket URL with a hostname."""
    if not isinstance(url, str) or not url.startswith(("ws://", "wss://")):
        example = "ws://example.org:4000/v1"
        raise ValueError(f"mailbox is {short_repr(url)}; it must be like {example!r}")
    _split_url(url, "mailbox")


def _check_address(address: object, name: str) -> None:
    """Raise ValueError unless the argument called `name` is None or a server's `(name, port)`."""
    match address:
        case None:
            pass
        case tuple((str(hostname), int(port))) if hostname and 0 < port <= 65535:
            pass
        case _:
            example = "example.org", _STUN_PORT
            raise ValueError(f"{name} is {short_repr(address)}; it must be like {example}")


def _check_login(login: object) -> None:
    """Raise ValueError unless `login` is None or a `(user, password)`."""
    match login:
        case None | tuple((str(), str())):
            pass
        case _:
            raise ValueError("login must be like ('user', 'password')")
