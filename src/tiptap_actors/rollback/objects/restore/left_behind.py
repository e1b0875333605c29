"""After a restore, this module says what could not be brought back as the game would want it.

An object that is made new leaves the old one behind. A variable that points at the old one is then
stale, and the new one lacks whatever was skipped. The library cannot mend either, so it warns.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from tiptap_actors.errors import printable, short_repr
from tiptap_actors.rollback.objects.adapters.own_modules import local_variables
from tiptap_actors.rollback.objects.adapters.registry import name_of
from tiptap_actors.rollback.objects.capture.hooks import HOOK
from tiptap_actors.rollback.objects.capture.nodes import (
    MISSING,
    Frame,
    Node,
    is_atom,
    places_by_info,
)
from tiptap_actors.rollback.objects.format.class_notes import skipped_keys
from tiptap_actors.rollback.objects.format.names import shown
from tiptap_actors.rollback.objects.format.surroundings import members_of_scope
from tiptap_actors.rollback.objects.restore.patches import has_class_default
from tiptap_actors.rollback.objects.restore.plan import RestorePlan
from tiptap_actors.rollback.objects.search import (
    Labelled,
    Path,
    attributes_of,
    has_own_attributes,
    members_of,
    own_attribute,
    reachable,
)

_MOST_LISTED = 10
_DEEPEST = 4
_LARGEST_CONTAINER = 16
_MOST_SEARCHED = 100_000


def warnings_after(plan: RestorePlan, after: Frame) -> list[str]:
    """Return what a restore must warn of, once its hooks have run. `after` is the game now."""
    own = plan.matches.own
    made = {at: node for at, node in plan.nodes.items() if node is not own.get(at)}
    warnings = [
        *_stale_variables(plan, made, after),
        *_copied_constants(plan),
        *_lost_attributes(plan, made),
        *_doubtful_attributes(plan),
        *_replaced_assets(plan),
    ]
    return list(map(printable, warnings))


def _stale_variables(plan: RestorePlan, made: dict[int, Node], after: Frame) -> Iterator[str]:
    replaced = _replaced_objects(plan, made, after) if made else set()
    if not replaced:
        return
    table = plan.game.snapshots.table
    variables: list[str] = []
    for address in sorted(replaced.intersection(table.named_ids())):
        names = table.names_of(table.thing(address))
        in_tables = [name for name in names if name.holder and not name.through]
        if address in plan.game.state or any(name.is_register for name in in_tables):
            variables += (shown(name.text) for name in in_tables)
        elif in_tables:
            replaced.remove(address)  # it is a constant, which needs no place in the game
    variables += ("".join(path) for path, thing in _outside(plan, after) if id(thing) in replaced)
    if variables:
        yield (
            f"restore has made new objects in place of those in {_listed(sorted(set(variables)))}, "
            "which the game no longer holds. Read each from the game again after a restore, or "
            "make it a part of the State"
        )


def _replaced_objects(plan: RestorePlan, made: dict[int, Node], after: Frame) -> set[int]:
    """Return the ids of the objects that the game held, and for which it may now have new ones.

    They are those that had a place of their own, such as `game.boss`, and the originals of a class
    whose originals were made new. A bullet that a loop last looked at is neither.
    """
    game = plan.game
    classes = {node.info.cls for node in made.values()}
    replaced = {
        id(node.live) for node in _held_by_key(game.frame, game.roots) if node.info.cls in classes
    }
    marks = plan.saved.marks or [1] * len(plan.saved.entries)
    if classes := {node.info.cls for at, node in made.items() if marks[at]}:
        held = (game.held[address] for address in game.original_numbers.keys() & game.held.keys())
        replaced.update(id(node.live) for node in held if node.info.cls in classes)
    if replaced:
        replaced.difference_update(id(node.live) for node in after.nodes)
    return replaced


def _held_by_key(frame: Frame, roots: dict[str, Node]) -> list[Node]:
    """Return the nodes that the roots reach through attributes and named keys alone."""
    frame.index()
    reached = list(roots.values())
    met = set(reached)
    for holder in reached:  # which grows meanwhile
        _, values, items = frame.contents(holder)
        if holder.info.cls is dict and all(type(key) is str for key in items[::2]):
            values += items[1::2]
        for value in values:
            if type(value) is Node and value not in met:
                met.add(value)
                reached.append(value)
    return reached


def _outside(plan: RestorePlan, after: Frame) -> Iterator[tuple[Path, object]]:
    """Yield what variables and skipped attributes point at now, and what lies just within that."""
    held = {
        id(node.live) for node in (*plan.game.frame.nodes, *after.nodes) if not node.info.is_local
    }

    def within(path: Path, thing: object) -> Labelled:
        if len(path) >= _DEEPEST or id(thing) in held or callable(thing):
            return ()
        if type(thing) in (list, tuple, dict):
            return members_of(thing) if len(thing) <= _LARGEST_CONTAINER else ()  # type: ignore[arg-type]
        return attributes_of(thing) if has_own_attributes(thing) else ()

    return islice(reachable(_variables_now(plan, after), within), _MOST_SEARCHED)


def _variables_now(plan: RestorePlan, after: Frame) -> Iterator[tuple[str, object]]:
    surroundings = plan.game.surroundings
    yield from local_variables(surroundings.packages()).items()
    for info, places in places_by_info(after.nodes).items():
        if info.is_local:
            yield from ((f"a skipped {info.name}", after.nodes[place].live) for place in places)
        for key in skipped_keys(info):
            label = f"{info.name}.{info.public_name(key)}"
            values = (own_attribute(after.nodes[place].live, key) for place in places)
            yield from ((label, value) for value in values if not is_atom(value))
    for scope in surroundings.scopes():
        prefix = f"{name_of(scope)}." if isinstance(scope, type) else ""
        for name, value in members_of_scope(scope).items():
            if not (callable(value) or is_atom(value)):
                yield prefix + name, value


def _copied_constants(plan: RestorePlan) -> Iterator[str]:
    if names := _names_of_copies(plan, plan.matches.changed):
        yield (
            f"restore has made copies of the saved {_listed(names)}, since today's are not the "
            "same. To take today's instead, give them in assets="
        )
    if names := _names_of_copies(plan, plan.matches.vanished):
        yield (
            f"restore has made copies of the saved {_listed(names)}, since the game had no such "
            "names when its State was made. If a patch has renamed one, keep its old name too"
        )


def _names_of_copies(plan: RestorePlan, constants: set[int]) -> list[str]:
    """Return the saved names of those of the constants that the plan has made new."""
    copies = [at for at in sorted(constants) if at in plan.nodes or at in plan.values]
    return [shown(plan.saved.index.names[at]) for at in copies]


def _lost_attributes(plan: RestorePlan, made: dict[int, Node]) -> Iterator[str]:
    """Yield a warning for each skipped attribute of a class whose new instances lack it."""
    skipped = plan.saved.index.skipped
    lost: dict[tuple[str, str], int] = {}
    for at, node in made.items() if skipped else ():
        info = node.info
        for name in skipped.get(info.name, ()):
            key = info.key_of(name)
            if (info.name, name) in lost:
                continue
            if own_attribute(node.live, key) is MISSING and not has_class_default(info, key):
                lost[info.name, name] = at
    paths = plan.saved.paths(lost.values())
    for (_, name), at in lost.items():
        yield (
            f"{paths[at]} is made new, and lacks the skipped {short_repr(name)}. Set that in "
            f"{HOOK}, or give the class a default"
        )


def _doubtful_attributes(plan: RestorePlan) -> Iterator[str]:
    """Yield a warning for each class whose instances keep skipped attributes that may not fit."""
    doubtful: dict[str, tuple[int, str]] = {}
    for at in plan.matches.doubtful:
        node = plan.nodes.get(at)
        if node and not node.info.has_hook and node.info.name not in doubtful:
            for name in plan.saved.index.skipped.get(node.info.name, ()):
                value = own_attribute(node.live, node.info.key_of(name))
                if value is not None and value is not MISSING:
                    doubtful[node.info.name] = at, name
    paths = plan.saved.paths(at for at, _ in doubtful.values())
    for at, name in doubtful.values():
        yield (
            f"{paths[at]} started otherwise in the saved game, and keeps the skipped "
            f"{short_repr(name)} that it has here. If that follows from what is saved, set it "
            f"in {HOOK}"
        )


def _replaced_assets(plan: RestorePlan) -> Iterator[str]:
    names = plan.saved.index.names
    paths = plan.saved.paths(at for at in plan.assets.replaced if at not in names)
    assets = [shown(names[at]) if at in names else paths.get(at) for at in plan.assets.replaced]
    if listed := [*plan.changed_assets, *filter(None, assets)]:
        yield (
            f"restore has taken today's {_listed(listed)}, in place of what the saved game had. "
            "If that differs between launches, let only the game hold it"
        )


def _listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - _MOST_LISTED:,} more" if len(unique) > _MOST_LISTED else ""
    return ", ".join(map(short_repr, unique[:_MOST_LISTED])) + more
