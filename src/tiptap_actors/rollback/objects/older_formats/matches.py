"""This module matches the entries of a snapshot of version 2 or 3 with the game's objects.

Those versions do not say where an original started, nor whether play had changed it. So an original
is found only if it started exactly alike, as in the releases that wrote them.
"""

import functools
from collections.abc import Callable, Iterator, Mapping

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format import marks
from tiptap_actors.rollback.objects.format.contents import content_of
from tiptap_actors.rollback.objects.format.entries import AssetClues, Token
from tiptap_actors.rollback.objects.format.start import Start, details_for_marks
from tiptap_actors.rollback.objects.older_formats.names import OlderNames, is_variable
from tiptap_actors.rollback.objects.older_formats.scenery import members_in_version_2
from tiptap_actors.rollback.objects.restore.assets import AssetFinder
from tiptap_actors.rollback.objects.restore.live_game import LiveGame
from tiptap_actors.rollback.objects.restore.matches import Matches


class OlderStart:
    """A game's start as versions 2 and 3 saw it. It holds none of the game's objects."""

    def __init__(self, game: LiveGame, start: Start, objects: list[object]) -> None:
        names = OlderNames(game.surroundings, None)
        graph = start.graph()
        paths = marks.first_paths(graph)
        labels: dict[int, Token] = {}
        self.clues: dict[int, AssetClues] = {}
        for number, thing in enumerate(objects):
            is_asset = number in start.contents
            is_root = number in graph.roots.values()
            name = None if thing is None or is_root else names.name_of(thing, is_asset)
            # Of two games in one process, only one has the names of groups and borrowed objects.
            if name and not (lookup.is_group(thing) or names.is_borrowed(thing)):
                labels[number] = name
            if is_asset:
                content = 0 if name else start.contents[number] or _content_of(game, thing)
                self.clues[number] = AssetClues(paths[number], content)
                if content:
                    labels[number] = content
        self.marks = marks.marks_of(graph, paths, details_for_marks(start, graph, labels))


def older_matches(
    game: LiveGame, is_replay: bool, may_migrate: bool
) -> tuple[Matches, AssetFinder]:
    """Return the snapshot's matches and its finder of assets, and give the game its `names`."""
    saved = game.saved
    game.names = OlderNames(game.surroundings, game.frame)
    matches = Matches(game)
    assets = _OlderAssetFinder(matches, may_be_new_art=is_replay or may_migrate)
    matches.match_roots()
    objects = (at for at in saved.index.names if saved.entries[at].shape.style != "asset")
    found = {at: game.names.find(saved.index.names[at]) for at in objects}
    named = matches.match_declared({at: thing for at, thing in found.items() if thing is not None})
    if saved.marks is None:
        matches.shared.update(members_in_version_2(game))
        matches.match_originals(_unchanged_originals(game, assets))
        matches.match_groups(_named_groups_at_same_paths(game) | named)
    else:
        by_mark = _originals_by_mark(game)
        matches.match_originals(
            {at: by_mark[m] for at, m in enumerate(saved.marks) if m in by_mark}
        )
        matches.match_groups(named)
    constants = _without_other_games(matches, named)
    matches.match_constants({at: [thing] for at, thing in constants.items()})
    if is_replay:  # it begins as its game did, so after `player = game.player` that is one entity
        for at in sorted(matches.changed):
            if is_variable(saved.index.names[at]) and id(named[at]) in game.held:
                matches.claim_each([(at, named[at])])
    return matches, assets


def _older_start(game: LiveGame, start: Start, objects: list[object]) -> OlderStart:
    if not isinstance(start.as_older_formats_saw_it, OlderStart):
        start.as_older_formats_saw_it = OlderStart(game, start, objects)
    return start.as_older_formats_saw_it


def _own_originals(game: LiveGame) -> list[object]:
    return game.original_objects[: len(game.originals.start.ids)]


def _originals_by_mark(game: LiveGame) -> dict[int, object]:
    """Return the originals by their marks of version 3. Those of a first State keep its marks."""
    own = _living_by_mark(game, game.originals.start, _own_originals(game))
    if (first_state := game.originals.of_first_state()) is None:
        return own
    first = _living_by_mark(game, *first_state)
    has_first_mark = set(map(id, first.values()))
    in_use = set(map(id, own.values()))
    by_mark = {mark: thing for mark, thing in own.items() if id(thing) not in has_first_mark}
    for mark, thing in first.items():
        # After a new match in the same objects, the last match's give way.
        if id(thing) in in_use or mark not in by_mark:
            by_mark[mark] = thing
    return by_mark


