"""Players chat in lines of text, and the host types commands in the same place.

`/kick NAME` removes a player, and `/reopen NAME` gives an empty seat to whoever comes next. With
`--invite`, `/invite` gets another code. A new command needs a branch in `Chat.enter`, and a mention
in `Chat.hint`.

A line goes out through `Peer.send`, and comes to the others as a notice. It reaches each peer at a
different tick, so nothing here touches the world.
"""

from collections import deque
from typing import NamedTuple

from tiptap_actors.net import Host, Notice, Peer

from . import escape_unprintable, print_message
from .invitations import Invitations
from .settings import NAMES, TICKS_PER_SECOND

MAX_LETTERS = 80  # in one line
LINES_KEPT = 6
RECENT_FRAMES = 10 * TICKS_PER_SECOND  # how long a line stays on the screen


class _Line(NamedTuple):
    frame: int  # when it was added
    text: str


class Chat:
    """One peer's latest lines of chat. Only a host with `--invite` has `invitations`."""

    def __init__(self, peer: Peer, invitations: Invitations | None = None) -> None:
        self._peer = peer
        self._invitations = invitations
        self._frame = 0
        self._lines: deque[_Line] = deque(maxlen=LINES_KEPT)

    @property
    def can_speak(self) -> bool:
        """Whether this peer may send lines. A guest needs a seat for that, and a host does not."""
        is_spectator = self._peer.player is None and not isinstance(self._peer, Host)
        return self._peer.status != "ended" and not is_spectator

    @property
    def hint(self) -> str:
        """The text to show while the line that is being typed is empty."""
        hint = "say something"
        if isinstance(self._peer, Host):
            hint += ", or /kick NAME, /reopen NAME"
            if self._invitations:
                hint += ", /invite"
        return hint

    def lines(self, include_old: bool = False) -> list[str]:
        """Return the recent lines, or all that are kept, with the oldest first."""
        return [
            line.text
            for line in self._lines
            if include_old or self._frame - line.frame < RECENT_FRAMES
        ]

    def update(self, notices: list[Notice]) -> None:
        """Age the lines by a frame, and show the messages among that frame's notices."""
        self._frame += 1
        for notice in notices:
            if notice.data is not None:
                self._show_speech(notice.player, notice.data.decode(errors="replace"))

    def enter(self, line: str) -> None:
        """Act on a line that was typed here: run it if it is a command, and otherwise send it."""
        words = line.split()
        if not words:
            return
        command = words[0].lower()
        argument = " ".join(words[1:])

        if command == "/kick":
            self._kick(argument.capitalize())
        elif command == "/reopen":
            self._reopen(argument.capitalize())
        elif command == "/invite" and not argument:
            self._invite()
        else:
            self._say(line)

    def _say(self, line: str) -> None:
        """Send a line to the other peers, and show it here, since it does not come back."""
        was_sent = self._peer.send(line.encode(errors="replace"))
        if was_sent:
            self._show_speech(self._peer.player, line)
        elif self.can_speak:
            self._show("not sent: the others have yet to get your earlier lines")

    def _kick(self, name: str) -> None:
        """Remove the guest who has the named seat, with its partner if two share a keyboard.

        A wrong name, or a peer that is not the host, gets a line that says so. If the seat is
        empty, nothing happens.
        """
        if not isinstance(self._peer, Host):
            self._show("only the host can kick")
            return
        seat = self._find_guest_seat(name)
        if seat is not None:
            self._peer.kick(seat)

    def _reopen(self, name: str) -> None:
        """Offer the named guest's seat to the next guest, or show why that cannot be done.

        A seat stays reserved for the guest who left it, so nobody else can take it until it is
        reopened. A guest who still has the seat, but has gone silent, loses it at once.
        """
        if not isinstance(self._peer, Host):
            self._show("only the host can reopen")
            return
        seat = self._find_guest_seat(name)
        if seat is None:
            return
        if self._peer.reopen(seat):
            self._show(f"{name}'s seat is open to the next guest")
        else:
            self._show(f"{name} is still here")

    def _invite(self) -> None:
        if self._invitations:
            self._invitations.add()
        else:
            self._show("only a host that was started with --invite has codes")

    def _find_guest_seat(self, name: str) -> int | None:
        """Return the guest's seat that has this name, or else list the names and return None."""
        all_seats = range(len(self._peer.seats))
        guest_names = [NAMES[seat] for seat in all_seats if seat not in self._peer.local_seats]
        if name in guest_names:
            return NAMES.index(name)
        self._show(f"the guests' seats are: {', '.join(guest_names) or 'none'}")
        return None

    def _show_speech(self, seat: int | None, text: str) -> None:
        """Show what a player said. `seat` is None for a host that does not play."""
        speaker = "the host" if seat is None else NAMES[seat]
        # Another program could send anything, such as a NUL, which pygame refuses to draw.
        safe_text = escape_unprintable(text)[:MAX_LETTERS]
        self._show(f"{speaker}: {safe_text}")

    def _show(self, text: str) -> None:
        """Print a line in the terminal, and keep it for the window."""
        print_message(text)
        self._lines.append(_Line(self._frame, text))
