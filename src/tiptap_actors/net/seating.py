"""The host records here which guest has each seat, and which ticket keeps it.

Before the start, a seat that is left is free for anyone. After it, no seat is free: each is kept
for its ticket, or is closed because that ticket was made void. A guest's seats share one ticket.
"""

from tiptap_actors.net.handshake import Applicant, new_ticket
from tiptap_actors.net.limits import MAX_SPECTATORS
from tiptap_actors.net.member import Member
from tiptap_actors.net.reports import Refusal


class Seating:
    def __init__(self, players: int, host_seats: int) -> None:
        self.started = False
        self.guest_seats = range(host_seats, players)
        self.seated: dict[int, Member] = {}
        self.tickets: dict[bytes, tuple[int, ...]] = {}
        self._spectators: set[Member] = set()

    def has_room(self, applicant: Applicant, local_players: int = 1) -> bool:
        if applicant.spectates:
            return len(self._spectators) < MAX_SPECTATORS
        return applicant.ticket in self.tickets or len(self._free_seats()) >= local_players

    def kept_for(self, applicant: Applicant) -> tuple[int, ...]:
        """The seats of its ticket, if it has one."""
        return () if applicant.spectates else self.tickets.get(applicant.ticket, ())

    def refusal(self, member: Member) -> Refusal | None:
        """Why a guest that has loaded cannot have what it asks for."""
        wanted, kept = member.request.local_players, self.kept_for(member.applicant)
        if kept and len(kept) != wanted:
            return "ticket"
        return None if self.has_room(member.applicant, wanted) else "full"

    def add(self, member: Member, kept: tuple[int, ...]) -> None:
        """Take a guest in: as a spectator, to the seats of its ticket, or to free ones."""
        applicant, request = member.applicant, member.request
        if applicant.spectates:
            self._spectators.add(member)
            return
        free = self._free_seats()
        first = free.index(request.seat) if request.seat in free else 0
        member.seats = kept or tuple((free[first:] + free[:first])[: request.local_players])
        self.seated |= dict.fromkeys(member.seats, member)
        self.tickets[applicant.ticket if kept else new_ticket(applicant.key)] = member.seats

    def remove(self, member: Member) -> None:
        self._spectators.discard(member)
        for seat in member.seats:
            del self.seated[seat]
            if not self.started:
                self.void_ticket(seat)

    def void_ticket(self, seat: int) -> tuple[int, ...]:
        """Returns all the seats that the seat's ticket was for."""
        ticket = next((each for each, seats in self.tickets.items() if seat in seats), b"")
        return self.tickets.pop(ticket, ())

    def players(self) -> dict[int, Member]:
        """The guests whose inputs the match waits for, by seat."""
        return {seat: each for seat, each in self.seated.items() if each.phase == "playing"}

    def _free_seats(self) -> list[int]:
        return [] if self.started else [at for at in self.guest_seats if at not in self.seated]
