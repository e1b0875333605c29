"""`Servers` names the servers that an `InternetLink` may contact. None has a default."""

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
        match self.login:
            case None:
                pass
            case tuple((str(), str())) if self.turn is None:
                raise ValueError("login is for a relay, so it needs turn")
            case tuple((str(), str())):
                pass
            case _:
                raise ValueError("login must be like ('user', 'password')")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the servers from one line of text, such as an option or a setting.

        The text has up to three URLs, with spaces between them, as in
        `ws://example.org:4000/v1 stun:example.org turn:user:password@example.org`. The last two use
        port 3478 unless they give another. Raises ValueError for anything else.
        """
        given: dict[str, Any] = {}
        for word in text.split():
            scheme, _, rest = word.partition(":")
            name = "mailbox" if scheme in ("ws", "wss") else scheme
            if name not in ("mailbox", "stun", "turn") or name in given:
                raise ValueError(f"name each server once, as in {_EXAMPLE!r}")
            if name == "mailbox":
                given[name] = word
                continue
            url = _split("//" + rest.removeprefix("//"), name)
            given[name] = url.hostname, url.port or _STUN_PORT
            if name == "turn" and url.username is not None:
                given["login"] = unquote(url.username), unquote(url.password or "")
        if "mailbox" not in given:
            raise ValueError(f"the servers must include a mailbox, as in {_EXAMPLE!r}")
        return cls(**given)


def _split(text: str, name: str) -> SplitResult:
    """Split a URL that has a host. The error does not repeat it, since it may hold a password."""
    try:
        url = urlsplit(text)
        if url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    raise ValueError(f"the {name} server needs a name, and any port must be 1 to 65535")


def _check_mailbox(url: object) -> None:
    if not isinstance(url, str) or not url.startswith(("ws://", "wss://")):
        example = "ws://example.org:4000/v1"
        raise ValueError(f"mailbox is {short_repr(url)}; it must be like {example!r}")
    _split(url, "mailbox")


def _check_address(address: object, name: str) -> None:
    match address:
        case None:
            pass
        case tuple((str(host), int(port))) if host and 0 < port <= 65535:
            pass
        case _:
            example = "example.org", _STUN_PORT
            raise ValueError(f"{name} is {short_repr(address)}; it must be like {example}")
