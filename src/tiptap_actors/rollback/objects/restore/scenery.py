"""Check that `assets=` has what it had in the saved game, and follow members that a patch moved.

A snapshot does not hold what is in `assets=`. It has a checksum of each thing there, and refers to
the members by name, such as `items['sword']` or `walls[3]`. If a checksum differs, as it does for a
random map or after a patch, only a migration goes on. It takes today's members:

- A member of a dictionary is known by its key.
- A member of a list or a group is known by its *content*, a hash of what it holds. So if a patch
  inserts an apple before the sword, the saved sword is still the sword.
- If no member has the saved content, the one at the saved position is taken. That needs the list to
  have kept its length and its order, and the member to have kept its *kind*. That is a hash of its
  class and of the attributes that are strings or enum members. So a patch may change the sword's
  damage, but not its `name`. `identity.given_assets` makes both hashes. This kind is a different
  hash from the kind of an original, which `counterparts` uses.
- Otherwise the member is gone. A sprite that is gone leaves the saved groups. Any other reference
  to such a member makes the restore refuse.
"""

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import TypeAlias

from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.entries import Ref
from tiptap_actors.rollback.objects.format.naming import has_position
from tiptap_actors.rollback.objects.restore.live_game import LiveGame

_Descriptions: TypeAlias = Mapping[str, tuple[int, int]]
"""The content and the kind of each member, by its name."""


def check_sprite_counts(game: LiveGame) -> None:
    """Raise SnapshotError if a list or a group of scenery sprites started with another length.

    A sprite is named by its position. If a State is made after a tile has been cut from its group,
    the next tile gets that tile's name.
    """
    live_counts = game.surroundings.scenery.sprite_counts
    for name, saved_count in game.saved.index.scenery.items():
        live_count = live_counts.get(name, 0)
        if live_count != saved_count:
            raise SnapshotError(
                f"the asset {short_repr(name)} had {saved_count} members when the saved game's "
                f"State was made, and {live_count} here. Make each State as its game starts, and "
                "with the same level, or use migrate=True to take today's"
            )


def list_name_of(member_name: str) -> str:
    """Return the name of the list that a member is in: `walls` for `walls[3]`.

    A name with no brackets gives "", which is the name of nothing.
    """
    return member_name.rpartition("[")[0]


