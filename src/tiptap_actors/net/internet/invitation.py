"""An invitation is the game's view of one tunnel: its code, and how far it has got."""

import re
from typing import Literal

from tiptap_actors.errors import short_repr
from tiptap_actors.net.reports import LinkFailure, LinkReason

# A code is a number and two words. `_WormholeClient.open` in `mailbox` asks for that many words.
_CODE = re.compile(r"[0-9]{1,9}-[a-z]{1,30}-[a-z]{1,30}")
_LETTERS_AND_DIGITS = re.compile(r"[^\W_]+")


class Invitation:
    """A code that admits one guest, once. Get one from `InternetLink.invite`.

    The link's thread keeps it up to date. `str(invitation)` is a line to show to the host.
    """

    __rollback_skip__ = True

    def __init__(self, code: str | None = None) -> None:
        self.code = code
        """What the guest must type. It is None until the mailbox server has answered."""
        self.status: Literal["waiting", "connecting", "connected", "failed"] = "waiting"
        """It is "waiting" until someone types the code, and "connecting" until there is a route."""
        self.relayed = False
        """Whether the route goes through the relay."""
        self.failure: LinkFailure | None = None
        """Why the link has given up, once the status is "failed"."""

    @property
    def reason(self) -> LinkReason | None:
        """Why it has failed: "mailbox", "code" or "route"."""
        return self.failure.reason if self.failure else None

    def __str__(self) -> str:
        if self.failure:
            return str(self.failure.notice())
        if self.status == "waiting":
            return f"the code is {self.code}" if self.code else "asking for a code"
        if self.status == "connecting":
            return "looking for a route"
        return "connected through the relay" if self.relayed else "connected directly"

    def __repr__(self) -> str:
        return f"<Invitation, {self.status}>"


def parse_code(typed: str) -> str:
    """Return a code as the host has it, whatever capitals, spaces and dashes it was typed with.

    Raises ValueError unless it is a number and two words.
    """
    words = _LETTERS_AND_DIGITS.findall(typed.lower())
    code = "-".join(words)
    if not _CODE.fullmatch(code):
        raise ValueError(
            f"the code is {short_repr(typed)}; it must be a number and two words, "
            "like 7-guitar-harbour"
        )
    return code
