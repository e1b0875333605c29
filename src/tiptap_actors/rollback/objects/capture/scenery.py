"""*Scenery* is the members of the lists, tuples, dictionaries and sprite groups in `assets=`.

The game promises that scenery never changes, so a walk does not enter it, and a level of many tiles
costs little per tick. Each member has a name, such as `walls[3]`, which is all that a checksum
counts and a snapshot stores. The members are fixed when the State is made.

One thing about scenery may change: which groups a sprite is in, since grass gets cut. A group is
never scenery, so it rolls back like any other object. But a sprite also keeps its own list of its
groups, its *membership*, inside the object that the walk does not enter. So this module saves and
loads the memberships separately. Each capture has a copy of them, which it shares with the previous
capture until one of them changes.
"""

import weakref
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from tiptap_actors.rollback.objects.capture.nodes import Capture, TypeInfo, is_atom
from tiptap_actors.rollback.objects.capture.paths import (
    position_step,
    value_position_step,
    value_step,
)

ASSETS_ROOT = "(assets)"
"""The name of the root that holds the groups in `assets=`, which the game itself may not reach."""

_Membership: TypeAlias = Any  # the list, set or dictionary in which a sprite has its groups


class Place(NamedTuple):
    """Where a member of a collection in `assets=` was found."""

    asset: str
    """The name in `assets=` that it lies under."""
    holder: str
    """The name of the collection that it is directly in."""


