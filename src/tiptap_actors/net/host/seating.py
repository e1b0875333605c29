"""The host records here which guest has each seat, and which ticket keeps it.

The host's own seats come first. Each of the others is in one of these conditions:

- *Free*: the next guest may have it. Before the start, that is every seat without a guest. After
  the start, it is only a seat that the host has reopened.
- *Taken*: a guest has it, and holds a ticket for it. All of a guest's seats share one ticket.
- *Reserved*: its guest has gone after the start, and only that guest's ticket can get it.
- *Closed*: its ticket was made void after the start, by a kick. Nobody can get it until the host
  reopens it.
"""

from tiptap_actors.net.host.guest_record import GuestRecord
from tiptap_actors.net.limits import MAX_SPECTATORS
from tiptap_actors.net.reports import RefusalReason
from tiptap_actors.net.transport.handshake import Applicant, make_ticket


class Seating:
    """The seats, tickets and spectators of a match. It only keeps records, and sends nothing."""

    def __init__(self, players: int, host_seats: int) -> None:
        self.has_started = False
        self.guest_seats = range(host_seats, players)
        self.guest_by_seat: dict[int, GuestRecord] = {}  # a guest that is catching up is here too
        self.seats_by_ticket: dict[bytes, tuple[int, ...]] = {}
        self.reopened_seats: set[int] = set()
        self.spectators: list[GuestRecord] = []  # the oldest first
        self.max_spectators = MAX_SPECTATORS

    @property
    def is_full(self) -> bool:
        """Whether every seat that is not the host's has a guest."""
        return len(self.guest_by_seat) == len(self.guest_seats)

    def why_no_room(self, applicant: Applicant, wanted_seats: int = 1) -> RefusalReason | None:
        """Return the reason to turn a guest away, or None if there is room for it.

        The handshake asks this before it is known how many seats the guest wants, and `why_refuse`
        asks again afterwards.
        """
        if applicant.spectates:
            return None if len(self.spectators) < self.max_spectators else "full"

        free_seats = len(self._free_seats())
        if applicant.ticket in self.seats_by_ticket or free_seats >= wanted_seats:
            return None
        # "reserved" tells the guest that it could get in if the host reopened some seats.
        if self.has_started and free_seats + len(self._seats_of_absent_players()) >= wanted_seats:
            return "reserved"
        return "full"

    def why_refuse(self, guest: GuestRecord) -> RefusalReason | None:
        """Return why a guest that has sent `Ready` cannot have what it asks for, or None.

        A guest that returns with a ticket may still have its earlier record in `guest_by_seat`. So
        a check against the other guests must leave out the ticket's seats.
        """
        wanted_seats = guest.request.local_players
        ticket_seats = self.ticket_seats(guest.applicant)
        if ticket_seats and len(ticket_seats) != wanted_seats:
            return "ticket"
        return self.why_no_room(guest.applicant, wanted_seats)

    def is_away(self, seat: int) -> bool:
        """Return whether a seat has no guest, or one that has been announced as silent."""
        guest = self.guest_by_seat.get(seat)
        return guest is None or guest.is_interrupted

    def ticket_seats(self, applicant: Applicant) -> tuple[int, ...]:
        """Return the seats that a guest's ticket keeps. A spectator's ticket counts for nothing."""
        if applicant.spectates:
            return ()
        return self.seats_by_ticket.get(applicant.ticket, ())

    def playing_guests(self) -> dict[int, GuestRecord]:
        """Return the guests whose inputs the match waits for, by seat."""
        return {
            seat: guest for seat, guest in self.guest_by_seat.items() if guest.phase == "playing"
        }

    def add(self, guest: GuestRecord, ticket_seats: tuple[int, ...]) -> None:
        """Take a guest in: as a spectator, to its `ticket_seats` if it has any, or to free seats.

        The caller must have checked that there is room.
        """
        applicant = guest.applicant
        if applicant.spectates:
            self.spectators.append(guest)
            return

        if ticket_seats:
            guest.seats = ticket_seats
            ticket = applicant.ticket
        else:
            guest.seats = self._choose_free_seats(guest.request.seat, guest.request.local_players)
            ticket = make_ticket(applicant.session_key)
        self.seats_by_ticket[ticket] = guest.seats
        for seat in guest.seats:
            self.guest_by_seat[seat] = guest
            self.reopened_seats.discard(seat)

    def remove(self, guest: GuestRecord) -> None:
        """Take a guest out. Its seats become free before the start, and reserved after it."""
        if guest in self.spectators:
            self.spectators.remove(guest)
        for seat in guest.seats:
            del self.guest_by_seat[seat]
            if not self.has_started:
                self.void_ticket(seat)

    def void_ticket(self, seat: int) -> tuple[int, ...]:
        """Make a seat's ticket void, if it has one, and return all the seats that it was for."""
        for ticket, seats in self.seats_by_ticket.items():
            if seat in seats:
                del self.seats_by_ticket[ticket]
                return seats
        return ()

    def _free_seats(self) -> list[int]:
        if self.has_started:
            return sorted(self.reopened_seats)
        return [seat for seat in self.guest_seats if seat not in self.guest_by_seat]

    def _choose_free_seats(self, preferred_seat: int | None, count: int) -> tuple[int, ...]:
        """Return `count` free seats, from the preferred one if it is free, and wrapping round."""
        free_seats = self._free_seats()
        first = free_seats.index(preferred_seat) if preferred_seat in free_seats else 0
        in_order = free_seats[first:] + free_seats[:first]
        return tuple(in_order[:count])

    def _seats_of_absent_players(self) -> list[int]:
        """Return the seats that a ticket keeps for a player who has gone or is silent."""
        seats_with_tickets = [seat for seats in self.seats_by_ticket.values() for seat in seats]
        return [seat for seat in seats_with_tickets if self.is_away(seat)]
