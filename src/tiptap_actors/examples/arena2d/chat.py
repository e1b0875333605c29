"""Players chat in lines of text, and the host kicks a player by typing `/kick NAME`.

Messages reach each peer at another tick, so nothing here touches the world.
"""

from collections import deque

from tiptap_actors.net import Host, Notice, Peer

from . import printable, tell
from .settings import NAMES, TICKS_PER_SECOND

MAX_LETTERS = 80
LINES_SHOWN = 6
SHOWN_FRAMES = 10 * TICKS_PER_SECOND


class Chat:
    def __init__(self, peer: Peer) -> None:
        self._peer, self._frame = peer, 0
        self._lines: deque[tuple[int, str]] = deque(maxlen=LINES_SHOWN)

    @property
    def can_speak(self) -> bool:
        is_spectator = self._peer.player is None and not isinstance(self._peer, Host)
        return self._peer.status != "ended" and not is_spectator

    @property
    def hint(self) -> str:
        """What to show while the line that is being typed is empty."""
        return "say something" + ", or /kick NAME" * isinstance(self._peer, Host)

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
            case [word, *names] if word.lower() == "/kick":
                self._kick(" ".join(names).capitalize())
            case _ if self._peer.send(line.encode(errors="replace")):
                self._show_said(self._peer.player, line)
            case _ if self.can_speak:
                self._show("not sent: the others have yet to get your earlier lines")

    def _kick(self, name: str) -> None:
        peer = self._peer
        guests = [NAMES[seat] for seat in range(len(peer.seats)) if seat not in peer.local_seats]
        if not isinstance(peer, Host):
            self._show("only the host can kick")
        elif name in guests:
            peer.kick(NAMES.index(name))
        else:
            self._show(f"the guests' seats are: {', '.join(guests) or 'none'}")

    def _show_said(self, seat: int | None, text: str) -> None:
        # Another program could send anything, such as a NUL, which pygame refuses to draw.
        self._show(
            f"{'the host' if seat is None else NAMES[seat]}: {printable(text)[:MAX_LETTERS]}"
        )

    def _show(self, line: str) -> None:
        tell(line)
        self._lines.append((self._frame, line))
