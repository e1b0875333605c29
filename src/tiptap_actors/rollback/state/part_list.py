"""A `PartList` saves, hashes and notifies all of a state's parts together."""

from collections.abc import Mapping, Sequence
from typing import Any

from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback.objects.part import ObjectsPart
from tiptap_actors.rollback.parts import records
from tiptap_actors.rollback.parts.global_random import GlobalRandomPart
from tiptap_actors.rollback.parts.part import Part
from tiptap_actors.rollback.parts.records import OBJECTS
from tiptap_actors.rollback.parts.rosters import RosterPart
from tiptap_actors.rollback.step import events
from tiptap_actors.rollback.step.commands import Inputs
from tiptap_actors.roster.roster import Roster

_STEP_HOOKS = "begin_steps", "after_step", "end_steps"


class PartList:
    """A state's parts, in the order of their names. Snapshots and checksums use that order.

    `names` and `parts` list them all, and a list of `values` always has one value for each.
    `objects` is the objects part, or None if the state has no roots. `plain` has the other parts by
    name. `seed` is the hash with which each checksum begins. `with_after_load` lists the parts that
    have an `after_load` of their own.

    Whoever runs steps calls `begin_steps`, then `after_step` after each step, and then `end_steps`
    in a `finally`. Unless `has_step_hooks` is true those calls do nothing, and may be left out.
    """

    def __init__(self, plain: Mapping[str, Part], objects: ObjectsPart | None) -> None:
        self.plain = {name: plain[name] for name in sorted(plain)}
        self.objects = objects

        by_name = dict(plain)
        if objects is not None:
            by_name[OBJECTS] = objects
        self.names = sorted(by_name)
        self.parts = [by_name[name] for name in self.names]

        # The seed leaves out the name of the objects part. A state may have that part only because
        # its roster is of a subclass, which could add attributes. While the subclass adds none, the
        # checksum must be the same as with a plain Roster.
        self.seed = xxh3_64_intdigest("\n".join(self.plain).encode())

        self.with_after_load = [part for part in self.parts if _overrides(part, "after_load")]
        self._with_step_hooks = [
            part for part in self.parts if any(_overrides(part, hook) for hook in _STEP_HOOKS)
        ]
        self.has_step_hooks = bool(self._with_step_hooks)

    def current(self) -> list[Any]:
        """Return the live game's values, for use at once. They may share its memory."""
        return [part.current() for part in self.parts]

    def current_for_save(self) -> list[Any]:
        """Return the live game's values, from which `write` makes a snapshot for any launch.

        From the values that `current` gives, `write` makes only a timeline's snapshot.
        """
        objects = self.objects
        return [
            objects.capture_to_save() if part is objects else part.current() for part in self.parts
        ]

    def objects_value(self, values: Sequence[Any]) -> Any:
        """Return the objects part's value among `values`, or None if there is no such part."""
        if self.objects is None:
            return None
        return values[self.names.index(OBJECTS)]

    def rosters_in(self, values: Sequence[Any]) -> list[Roster]:
        """Return the live rosters that `values` have copies of, as parts or among the objects."""
        saved: list[object] = []
        for part in self.plain.values():
            if isinstance(part, RosterPart):
                saved.append(part.roster)
            else:  # a `CustomPart`'s owner may be a subclass of Roster with its own `snapshot`
                saved.append(getattr(part, "owner", None))

        capture = self.objects_value(values)
        if capture is not None:
            saved += [node.live for node in capture.nodes]
        return [live for live in saved if isinstance(live, Roster)]

    def write(self, values: Sequence[Any]) -> bytes:
        """Return the values as a snapshot. The objects part is left out if it holds nothing."""
        by_name = {}
        for name, part, value in zip(self.names, self.parts, values, strict=True):
            fields = part.fields(value)
            if fields or name in self.plain:
                by_name[name] = records.Record(part.type, fields)
        return records.write(by_name)

    def checksum(self, values: Sequence[Any]) -> int:
        """Return the checksum of the values: each part's digest is the seed of the next."""
        checksum = self.seed
        for index, part in enumerate(self.parts):
            checksum = part.digest(values[index], checksum)
        return checksum

    def after_load(self) -> None:
        """Tell the parts that all of them have been loaded."""
        for part in self.with_after_load:
            part.after_load()

    def isolate_global_random(self) -> None:
        """Give the game a private sequence of the `random` module, if that module is a part.

        Call this once the library, and not the game, is to run the steps. See `global_random`.
        """
        for part in self.plain.values():
            if isinstance(part, GlobalRandomPart):
                part.is_isolated = True

    def begin_steps(self) -> None:
        """Tell the parts that steps follow. If one raises, those before it get `end_steps`."""
        for index, part in enumerate(self._with_step_hooks):
            try:
                part.begin_steps()
            except BaseException:
                for begun in reversed(self._with_step_hooks[:index]):
                    begun.end_steps()
                raise

    def after_step(self) -> None:
        for part in self._with_step_hooks:
            part.after_step()

    def end_steps(self) -> None:
        for part in reversed(self._with_step_hooks):
            part.end_steps()

    def run_one_step(self, step: events.Step, inputs: Inputs) -> events.Events:
        """Run a step with all the calls that the parts expect around it, and return its events."""
        self.begin_steps()
        try:
            step_events = events.run_step(step, inputs)
            self.after_step()
        finally:
            self.end_steps()
        return step_events


def _overrides(part: Part, method: str) -> bool:
    """Return whether a part's class has its own version of one of `Part`'s methods."""
    return getattr(type(part), method) is not getattr(Part, method)
