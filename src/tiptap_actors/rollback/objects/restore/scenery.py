"""A snapshot has what is in `assets=` by name alone. This module checks what the names mean today.

If anything there is not as it was saved, only a migration goes on, and it takes today's. A member
of a dictionary is then known by its key. A member of a list or a group is known by what it holds,
and by its position only if the list looks the same but for its numbers.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping

from tiptap_actors.errors import SnapshotError, short_repr
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.entries import Ref
from tiptap_actors.rollback.objects.format.names import has_position
from tiptap_actors.rollback.objects.restore.live_game import LiveGame


def check_sizes(game: LiveGame) -> None:
    """Refuse a snapshot whose lists of scenery sprites had other lengths.

    Once a tile is cut from a group, a State made anew would give its name to the next one.
    """
    sizes = game.surroundings.scenery.sizes
    for name, saved in game.saved.index.scenery.items():
        if sizes.get(name, 0) != saved:
            raise SnapshotError(
                f"the asset {short_repr(name)} had {saved} members when the saved game's State was "
                f"made, and {sizes.get(name, 0)} here. Make each State as its game starts, and "
                "with the same level, or use migrate=True to take today's"
            )


class SceneryMatches:
    def __init__(self, game: LiveGame, may_migrate: bool) -> None:
        """Raises SnapshotError if something in `assets=` has changed, unless it `may_migrate`."""
        self._saved = game.saved
        self._scenery = game.surroundings.scenery
        self._given = game.snapshots.given
        checksums = self._given.checksums
        self.changed = [
            name
            for name, saved in self._saved.index.given.items()
            if checksums.get(name, saved.checksum) != saved.checksum
        ]
        """The names in `assets=` whose things are not as they were saved."""
        if self.changed and not may_migrate:
            raise SnapshotError(
                f"{short_repr(self.changed[0])} in assets= is not as it was saved. If it differs "
                "between launches or levels, take it out of assets=, or make the State with the "
                "saved one. After a patch, use migrate=True to take today's"
            )
        self._entries = {
            name: at
            for at, name in self._saved.index.names.items()
            if self._saved.entries[at].shape.labels and at in self._saved.index.assets
        }
        self._moved = dict(self._moves()) if self._saved.index.given else {}
        """For each saved member that has another name today, that name, or None if it is gone."""

    def member(self, name: str) -> object:
        """Return today's member for a saved one's name, or None if the game has no such name."""
        todays_name = self._moved.get(name, name)
        if todays_name is None:
            raise LookupError(
                f"{short_repr(name)} in assets= is not as it was saved, and its list has changed "
                "too much to tell which member it is. Give assets= a dictionary in place of the "
                "list, with the saved position as this member's key"
            )
        return self._scenery.members.get(todays_name)

    def may_have_moved(self, at: int) -> bool:
        """Return whether an entry is named by a position in something that has changed."""
        name = self._saved.index.names[at]
        steps = (name.removeprefix(asset) for asset in self.changed if name.startswith(asset))
        return any(rest[:1] in ("[", ".") and has_position(rest) for rest in steps)

    def regroup(self, own: Mapping[int, Node]) -> None:
        """Take the sprites that are gone out of the saved groups, and put today's new ones in.

        `own` has the game's objects that entries are written into.
        """
        if not self.changed:
            return
        gone = {self._entries.get(name) for name, today in self._moved.items() if today is None}
        known = {self._moved.get(name, name) for name in self._saved_members()}
        joining = defaultdict(list)
        for name, groups in self._scenery.first_groups():
            if name not in known and self._scenery.places[name].asset in self.changed:
                for group in groups:
                    joining[id(group)].append(self._scenery.sprites[name])
        for at, node in own.items():
            if node.info.is_group and node.info.is_container:
                items = self._saved.entries[at].items
                items[:] = [item for item in items if type(item) is not Ref or item not in gone]
                items += joining[id(node.live)]

    def _saved_members(self) -> dict[str, tuple[int, int]]:
        """Return the content and the kind of each saved member, by its name."""
        clues = self._saved.index.assets
        members = {name: (clues[at].content, clues[at].kind) for name, at in self._entries.items()}
        for given in self._saved.index.given.values():
            members |= given.absent_sprites
        return members

    def _moves(self) -> Iterator[tuple[str, str | None]]:
        saved = self._saved_members()
        today = self._given.contents_and_kinds() if saved else {}
        lengths = self._scenery.lengths
        astray = [
            name
            for name, described in saved.items()
            if today.get(name) != described and _holder(name) in lengths
        ]
        if not astray:
            return
        in_place = saved.keys() - set(astray)
        free: dict[tuple[str, int], deque[str]] = defaultdict(deque)
        for name, (content, _) in today.items():
            if name not in in_place:
                free[_holder(name), content].append(name)
        found = {}
        for name in astray:
            if equals := free[_holder(name), saved[name][0]]:
                found[name] = equals.popleft()
        yield from found.items()
        # A list that has kept its length, and in which nothing is seen to have moved, was patched.
        reordered = set(map(_holder, found))
        saved_lengths = {
            holder: length
            for given in self._saved.index.given.values()
            for holder, length in given.lengths.items()
        }
        for name in astray:
            holder = _holder(name)
            is_alike = saved_lengths.get(holder) == lengths[holder] and holder not in reordered
            is_patched = is_alike and name in today and today[name][1] == saved[name][1]
            if name not in found and not is_patched:
                yield name, None


def _holder(name: str) -> str:
    """Return the name of the list that a member is in."""
    return name.rpartition("[")[0]
