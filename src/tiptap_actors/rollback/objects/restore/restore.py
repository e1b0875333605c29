"""A `Restore` takes a restore plan through the steps that change the game.

`ObjectsPart` and the State call its methods in this order:

1. `write_objects` writes the objects, and the pixels of painted images.
2. `objects_with_hooks` gives the objects whose `__rollback_loaded__` must then run.
3. `check_hooks_set_attributes` follows the hooks, if `depends_on_hooks` says that it is needed.
4. `warning_messages` gives whatever the user must be warned of.

Steps 1 and 3 can still refuse the snapshot. `ObjectsPart` then undoes the restore, with
`undo_pixel_writes`, the capture `unreached_before`, and its own capture of the game.
"""

from tiptap_actors.rollback.objects.capture.nodes import MISSING, Capture
from tiptap_actors.rollback.objects.capture.walker import capture_of
from tiptap_actors.rollback.objects.restore.assets import PixelWrite
from tiptap_actors.rollback.objects.restore.attributes import missing_attribute_message
from tiptap_actors.rollback.objects.restore.execution import PlanExecutor
from tiptap_actors.rollback.objects.restore.plan import RestorePlan
from tiptap_actors.rollback.objects.restore.warning_messages import collect_warnings
from tiptap_actors.rollback.objects.search import own_attribute


class Restore:
    """One restore of a game's objects, from its plan to its warnings."""

    def __init__(self, plan: RestorePlan) -> None:
        self.plan = plan
        self.unreached_before = capture_of(plan.game.unreached_nodes)
        """A capture, for an undo, of the objects to be written that the game no longer holds."""
        self.capture_after = Capture()
        """The capture of the game once it has been written. `ObjectsPart` sets this."""
        self._pixels_to_undo: list[PixelWrite] = []

    def write_objects(self) -> None:
        """Write the saved objects and pixels. This may raise SnapshotError when it is half done."""
        PlanExecutor(self.plan).execute()
        self.plan.for_each_entry(self.plan.assets.pixel_writes, self._write_pixels)

    def undo_pixel_writes(self) -> None:
        """Give each image that this restore has written the pixels that it had before."""
        while self._pixels_to_undo:
            image, adapter, picture = self._pixels_to_undo.pop()
            adapter.paint(image, picture)

    def objects_with_hooks(self) -> list[object]:
        """Return the objects whose `__rollback_loaded__` must run."""
        nodes = list(self.plan.nodes.values())
        if self.plan.starting_values is not None:
            nodes += self.plan.starting_values.nodes.values()
        return [node.live for node in nodes if node.info.has_hook]

    def depends_on_hooks(self) -> bool:
        """Return whether an object lacks an attribute that only its hook can give it."""
        return bool(self.plan.attribute_fitter.left_to_hooks)

    def check_hooks_set_attributes(self) -> None:
        """Raise SnapshotError if a hook has not set an attribute that the snapshot lacks."""
        for entry_number, key in self.plan.attribute_fitter.left_to_hooks:
            node = self.plan.nodes.get(entry_number)
            if node and own_attribute(node.live, key) is MISSING:
                raise self.plan.error_for(entry_number, missing_attribute_message(key))

    def warning_messages(self) -> list[str]:
        """Return the text of each `RestoreWarning` to give. The hooks must have run."""
        return collect_warnings(self.plan, self.capture_after)

    def _write_pixels(self, entry_number: int) -> None:
        """Give an entry's image its saved pixels, and keep its present ones for an undo."""
        image, adapter, saved_picture = self.plan.assets.pixel_writes[entry_number]
        present_picture = adapter.picture(image)
        if present_picture != saved_picture:
            self._pixels_to_undo.append(PixelWrite(image, adapter, present_picture))
            adapter.paint(image, saved_picture)
