"""Capture a game as release 0.2 did, so that the checksums in its replays still verify.

That release differed in four ways:

- It walked the members of `assets=` like any other object, since it had no scenery.
- It ignored a dotted name in `skip`, such as `"Camera.offset"`.
- It counted an `array.array` at the machine's own width.
- It counted a NaN by its bits. That is a mode of the encoder, and needs nothing here.
"""

from tiptap_actors.rollback.objects.capture.catalog import Catalog
from tiptap_actors.rollback.objects.capture.nodes import Capture, Node
from tiptap_actors.rollback.objects.capture.walker import capture_of, new_node


def capture_as_v0_2(roots: list[Node], attributes_only: list[bool]) -> Capture:
    """Return a capture of the game's present state, made by the rules of release 0.2.

    `attributes_only` says of each root whether another part saves all of it but its attributes, as
    for a subclass of `Roster`.
    """
    old_roots = []
    for root, has_only_attributes in zip(roots, attributes_only, strict=True):
        catalog = root.info.catalog
        skip = [skipped for skipped in catalog.skip if not _is_dotted_name(skipped)]
        old_catalog = Catalog(catalog.registry, skip, catalog.assets, catalog.parts, is_v0_2=True)
        old_roots.append(new_node(root.live, old_catalog.root_info(root.live, has_only_attributes)))
    return capture_of(old_roots)


def _is_dotted_name(skipped: object) -> bool:
    return isinstance(skipped, str) and "." in skipped
