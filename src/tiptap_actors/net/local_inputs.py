"""This module turns the values and commands of this peer's players into their seats' inputs."""

from tiptap_actors.net.match import Match
from tiptap_actors.net.messages import Input
from tiptap_actors.net.reports import FrameReport
from tiptap_actors.rollback.step.commands import fit_one_input


class LocalInputs:
    def __init__(self) -> None:
        self.seats: tuple[int, ...] = ()
        self.values: tuple[int, ...] = ()  # this frame's, one for each seat
        self.delay: int | None = None  # a guest has none until it or the host sets one
        self._commands: dict[int, tuple[bytes, ...]] = {}  # for each seat's next input

    def add_command(self, seat: int, data: bytes) -> bool:
        """Returns whether the seat's next input has room for it."""
        commands = (*self._commands.get(seat, ()), data)
        if fits := fit_one_input(commands):
            self._commands[seat] = commands
        return fits

    def forget_commands(self) -> None:
        self._commands.clear()

    def take(self, match: Match, report: FrameReport) -> list[Input]:
        """The inputs that are due before the next step. After a shorter delay, none may be."""
        due, tick = [], match.timeline.tick + (self.delay or 0)
        for at, seat in enumerate(self.seats):
            gap = tick - match.counts[seat]
            if gap > 0:  # a longer delay leaves one, in which the last value holds
                due += [Input(seat, 0)] * gap
            if gap >= 0:
                change = self.values[at] ^ match.latest[seat]
                due.append(Input(seat, change, self._commands.pop(seat, ())))
                report.input_taken = True
        return due
