"""Find the assets of a snapshot of version 3. `version_2` overrides two of these rules.

The rules are like those in `restore.assets`. But an asset has at most one name, scenery is found by
its name like any other asset, and pixels are never written back into a painted image.
"""

from collections.abc import Iterator

from tiptap_actors.rollback.objects.format.entries import AssetClues
from tiptap_actors.rollback.objects.older_formats.originals import get_older_start, own_originals
from tiptap_actors.rollback.objects.restore.assets import AssetFinder, AssetRule
from tiptap_actors.rollback.objects.restore.scenery import list_name_of


class OlderAssetFinder(AssetFinder):
    """Finds assets as the releases that wrote version 3 did."""

    def find_by_name(self, entry_number: int) -> object:
        """Return the asset that an entry's name leads to, or None.

        A name such as `FRAMES[2]` may lead to an asset with other content than was saved. If
        another member of that list has the saved content, the list is taken to be in another order,
        and that member is returned. Otherwise the name is believed, as it is outside a list.
        """
        name = self.saved.index.names.get(entry_number)
        if name is None:
            return None
        asset = self.game.names.find(name)
        if asset is None:
            return None

        saved_content = self._clues(entry_number).content
        if not saved_content or saved_content == self._present_content(asset, entry_number):
            return asset
        list_name = list_name_of(name)
        live_list = self.game.names.find(list_name)  # None if the asset is in no list
        moved_asset = self._find_in_list(live_list, list_name, entry_number)
        return asset if moved_asset is None else moved_asset

    def _rules(self) -> tuple[AssetRule, ...]:
        return (
            self.find_by_name,
            self.matches.originals.get,
            self._find_new_art,
            self._make_from_picture,
            self._find_by_content,
            self._find_at_same_path,
        )

    def _find_at_same_path(self, entry_number: int) -> object:
        """Return the skipped object at an entry's path, or None. Version 2 takes any asset."""
        return self._find_skipped_object(entry_number)

    def _original_assets(self) -> Iterator[tuple[object, AssetClues]]:
        originals = own_originals(self.game)
        older_start = get_older_start(self.game, self.game.originals.start, originals)
        for original_number, clues in older_start.asset_clues.items():
            yield originals[original_number], clues
