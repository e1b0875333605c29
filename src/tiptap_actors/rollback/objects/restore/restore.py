"""A `Restore` is one snapshot on its way into a game, from its plan to its warnings."""

from tiptap_actors.rollback.objects.capture.nodes import MISSING, Frame
from tiptap_actors.rollback.objects.capture.walker import frame_of
from tiptap_actors.rollback.objects.restore.assets import Painting
from tiptap_actors.rollback.objects.restore.filling import Filling
from tiptap_actors.rollback.objects.restore.left_behind import warnings_after
from tiptap_actors.rollback.objects.restore.patches import lacking_attribute
from tiptap_actors.rollback.objects.restore.plan import RestorePlan
from tiptap_actors.rollback.objects.search import own_attribute


class Restore:
    def __init__(self, plan: RestorePlan) -> None:
        self.plan = plan
        self.beyond = frame_of(plan.game.beyond)
        """What will be written although the game does not reach it, as it was before."""
        self.after = Frame()
        """The game once it has been filled in."""
        self._painted_over: list[Painting] = []

    def fill_in(self) -> None:
        """Write the saved objects and pixels. It may raise SnapshotError when it is half done."""
        Filling(self.plan).apply()
        self.plan.each(self.plan.assets.paintings, self._paint)

    def unpaint(self) -> None:
        """Give each image that `fill_in` has painted the pixels that it had before."""
        while self._painted_over:
            image, adapter, picture = self._painted_over.pop()
            adapter.paint(image, picture)

    def with_hooks(self) -> list[object]:
        """Return the objects whose `__rollback_loaded__` must run."""
        plans = filter(None, (self.plan, self.plan.starting_values))
        return [node.live for plan in plans for node in plan.nodes.values() if node.info.has_hook]

    def waits_for_hooks(self) -> bool:
        """Return whether an object lacks an attribute that only its hook can give it."""
        return bool(self.plan.patches.left_to_hooks)

    def check_hooks(self) -> None:
        """Raise SnapshotError if a hook has not set an attribute that the snapshot lacks."""
        for at, key in self.plan.patches.left_to_hooks:
            node = self.plan.nodes.get(at)
            if node and own_attribute(node.live, key) is MISSING:
                raise self.plan.refusal(at, lacking_attribute(key))

    def warnings(self) -> list[str]:
        return warnings_after(self.plan, self.after)

    def _paint(self, at: int) -> None:
        painting = self.plan.assets.paintings[at]
        before = painting.adapter.picture(painting.image)
        if before != painting.picture:
            self._painted_over.append(painting._replace(picture=before))
            painting.adapter.paint(painting.image, painting.picture)
