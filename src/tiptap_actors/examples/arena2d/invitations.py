"""A host that was started with `--invite` keeps its codes here, and tells its player of them."""

from tiptap_actors.net import Host, InternetLink, Invitation


class Invitations:
    """It begins with one for each seat that is empty."""

    def __init__(self, host: Host, link: InternetLink) -> None:
        self._link = link
        self._last_told: dict[Invitation, str] = {}
        for _ in range(host.seats.count("empty")):
            self.add()

    @property
    def codes(self) -> list[str]:
        """Those that nobody has used yet."""
        return [each.code for each in self._last_told if each.code and each.status == "waiting"]

    def add(self) -> None:
        self._last_told[self._link.invite()] = ""

    def news(self) -> list[str]:
        """Return a line for each invitation that has changed. A failure comes as a notice."""
        lines = []
        for invitation, last_told in self._last_told.items():
            line = self._last_told[invitation] = str(invitation)
            if line != last_told and invitation.code and invitation.status != "failed":
                lines.append(line)
        return lines
