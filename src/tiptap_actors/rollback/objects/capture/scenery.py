"""*Scenery* is the members of the lists, tuples, dictionaries and groups given in `assets=`.

A walk does not enter a member, and a checksum counts it by its name, such as `walls[3]`. Groups
are never scenery, since grass gets cut. So a sprite's own list of its groups must roll back too,
and each frame has a copy of those lists, which it shares with the last until one changes.
"""

import weakref
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tiptap_actors.errors import short_repr
from tiptap_actors.rollback.objects.capture.nodes import Frame, TypeInfo, is_atom

if TYPE_CHECKING:
    from tiptap_actors.rollback.objects.capture.catalog import Catalog

ROOT = "(assets)"
"""The root that holds the groups in `assets=`, which the game itself may not reach."""

_OwnGroups: TypeAlias = Any  # the list, set or dictionary in which a sprite has its groups


class Place(NamedTuple):
    asset: str
    """The name in `assets=` that it lies under."""
    holder: str
    """The name of the collection that it is in."""


class Scenery:
    def __init__(self) -> None:
        self.members: dict[str, object] = {}
        self.collections: dict[str, object] = {}
        """Those that were given by name, other than groups."""
        self.groups: dict[str, object] = {}
        self.sizes: dict[str, int] = {}
        """The length of each list or group of sprites, since a sprite's name is its place."""
        self.places: dict[str, Place] = {}
        """Where each member was found, by its name."""
        self.lengths: dict[str, int] = {}
        """The length of each collection whose members go by their positions."""
        self.sprites: dict[str, Any] = {}
        """The members that know their groups."""
        self.latest: list[_OwnGroups] = []
        self._live: list[_OwnGroups] = []
        self._first = self.latest
        self._names: dict[int, str] = {}
        self._held = weakref.WeakValueDictionary[int, object]()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_names": {}, "_held": list(self._held.values())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        held = weakref.WeakValueDictionary({id(group): group for group in state["_held"]})
        vars(self).update(state, _held=held)

    def collect(
        self, assets: Mapping[str, object], catalog: "Catalog", parts: Collection[object]
    ) -> None:
        """Fix the members. Values, parts and what is an asset or skipped by its type are none."""
        met, waiting = set(map(id, parts)), sorted(assets.items())
        for name, thing in waiting:  # which grows meanwhile
            if is_atom(thing) or id(thing) in met:
                continue
            met.add(id(thing))
            info, is_given = catalog.variant(type(thing)), name in assets
            if info.is_group:
                self.groups[name] = thing
            elif is_given and isinstance(thing, (list, tuple, dict)):
                self.collections[name] = thing
            elif not (is_given or info.immutable or (info.is_asset and not info.is_refused)):
                self.members[name] = thing
                if info.adapter.groups_at:
                    self.sprites[name] = thing
                    self._live.append(getattr(thing, info.adapter.groups_at))
            within = [] if info.is_local else list(_members_of(thing, info))
            waiting += [(name + step, each) for step, each in within]
            place = Place(name if is_given else self.places[name].asset, name)
            self.places.update((name + step, place) for step, _ in within)
            if within and not isinstance(thing, dict):
                self.lengths[name] = len(within)
            kinds = {type(each) for _, each in within}
            has_sprites = any(catalog.variant(kind).adapter.groups_at for kind in kinds)
            if has_sprites and not isinstance(thing, dict):
                self.sizes[name] = len(within)
        self._first = [each.copy() for each in self._live]

    def name_of(self, live: object) -> str | None:
        if len(self._names) < len(self.members):
            self._names = {id(member): name for name, member in self.members.items()}
        return self._names.get(id(live))

    def first_groups(self) -> Iterator[tuple[str, _OwnGroups]]:
        """Yield each sprite's name, with the groups that it was in when the State was made."""
        return zip(self.sprites, self._first, strict=True)

    def was_ever_held(self, group: object) -> bool:
        """Any other group may be another game's, since two can share their scenery."""
        return id(group) in self._held

    def has_changed(self) -> bool:
        """Whether a sprite has joined or left a group since the latest frame."""
        return self._live != self.latest

    def save(self, frame: Frame) -> None:
        if self.has_changed():
            self.note_groups(frame)
            pairs = zip(self._live, self.latest or self._first, strict=True)
            self.latest = [then if now == then else now.copy() for now, then in pairs]
        frame.memberships = self.latest

    def load(self, frame: Frame) -> None:
        """The frame's groups must be loaded already."""
        self.latest = saved = frame.memberships
        if not self.has_changed():
            return
        for sprite, now, then in zip(self.sprites.values(), self._live, saved, strict=True):
            if now != then:
                others = [g for g in now if g not in then and not self.was_ever_held(g)]
                _refill(now, [group for group in then if sprite in group] + others)

    def follow_groups(self, frame: Frame, has_name: Callable[[object], object]) -> None:
        """After a restore, tell each sprite which of the frame's groups it is in."""
        groups, joined = self.note_groups(frame), defaultdict(list)
        for group in groups.values():
            for sprite in group:
                joined[id(sprite)].append(group)
        for sprite, now, first in zip(self.sprites.values(), self._live, self._first, strict=True):
            outside = [group for group in now if id(group) not in groups]
            wanted = [g for g in outside if not self.was_ever_held(g) or has_name(g)]
            by_id = {id(group): group for group in wanted + joined[id(sprite)]}
            as_at_first = [by_id.pop(id(group)) for group in first if id(group) in by_id]
            _refill(now, [*as_at_first, *by_id.values()])

    def note_groups(self, frame: Frame) -> dict[int, Any]:
        groups = {id(node.live): node.live for node in frame.nodes if node.info.is_group}
        self._held.update(groups)
        return groups


def _members_of(thing: Any, info: TypeInfo) -> Iterator[tuple[str, object]]:
    """Those that are not atoms, each with the step to it, as a constant's name would have."""
    if isinstance(thing, dict):
        steps = set[str]()
        for at, (key, value) in enumerate(dict.items(thing)):
            if not is_atom(value):
                step = f"[{short_repr(key)}]" if is_atom(key) else ""
                yield step if step and step not in steps else f".values()[{at}]", value
                steps.add(step)  # long keys may be shortened alike
        return
    members: Sequence[object] = thing if isinstance(thing, (list, tuple)) else ()
    if info.is_group:
        members = info.read(info.adapter.handle(thing))[len(info.adapter.labels) :]
    yield from ((f"[{at}]", each) for at, each in enumerate(members) if not is_atom(each))


def _refill(own: _OwnGroups, groups: list[object]) -> None:
    own.clear()
    if isinstance(own, list):
        own += groups
    else:
        own.update(dict.fromkeys(groups, 0))