class SceneryMatches:
    """Today's member of the scenery for each member that a snapshot names."""

    def __init__(self, game: LiveGame, may_migrate: bool) -> None:
        """Find which things in `assets=` have changed, and where their members have moved.

        Raises SnapshotError if any has changed, unless the restore `may_migrate`. Only a save has
        their checksums, in `index.given`. A timeline's snapshot is for a game that started alike,
        so nothing is checked for it, and each member is taken by its saved name.
        """
        self._saved = game.saved
        self._scenery = game.surroundings.scenery
        self._live_assets = game.snapshots.given_assets
        index = game.saved.index

        live_checksums = self._live_assets.checksums
        self.changed_assets = [
            name
            for name, saved_asset in index.given.items()
            if name in live_checksums and live_checksums[name] != saved_asset.checksum
        ]
        """The names in `assets=` whose things are not as they were saved."""
        if self.changed_assets and not may_migrate:
            raise SnapshotError(
                f"{short_repr(self.changed_assets[0])} in assets= is not as it was saved. If it "
                "differs between launches or levels, take it out of assets=, or make the State "
                "with the saved one. After a patch, use migrate=True to take today's"
            )

        # Scenery is stored with one item, labelled "name". No other asset's shape has a label.
        self._entry_numbers = {
            name: entry_number
            for entry_number, name in index.names.items()
            if game.saved.entries[entry_number].shape.labels and entry_number in index.assets
        }
        """The entry of each member that the snapshot holds, by its saved name."""
        self._new_names = self._find_new_names() if index.given else {}
        """Today's name for each saved member that has moved, or None for one that is gone."""

    def find_member(self, saved_name: str) -> object:
        """Return today's member for a saved one's name, or None if the game has no such name.

        Raises LookupError if the member is gone from a list that has changed.
        """
        name = self._new_names.get(saved_name, saved_name)
        if name is None:
            raise LookupError(
                f"{short_repr(saved_name)} in assets= is not as it was saved, and its list has "
                "changed too much to tell which member it is. Give assets= a dictionary in place "
                "of the list, with the saved position as this member's key"
            )
        return self._scenery.members.get(name)

    def may_have_moved(self, entry_number: int) -> bool:
        """Return whether an entry is named by a position within an asset that has changed."""
        name = self._saved.index.names[entry_number]
        for asset_name in self.changed_assets:
            is_within_asset = name.startswith((f"{asset_name}[", f"{asset_name}."))
            if is_within_asset and has_position(name.removeprefix(asset_name)):
                return True
        return False

    def update_saved_groups(self, in_place: Mapping[int, Node]) -> None:
        """Edit the entries of sprite groups: drop the sprites that are gone, and add the new ones.

        `in_place` has the live objects that entries are written into. A sprite that play had cut
        from its groups is neither gone nor new, so it stays cut.
        """
        if not self.changed_assets:
            return
        gone_entries = {
            self._entry_numbers.get(saved_name)
            for saved_name, new_name in self._new_names.items()
            if new_name is None
        }
        new_sprites = self._new_sprites_by_group_id()

        for entry_number, node in in_place.items():
            if node.info.is_group and node.info.is_container:
                items = self._saved.entries[entry_number].items
                kept = [item for item in items if type(item) is not Ref or item not in gone_entries]
                # A token that is no `Ref` is written as it is, so a live sprite can be one.
                items[:] = kept + new_sprites[id(node.live)]

    def _new_sprites_by_group_id(self) -> defaultdict[int, list[object]]:
        """Return the sprites that a patch has added, under each group in which they start."""
        known_names = {self._new_names.get(name, name) for name in self._describe_saved_members()}
        new_sprites: defaultdict[int, list[object]] = defaultdict(list)
        for name, groups in self._scenery.first_memberships():
            if name not in known_names and self._scenery.places[name].asset in self.changed_assets:
                for group in groups:
                    new_sprites[id(group)].append(self._scenery.sprites[name])
        return new_sprites

    def _describe_saved_members(self) -> _Descriptions:
        """Return the content and the kind of each saved member, even of a sprite in no group."""
        clues = self._saved.index.assets
        descriptions = {
            name: (clues[entry_number].content, clues[entry_number].kind)
            for name, entry_number in self._entry_numbers.items()
        }
        for saved_asset in self._saved.index.given.values():
            descriptions |= saved_asset.absent_sprites
        return descriptions

    def _find_new_names(self) -> dict[str, str | None]:
        """Return today's name for each member of a list that has moved, or None if it is gone."""
        saved = self._describe_saved_members()
        today = self._live_assets.contents_and_kinds() if saved else {}
        live_lengths = self._scenery.lengths
        mismatched = [
            name
            for name, description in saved.items()
            if today.get(name) != description and list_name_of(name) in live_lengths
        ]
        if not mismatched:
            return {}

        moved = _find_by_content(mismatched, saved, today)
        reordered_lists = set(map(list_name_of, moved))
        saved_lengths: dict[str, int] = {}
        for saved_asset in self._saved.index.given.values():
            saved_lengths |= saved_asset.lengths

        new_names: dict[str, str | None] = dict(moved)
        for name in mismatched:
            if name in moved:
                continue
            list_name = list_name_of(name)
            has_same_length = saved_lengths.get(list_name) == live_lengths[list_name]
            has_same_order = list_name not in reordered_lists
            if not (has_same_length and has_same_order and _is_same_kind(name, saved, today)):
                new_names[name] = None
        return new_names


def _find_by_content(
    mismatched: list[str], saved: _Descriptions, today: _Descriptions
) -> dict[str, str]:
    """Return today's name for each mismatched member whose content is elsewhere in its list.

    Each of today's members is given out once, and equal members are given out in order.
    """
    unmoved = saved.keys() - set(mismatched)
    available: dict[tuple[str, int], deque[str]] = defaultdict(deque)
    for name, (content, _) in today.items():
        if name not in unmoved:
            available[list_name_of(name), content].append(name)

    new_names = {}
    for name in mismatched:
        content, _ = saved[name]
        if equal_members := available[list_name_of(name), content]:
            new_names[name] = equal_members.popleft()
    return new_names


def _is_same_kind(name: str, saved: _Descriptions, today: _Descriptions) -> bool:
    """Return whether today's member at a saved position, such as `items[3]`, has the saved kind.

    If so, it is probably the saved member, whose numbers a patch has changed.
    """
    if name not in today:
        return False
    _, saved_kind = saved[name]
    _, todays_kind = today[name]
    return saved_kind == todays_kind
