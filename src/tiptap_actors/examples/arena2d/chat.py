"""Players chat in lines of text, and the host gives orders in the same place.

`/kick NAME` removes a player, and `/reopen NAME` gives an empty seat to whoever comes next. With
`--invite`, `/invite` gets another code.

Messages reach each peer at another tick, so nothing here touches the world.
"""

from collections import deque

from tiptap_actors.net import Host, Notice, Peer

from . import printable, tell
from .invitations import Invitations
from .settings import NAMES, TICKS_PER_SECOND

MAX_LETTERS = 80
LINES_SHOWN = 6
SHOWN_FRAMES = 10 * TICKS_PER_SECOND


class Chat:
    def __init__(self, peer: Peer, invitations: Invitations | None = None) -> None:
        self._peer, self._frame = peer, 0
        self._invitations = invitations
        self._lines: deque[tuple[int, str]] = deque(maxlen=LINES_SHOWN)

    @property
    def can_speak(self) -> bool:
        is_spectator = self._peer.player is None and not isinstance(self._peer, Host)
        return self._peer.status != "ended" and not is_spectator

    @property
    def hint(self) -> str:
        """What to show while the line that is being typed is empty."""
        if not isinstance(self._peer, Host):
            return "say something"
        return "say something, or /kick NAME, /reopen NAME" + ", /invite" * bool(self._invitations)

    def lines(self, old_too: bool = False) -> list[str]:
        return [line for at, line in self._lines if old_too or self._frame - at < SHOWN_FRAMES]

    def note(self, notices: list[Notice]) -> None:
        """Call once a frame."""
        self._frame += 1
        for notice in notices:
            if notice.data is not None:
                self._show_said(notice.player, notice.data.decode(errors="replace"))

    def enter(self, line: str) -> None:
        """Act on a line that was typed here."""
        match line.split():
            case []:
                pass
            case [word, *names] if word.lower() in ("/kick", "/reopen"):
                self._order(word.lower().removeprefix("/"), " ".join(names).capitalize())
            case [word] if word.lower() == "/invite":
                self._invite()
            case _ if self._peer.send(line.encode(errors="replace")):
                self._show_said(self._peer.player, line)
            case _ if self.can_speak:
                self._show("not sent: the others have yet to get your earlier lines")

    def _invite(self) -> None:
        if self._invitations:
            self._invitations.add()
        else:
            self._show("only a host that was started with --invite has codes")

    def _order(self, verb: str, name: str) -> None:
        peer = self._peer
        guests = [NAMES[seat] for seat in range(len(peer.seats)) if seat not in peer.local_seats]
        if not isinstance(peer, Host):
            self._show(f"only the host can {verb}")
        elif name not in guests:
            self._show(f"the guests' seats are: {', '.join(guests) or 'none'}")
        elif verb == "kick":
            peer.kick(NAMES.index(name))
        elif peer.reopen(NAMES.index(name)):
            self._show(f"{name}'s seat is open to the next guest")
        else:
            self._show(f"{name} is still here")

    def _show_said(self, seat: int | None, text: str) -> None:
        # Another program could send anything, such as a NUL, which pygame refuses to draw.
        self._show(
            f"{'the host' if seat is None else NAMES[seat]}: {printable(text)[:MAX_LETTERS]}"
        )

    def _show(self, line: str) -> None:
        tell(line)
        self._lines.append((self._frame, line))
