"""The invitations of a host that was started with `--invite`.

An invitation has a short code, which the host's player passes to one guest. The link gets the code
from the mailbox server a little later, and then changes the invitation's status as the guest
connects. So the game looks at each invitation in every frame, and reports what has changed.
"""

from tiptap_actors.net import Host, InternetLink, Invitation


class Invitations:
    """All of a host's invitations. It begins with one for each empty seat."""

    def __init__(self, host: Host, link: InternetLink) -> None:
        self._link = link
        self._last_texts: dict[Invitation, str] = {}  # how each one read at the last `take_news`
        for _ in range(host.seats.count("empty")):
            self.add()

    @property
    def unused_codes(self) -> list[str]:
        return [
            invitation.code
            for invitation in self._last_texts
            if invitation.code and invitation.status == "waiting"
        ]

    def add(self) -> None:
        """Ask the link for one more invitation."""
        invitation = self._link.invite()
        self._last_texts[invitation] = ""

    def take_news(self) -> list[str]:
        """Return a line for each invitation that has changed since the last call.

        A failed invitation gets no line, because the host reports the failure as a notice.
        """
        lines = []
        for invitation, last_text in self._last_texts.items():
            text = str(invitation)
            self._last_texts[invitation] = text
            if text != last_text and invitation.code and invitation.status != "failed":
                lines.append(text)
        return lines