def _living_by_mark(game: LiveGame, start: Start, objects: list[object]) -> dict[int, object]:
    pairs = zip(_older_start(game, start, objects).marks, objects, strict=True)
    return {mark: thing for mark, thing in pairs if mark and thing is not None}


def _unchanged_originals(game: LiveGame, assets: "_OlderAssetFinder") -> dict[int, object]:
    """Return the originals that were saved as they started, since version 2 has no marks."""
    saved = game.saved
    start = game.originals.start.graph()
    objects = _own_originals(game)
    own_assets = {number: id(objects[number]) for number in game.originals.start.contents}
    first_marks = marks.marks_of(start, marks.first_paths(start), own_assets)
    pairs = zip(first_marks, objects, strict=True)
    by_mark = {mark: thing for mark, thing in pairs if mark and thing is not None}
    named = (at for at in saved.index.names if saved.entries[at].shape.style == "asset")
    saved_assets = {at: id(assets.by_name(at)) for at in named}
    saved_marks = marks.marks_of(saved, marks.first_paths(saved), saved_assets)
    return {at: by_mark[mark] for at, mark in enumerate(saved_marks) if mark in by_mark}


def _named_groups_at_same_paths(game: LiveGame) -> dict[int, object]:
    """Return the groups that a class or a global holds, since version 2 did not name them."""
    if not any(node.info.is_group for node in game.frame.nodes):
        return {}
    groups = ((at, node.live) for at, node in game.at_same_path.items() if node.info.is_group)
    return {at: group for at, group in groups if game.names.name_of(group, False)}


def _without_other_games(matches: Matches, named: Mapping[int, object]) -> dict[int, object]:
    """Return what the names lead to, without what another game in this process has as its own."""
    game = matches.game
    names = game.saved.index.names
    unmatched = {at: thing for at, thing in named.items() if at not in matches.own}
    variables = [
        at for at in unmatched if is_variable(names[at]) and id(named[at]) not in game.held
    ]
    of_other_games = game.originals.ids_of_other_games() if variables else set()
    prefixes: list[str] = []
    for at in variables:
        there = game.at_same_path.get(at) if id(named[at]) in of_other_games else None
        if there and not game.names.name_of(there.live, False):
            prefixes += f"{names[at]}.", f"{names[at]}["
    theirs = tuple(prefixes)
    return {at: thing for at, thing in unmatched.items() if not f"{names[at]}.".startswith(theirs)}


def _content_of(game: LiveGame, asset: object) -> int:
    return content_of(Node(asset, game.catalog_of(0).info_of(asset), asset))


class _OlderAssetFinder(AssetFinder):
    def by_name(self, at: int) -> object:
        if (name := self.saved.index.names.get(at)) is None:
            return None
        found = self.game.names.find(name)
        if found is None:
            return self._version_2_names.get(name)
        content = self._clues(at).content
        if not content or content == self._content_of(found, at):
            return found
        sibling = self._among_siblings(self.game.names.find(name.rpartition("[")[0]), name, at)
        return found if sibling is None else sibling

    def _ways(self) -> tuple[Callable[[int], object], ...]:
        return (
            self.by_name,
            self.matches.originals.get,
            self._new_art,
            self._from_picture,
            self._with_same_content,
            self._at_same_path if self.saved.marks is None else self._skipped_at_same_path,
        )

    def _first_assets(self) -> Iterator[tuple[object, AssetClues]]:
        objects = _own_originals(self.game)
        start = _older_start(self.game, self.game.originals.start, objects)
        return ((objects[number], clues) for number, clues in start.clues.items())

    def _at_same_path(self, at: int) -> object:
        """Return the asset at the entry's path, since version 2 holds nothing else of one."""
        node = None if at in self.saved.index.names else self.game.at_same_path.get(at)
        return node.live if node else None

    @functools.cached_property
    def _version_2_names(self) -> dict[str, object]:
        """The original assets by their first paths, which that version used as names."""
        if self.saved.marks is not None:
            return {}
        start = self.game.originals.start
        paths = start.graph().paths()
        return {paths[number]: self.game.original_objects[number] for number in start.contents}
