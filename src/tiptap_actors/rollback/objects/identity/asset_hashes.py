"""Hash what an asset holds, such as an image's pixels.

A *content hash* tells an asset from the others of its class, and is the same in every process, so
snapshots store it. A *pixel digest* is quicker but holds only within one process. It serves to
notice that play has painted on an image.
"""

from typing import NamedTuple

from tiptap_actors.rollback.objects.adapters.assets import AssetAdapter, PaintableAdapter
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.identity.marks import hash_token


def hash_content(asset: Node) -> int:
    """Return an asset's content hash, or 0 if it has no content that can be read."""
    adapter = asset.info.adapter
    if not isinstance(adapter, AssetAdapter):
        return 0
    try:
        content = adapter.content(asset.live)
    except RuntimeError:  # which pygame raises once it has quit
        return 0
    return 0 if content is None else hash_token((asset.info.name, content))


def pixel_digest(asset: Node) -> int:
    """Return a quick hash of an image that can be painted on, or 0 for any other asset."""
    adapter = asset.info.adapter
    if not isinstance(adapter, PaintableAdapter):
        return 0
    try:
        return adapter.digest(asset.live)
    except RuntimeError:  # which pygame raises once it has quit
        return 0


class _CachedHash(NamedTuple):
    """An asset's content hash, with the pixel digest that it had when that was computed."""

    asset: object
    """Held so that no other object can be given its id."""
    pixel_digest: int
    content_hash: int


class ContentHashCache:
    """Remembers the content hashes of long-lived assets, until they are painted on.

    A game's art may be large, and hashing the content of it all would slow every snapshot.
    """

    def __init__(self) -> None:
        self._by_id: dict[int, _CachedHash] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Make a copy start empty, since the cache goes by ids."""
        return ContentHashCache, ()

    def hash_of(self, asset: Node) -> int:
        """Return an asset's content hash, computing it only if it is new or has been painted on."""
        digest = pixel_digest(asset)
        cached = self._by_id.get(id(asset.live))
        if cached is None or cached.pixel_digest != digest:
            cached = _CachedHash(asset.live, digest, hash_content(asset))
            self._by_id[id(asset.live)] = cached
        return cached.content_hash
