"""The host records here which guest has each seat, and which ticket keeps it.

Before the start, a seat that is left is free for anyone. After it, a seat is kept for its ticket,
or is closed because that ticket was made void, until the host reopens it. A guest's seats share one
ticket.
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
        self.reopened: set[int] = set()
        self.spectators: list[Member] = []  # the oldest first
        self.max_spectators = MAX_SPECTATORS

    def why_no_room(self, applicant: Applicant, local_players: int = 1) -> Refusal | None:
        """Return the reason to turn a guest away, or None if there is room for it."""
        if applicant.spectates:
            return None if len(self.spectators) < self.max_spectators else "full"
        free = len(self._free_seats())
        if applicant.ticket in self.tickets or free >= local_players:
            return None
        reserved = sum(self.is_away(seat) for seats in self.tickets.values() for seat in seats)
        return "reserved" if self.started and free + reserved >= local_players else "full"

    def is_away(self, seat: int) -> bool:
        """Whether a seat has no guest, or one that is silent."""
        return seat not in self.seated or self.seated[seat].interrupted

    def kept_for(self, applicant: Applicant) -> tuple[int, ...]:
        """The seats of its ticket, if it has one."""
        return () if applicant.spectates else self.tickets.get(applicant.ticket, ())

    def refusal(self, member: Member) -> Refusal | None:
        """Why a guest that has loaded cannot have what it asks for."""
        wanted, kept = member.request.local_players, self.kept_for(member.applicant)
        if kept and len(kept) != wanted:
            return "ticket"
        return self.why_no_room(member.applicant, wanted)

    def add(self, member: Member, kept: tuple[int, ...]) -> None:
        """Take a guest in: as a spectator, to the seats of its ticket, or to free ones."""
        applicant, request = member.applicant, member.request
        if applicant.spectates:
            self.spectators.append(member)
            return
        free = self._free_seats()
        first = free.index(request.seat) if request.seat in free else 0
        member.seats = kept or tuple((free[first:] + free[:first])[: request.local_players])
        self.reopened -= set(member.seats)
        self.seated |= dict.fromkeys(member.seats, member)
        self.tickets[applicant.ticket if kept else new_ticket(applicant.key)] = member.seats

    def remove(self, member: Member) -> None:
        if member in self.spectators:
            self.spectators.remove(member)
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
        if self.started:
            return sorted(self.reopened)
        return [seat for seat in self.guest_seats if seat not in self.seated]
