"""The latest saved states, in memory that is allocated once."""

from tiptap_actors.rollback.state import State


class Ring:
    """Holds `size` consecutive ticks; saving one overwrites the tick `size` before it."""

    def __init__(self, state: State, size: int) -> None:
        self.state, self.size = state, size
        self.parts = state._parts
        slots = [part.slots(size) for part in self.parts]
        self.frames = [[of_part[at] for of_part in slots] for at in range(size)]

    def save(self, tick: int) -> None:
        frame = self.frames[tick % self.size]
        for at in range(len(frame)):
            frame[at] = self.parts[at].save(frame[at])

    def load(self, tick: int) -> None:
        frame = self.frames[tick % self.size]
        for at in range(len(frame)):
            self.parts[at].load(frame[at])

    def checksum(self, tick: int) -> int:
        return self.state._digest(self.frames[tick % self.size])

    def snapshot(self, tick: int) -> bytes:
        return self.state._write(self.frames[tick % self.size])
