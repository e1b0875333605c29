"""Word the warnings of a restore, which tell of what the library could not put right.

There are five sorts:

- A *stale variable* still points at an object that the restore has replaced by a new one.
- A constant has come back as a copy, so that `mob.breed is GOBLIN` is no longer true.
- A new object lacks an attribute that is skipped, and so was never saved.
- An original has kept a skipped attribute, although it may have started as something else.
- Today's asset has been taken in place of a different one that the saved game had.

To add a sort, write a `_warn_of_` function that yields its text, and list it in `collect_warnings`.
`state.restoring` gives each text as a `RestoreWarning`. It gives none if the restore has
`is_replay`, since the checksums then show whether anything is amiss.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from tiptap_actors.errors import escape_controls, short_repr
from tiptap_actors.rollback.objects.capture.catalog import LOADED_HOOK
from tiptap_actors.rollback.objects.capture.nodes import (
    MISSING,
    Capture,
    Node,
    is_atom,
    positions_by_info,
)
from tiptap_actors.rollback.objects.format.class_notes import skipped_keys
from tiptap_actors.rollback.objects.format.naming import without_module
from tiptap_actors.rollback.objects.identity.surroundings import members_of_scope
from tiptap_actors.rollback.objects.introspection.naming import name_of
from tiptap_actors.rollback.objects.introspection.own_modules import local_variables
from tiptap_actors.rollback.objects.restore.attributes import has_class_default
from tiptap_actors.rollback.objects.restore.live_game import LiveGame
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

_MAX_LISTED_NAMES = 10

# The search for stale variables runs after any restore that replaces an object, so it is bounded.
_MAX_SEARCH_DEPTH = 4
_MAX_SEARCHED_CONTAINER_LENGTH = 16
_MAX_SEARCHED_OBJECTS = 100_000


def collect_warnings(plan: RestorePlan, capture_after: Capture) -> list[str]:
    """Return the warnings of a restore whose hooks have run. `capture_after` has its result."""
    in_place = plan.matches.in_place
    new_nodes = {
        entry_number: node
        for entry_number, node in plan.nodes.items()
        if node is not in_place.get(entry_number)
    }
    messages = [
        *_warn_of_stale_variables(plan, new_nodes, capture_after),
        *_warn_of_copied_constants(plan),
        *_warn_of_lost_skipped_attributes(plan, new_nodes),
        *_warn_of_kept_skipped_attributes(plan),
        *_warn_of_replaced_assets(plan),
    ]
    return list(map(escape_controls, messages))


def _warn_of_stale_variables(
    plan: RestorePlan, new_nodes: dict[int, Node], capture_after: Capture
) -> Iterator[str]:
    """Yield a warning if anything outside the game still points at an object that was replaced."""
    if not new_nodes:
        return
    replaced_ids = _find_replaced_ids(plan, new_nodes, capture_after)
    if not replaced_ids:
        return

    # `_search_outside_game` does not enter large containers. But the name table knows what those
    # held, so the places in tables are found from it first.
    name_table = plan.game.snapshots.name_table
    variables: set[str] = set()
    for object_id in replaced_ids.intersection(name_table.named_ids()):
        names = name_table.names_of(name_table.object_by_id(object_id))
        # A place in a table is a name such as `HEROES['knight']`. It has a holder, unlike the plain
        # variable `hero`. It passes through no original, unlike `game.hero`.
        places_in_tables = [name for name in names if name.holder_id and not name.via_originals]
        is_state = object_id in plan.game.state_ids
        # An instance list is a class's list of its own instances, such as `Mob.all`. Its members
        # are not constants, even if play has not changed them.
        is_in_instance_list = any(name.is_in_instance_list for name in places_in_tables)
        if is_state or is_in_instance_list:
            variables.update(without_module(name.text) for name in places_in_tables)
        elif places_in_tables:
            # The object is a constant, which the game need not hold. So no variable that points at
            # it is stale, and the search below must not report it either.
            replaced_ids.remove(object_id)

    for path, live in _search_outside_game(plan.game, capture_after):
        if id(live) in replaced_ids:
            variables.add("".join(path))
    if variables:
        yield (
            f"restore has made new objects in place of those in {_list_names(sorted(variables))}, "
            "which the game no longer holds. Read each from the game again after a restore, or "
            "make it a part of the State"
        )


def _find_replaced_ids(
    plan: RestorePlan, new_nodes: dict[int, Node], capture_after: Capture
) -> set[int]:
    """Return the ids of the objects that the game has lost, and for which it may have new ones.

    Two sorts count. One had a place of its own, such as `game.boss`, and an object of its class was
    made new. The other is an original, and a saved original of its class was made new. A bullet
    that a loop last looked at is neither, so its variable causes no warning.
    """
    game = plan.game
    new_classes = {node.info.cls for node in new_nodes.values()}
    replaced_ids = {
        id(node.live) for node in _nodes_with_own_place(game) if node.info.cls in new_classes
    }

    saved_marks = plan.matches.saved_marks
    classes_of_new_originals = {
        node.info.cls for entry_number, node in new_nodes.items() if saved_marks[entry_number]
    }
    if classes_of_new_originals:
        for object_id in game.original_numbers.keys() & game.nodes_by_id.keys():
            if game.nodes_by_id[object_id].info.cls in classes_of_new_originals:
                replaced_ids.add(object_id)

    if replaced_ids:
        replaced_ids.difference_update(id(node.live) for node in capture_after.nodes)
    return replaced_ids


def _nodes_with_own_place(game: LiveGame) -> list[Node]:
    """Return what the roots reached before the restore, through attributes and text keys alone."""
    capture = game.capture
    capture.index()
    reached = list(game.roots.values())
    seen = set(reached)
    for holder in reached:  # the list grows as the loop runs
        _, values, items = capture.contents(holder)
        # A dictionary's items are its keys and its values in turn.
        if holder.info.cls is dict and all(type(key) is str for key in items[::2]):
            values += items[1::2]
        for value in values:
            if type(value) is Node and value not in seen:
                seen.add(value)
                reached.append(value)
    return reached


def _search_outside_game(game: LiveGame, capture_after: Capture) -> Iterator[tuple[Path, object]]:
    """Yield what variables and skipped attributes point at, and what lies a few steps within that.

    The search does not enter an object that the game holds, or held before the restore.
    """
    game_ids = {
        id(node.live)
        for node in (*game.capture.nodes, *capture_after.nodes)
        if not node.info.is_local
    }

    def contents_to_search(path: Path, live: object) -> Labelled:
        if len(path) >= _MAX_SEARCH_DEPTH or id(live) in game_ids or callable(live):
            return ()
        if type(live) is list or type(live) is tuple or type(live) is dict:
            return members_of(live) if len(live) <= _MAX_SEARCHED_CONTAINER_LENGTH else ()
        return attributes_of(live) if has_own_attributes(live) else ()

    variables = _variables_outside_game(game, capture_after)
    return islice(reachable(variables, contents_to_search), _MAX_SEARCHED_OBJECTS)


def _variables_outside_game(game: LiveGame, capture_after: Capture) -> Iterator[tuple[str, object]]:
    """Yield a label and a value for each place that a restore does not write.

    Those are the local variables of the game's running functions, whatever is skipped, and the
    game's globals and class attributes.
    """
    surroundings = game.surroundings
    yield from local_variables(surroundings.packages()).items()

    nodes = capture_after.nodes
    for info, places in positions_by_info(nodes).items():
        if info.is_local:  # its whole class is skipped
            for place in places:
                yield f"a skipped {info.name}", nodes[place].live
        for key in skipped_keys(info):
            label = f"{info.name}.{info.public_name(key)}"
            for place in places:
                value = own_attribute(nodes[place].live, key)
                if not is_atom(value):
                    yield label, value

    for scope in surroundings.scopes():
        prefix = f"{name_of(scope)}." if isinstance(scope, type) else ""
        for name, value in members_of_scope(scope).items():
            if not (callable(value) or is_atom(value)):
                yield prefix + name, value


def _warn_of_copied_constants(plan: RestorePlan) -> Iterator[str]:
    """Yield a warning for the constants that have changed, and one for those that are missing."""
    if names := _names_of_copies(plan, plan.matches.changed_constants):
        yield (
            f"restore has made copies of the saved {_list_names(names)}, since today's are not the "
            "same. To take today's instead, give them in assets="
        )
    if names := _names_of_copies(plan, plan.matches.missing_constants):
        yield (
            f"restore has made copies of the saved {_list_names(names)}, since the game had no "
            "such names when its State was made. If a patch has renamed one, keep its old name too"
        )


def _names_of_copies(plan: RestorePlan, constants: set[int]) -> list[str]:
    """Return the saved names of those of the constants that the restore has made new."""
    return [
        without_module(plan.saved.index.names[entry_number])
        for entry_number in sorted(constants)
        if entry_number in plan.nodes or entry_number in plan.values
    ]


def _warn_of_lost_skipped_attributes(
    plan: RestorePlan, new_nodes: dict[int, Node]
) -> Iterator[str]:
    """Yield a warning for each skipped attribute of a class whose new instances lack it."""
    skipped_by_class = plan.saved.index.skipped
    if not skipped_by_class:
        return

    examples: dict[tuple[str, str], int] = {}  # the first entry for each class and attribute
    for entry_number, node in new_nodes.items():
        info = node.info
        for name in skipped_by_class.get(info.name, ()):
            if (info.name, name) in examples:
                continue
            key = info.key_of(name)
            if own_attribute(node.live, key) is MISSING and not has_class_default(info, key):
                examples[info.name, name] = entry_number

    paths = plan.saved.paths(examples.values())
    for (_, name), entry_number in examples.items():
        yield (
            f"{paths[entry_number]} is made new, and lacks the skipped {short_repr(name)}. "
            f"Set that in {LOADED_HOOK}, or give the class a default"
        )


def _warn_of_kept_skipped_attributes(plan: RestorePlan) -> Iterator[str]:
    """Yield a warning for each class whose instances keep skipped attributes that may not fit.

    A class that has a hook is trusted to rebuild them.
    """
    examples: dict[str, tuple[int, str]] = {}  # an entry and an attribute for each class
    for entry_number in plan.matches.uncertain:
        node = plan.nodes.get(entry_number)
        if node is None or node.info.has_hook or node.info.name in examples:
            continue
        for name in plan.saved.index.skipped.get(node.info.name, ()):
            value = own_attribute(node.live, node.info.key_of(name))
            if value is not None and value is not MISSING:
                examples[node.info.name] = entry_number, name

    paths = plan.saved.paths(entry_number for entry_number, _ in examples.values())
    for entry_number, name in examples.values():
        yield (
            f"{paths[entry_number]} started otherwise in the saved game, and keeps the skipped "
            f"{short_repr(name)} that it has here. If that follows from what is saved, set it "
            f"in {LOADED_HOOK}"
        )


def _warn_of_replaced_assets(plan: RestorePlan) -> Iterator[str]:
    """Yield a warning if any asset differs from the saved one. Each goes by its name or path."""
    names = plan.saved.index.names
    paths = plan.saved.paths(number for number in plan.assets.replaced if number not in names)
    labels = list(plan.changed_assets)
    for entry_number in plan.assets.replaced:
        label = (
            without_module(names[entry_number])
            if entry_number in names
            else paths.get(entry_number)
        )
        if label:
            labels.append(label)
    if labels:
        yield (
            f"restore has taken today's {_list_names(labels)}, in place of what the saved game "
            "had. If that differs between launches, let only the game hold it"
        )


def _list_names(names: Iterable[str]) -> str:
    """Return the first few distinct names, quoted, with a count of the others."""
    distinct = list(dict.fromkeys(names))
    listed = ", ".join(map(short_repr, distinct[:_MAX_LISTED_NAMES]))
    if len(distinct) > _MAX_LISTED_NAMES:
        listed += f" and {len(distinct) - _MAX_LISTED_NAMES:,} more"
    return listed