class Scenery:
    """The scenery of one State. It is empty until `collect` is called.

    Each public dictionary is keyed by name: a name in `assets=`, followed by any steps from there.
    """

    def __init__(self) -> None:
        self.members: dict[str, object] = {}
        """The objects that are scenery."""
        self.sprites: dict[str, Any] = {}
        """The members that know their groups."""
        self.groups: dict[str, object] = {}
        """The sprite groups that are in `assets=`, directly or inside a collection."""
        self.collections: dict[str, object] = {}
        """The lists, tuples and dictionaries that are directly in `assets=`."""
        self.places: dict[str, Place] = {}
        """Where each object inside a collection was found."""
        self.lengths: dict[str, int] = {}
        """For each collection whose members are named by position, how many are not atoms."""
        self.sprite_counts: dict[str, int] = {}
        """The same, for only those that have sprites. A snapshot stores these."""

        # Each of these three has a membership for each of `sprites`, in the same order.
        self._live_memberships: list[_Membership] = []
        """The sprites' own, which the engine changes."""
        self.latest_memberships: list[_Membership] = []
        """Copies, as of the capture that was last taken or loaded. It is empty before the first."""
        self._first_memberships: list[_Membership] = []
        """Copies, as of when the State was made."""

        self._names_by_id: dict[int, str] = {}
        self._held_groups = weakref.WeakValueDictionary[int, object]()
        """By id, the groups that this game is known to have held."""

    def __getstate__(self) -> dict[str, object]:
        """Leave out the ids, since a copy's objects have other ones."""
        return vars(self) | {"_names_by_id": {}, "_held_groups": list(self._held_groups.values())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        groups_by_id = {id(group): group for group in state["_held_groups"]}
        vars(self).update(state, _held_groups=weakref.WeakValueDictionary(groups_by_id))

    def collect(
        self,
        assets: Mapping[str, object],
        info_of_class: Callable[[type], TypeInfo],
        part_objects: Collection[object],
    ) -> None:
        """Find and name the scenery, by a breadth-first search of the collections in `assets=`.

        An object that is in several of them takes the first name that is found. `part_objects` are
        the objects that the State saves, which are never scenery.
        """
        met_ids = set(map(id, part_objects))
        queue = sorted(assets.items())
        for name, live in queue:  # which grows meanwhile
            if is_atom(live) or id(live) in met_ids:
                continue
            met_ids.add(id(live))

            info = info_of_class(type(live))
            is_given = name in assets
            self._classify(name, live, info, is_given)

            members = [] if info.is_local else list(_members_of(live, info))
            if not members:
                continue
            place = Place(name if is_given else self.places[name].asset, name)
            for step, member in members:
                self.places[name + step] = place
                queue.append((name + step, member))

            member_classes = {type(member) for _, member in members}
            has_sprites = any(info_of_class(cls).adapter.groups_at for cls in member_classes)
            if not isinstance(live, dict):
                self.lengths[name] = len(members)
                if has_sprites:
                    self.sprite_counts[name] = len(members)

        self._first_memberships = [membership.copy() for membership in self._live_memberships]

    def _classify(self, name: str, live: object, info: TypeInfo, is_given: bool) -> None:
        """Record an object as a group, a collection or a member, if it is any of those.

        `is_given` says that it is directly in `assets=`. Such an object is an asset, not scenery.
        Nor is an immutable value scenery, or an object whose type makes it an asset or local.
        """
        is_asset_by_type = info.is_asset and not info.is_refused
        if info.is_group:
            self.groups[name] = live
        elif is_given:
            if isinstance(live, (list, tuple, dict)):
                self.collections[name] = live
        elif not info.immutable and not is_asset_by_type:
            self.members[name] = live
            if info.adapter.groups_at:
                self.sprites[name] = live
                self._live_memberships.append(getattr(live, info.adapter.groups_at))

    def name_of(self, live: object) -> str | None:
        """Return an object's name as scenery, or None if it is not scenery."""
        if len(self._names_by_id) < len(self.members):
            self._names_by_id = {id(member): name for name, member in self.members.items()}
        return self._names_by_id.get(id(live))

    def first_memberships(self) -> Iterator[tuple[str, _Membership]]:
        """Yield each sprite's name, with the groups that it was in when the State was made."""
        return zip(self.sprites, self._first_memberships, strict=True)

    def note_groups(self, capture: Capture) -> dict[int, Any]:
        """Record that this game has held the capture's groups, and return those groups by id."""
        groups = {id(node.live): node.live for node in capture.nodes if node.info.is_group}
        self._held_groups.update(groups)
        return groups

    def was_ever_held(self, group: object) -> bool:
        """Return whether this game is known to have held a group.

        Two games can share their scenery, so any other group may be the other game's. A load leaves
        a sprite in those.
        """
        return id(group) in self._held_groups

    def has_changed(self) -> bool:
        """Return whether a sprite has joined or left a group since the latest capture."""
        return self._live_memberships != self.latest_memberships

    def save(self, capture: Capture) -> None:
        """Put the sprites' memberships in a capture, copying only those that have changed."""
        if self.has_changed():
            self.note_groups(capture)
            previous = self.latest_memberships or self._first_memberships
            pairs = zip(self._live_memberships, previous, strict=True)
            self.latest_memberships = [then if now == then else now.copy() for now, then in pairs]
        capture.memberships = self.latest_memberships

    def load(self, capture: Capture) -> None:
        """Give each sprite its captured membership. The capture's groups must be loaded already."""
        saved = capture.memberships
        self.latest_memberships = saved
        if not self.has_changed():
            return

        sprites = self.sprites.values()
        for sprite, now, then in zip(sprites, self._live_memberships, saved, strict=True):
            if now != then:
                # A group that the capture lacks was not rolled back, and may have lost the sprite.
                confirmed = [group for group in then if sprite in group]
                joined_since = [group for group in now if group not in then]
                foreign = [group for group in joined_since if not self.was_ever_held(group)]
                _refill(now, confirmed + foreign)

    def follow_groups(self, capture: Capture, has_name: Callable[[object], object]) -> None:
        """Rebuild each sprite's membership after a restore, from the groups that have the sprite.

        A snapshot stores no memberships. `capture` is of the restored game. A sprite also stays in
        a group outside the capture, if this game never held that group or if `has_name` says that
        a global or the like still holds it. The groups that it started in come first, in the order
        that they had at the start.
        """
        captured_groups = self.note_groups(capture)
        groups_by_sprite_id = defaultdict(list)
        for group in captured_groups.values():
            for sprite in group:
                groups_by_sprite_id[id(sprite)].append(group)

        for sprite, now, first in zip(
            self.sprites.values(), self._live_memberships, self._first_memberships, strict=True
        ):
            outside = [group for group in now if id(group) not in captured_groups]
            kept = [group for group in outside if not self.was_ever_held(group) or has_name(group)]
            wanted = {id(group): group for group in kept + groups_by_sprite_id[id(sprite)]}
            as_at_first = [wanted.pop(id(group)) for group in first if id(group) in wanted]
            _refill(now, [*as_at_first, *wanted.values()])


def _members_of(holder: Any, info: TypeInfo) -> Iterator[tuple[str, object]]:
    """Yield the step to each member of a collection that is not an atom, with that member."""
    if isinstance(holder, dict):
        yield from _values_of(holder)
        return

    members: Sequence[object] = ()
    if info.is_group:
        items = info.read(info.adapter.handle(holder))
        members = items[len(info.adapter.labels) :]
    elif isinstance(holder, (list, tuple)):
        members = holder

    for position, member in enumerate(members):
        if not is_atom(member):
            yield position_step(position), member


def _values_of(holder: dict[object, object]) -> Iterator[tuple[str, object]]:
    """Yield a distinct step to each value of a dictionary that is not an atom, with that value."""
    used_steps = set()
    for position, (key, value) in enumerate(dict.items(holder)):
        if is_atom(value):
            continue
        step = value_step(key, position)
        if step in used_steps:  # two long keys may be shortened alike
            step = value_position_step(position)
        used_steps.add(step)
        yield step, value


def _refill(membership: _Membership, groups: list[object]) -> None:
    """Make a sprite's own list, set or dictionary hold just these groups."""
    membership.clear()
    if isinstance(membership, list):
        membership += groups
    else:
        membership.update(dict.fromkeys(groups, 0))  # a set takes only the keys
