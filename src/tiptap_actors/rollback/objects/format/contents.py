"""An asset's *content* is a hash that tells it from the others of its class, in any process."""

from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter, PaintableAdapter
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.marks import hashed


def content_of(asset: Node) -> int:
    """Return an asset's content, or 0 if it has none that can be read."""
    adapter = asset.info.adapter
    try:
        described = adapter.content(asset.live) if isinstance(adapter, AssetAdapter) else None
    except RuntimeError:  # as pygame raises once it has quit
        return 0
    return 0 if described is None else hashed((asset.info.name, described))


def pixel_digest(asset: Node) -> int:
    """Return a quick hash of an image that can be painted on, or 0 for any other asset."""
    adapter = asset.info.adapter
    try:
        return adapter.digest(asset.live) if isinstance(adapter, PaintableAdapter) else 0
    except RuntimeError:  # as above
        return 0


class NamedContents:
    """The contents of assets that have names, which are worked out again only if they are painted.

    A game's art may be large, and reading all its pixels would slow every snapshot.
    """

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, int, int]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return NamedContents, ()

    def of(self, asset: Node) -> int:
        digest = pixel_digest(asset)
        _, known_digest, content = self._known.get(id(asset.live), (None, None, 0))
        if digest != known_digest:
            content = content_of(asset)
            self._known[id(asset.live)] = asset.live, digest, content  # which keeps its id in use
        return content
