"""Work out the marks that version 3 would have given the running game's originals.

A mark is a hash of an original's path and of all that it reached at the start. Version 3 counted
the names of constants in it, and today's format does not. So today's marks cannot be compared with
those of an older snapshot, and the older ones are worked out again from the game's `Start`.
"""

from collections.abc import Iterable

from tiptap_actors.rollback.objects.adapters import lookup
from tiptap_actors.rollback.objects.capture.nodes import Node
from tiptap_actors.rollback.objects.format.entries import AssetClues, Token
from tiptap_actors.rollback.objects.identity.asset_hashes import hash_content
from tiptap_actors.rollback.objects.identity.marks import compute_marks, first_path_hashes
from tiptap_actors.rollback.objects.identity.start import Start, details_for_marks
from tiptap_actors.rollback.objects.older_formats.names import OlderNames
from tiptap_actors.rollback.objects.restore.live_game import LiveGame


class OlderStart:
    """A game's start as versions 2 and 3 saw it. It holds none of the game's objects."""

    def __init__(self, game: LiveGame, start: Start, originals: list[object]) -> None:
        """`originals` has the object of each entry of `start`, or None if there is none."""
        names = OlderNames(game.surroundings, capture=None)
        graph = start.graph()
        paths = first_path_hashes(graph)
        self.asset_clues: dict[int, AssetClues] = {}
        """The path and the content of each original asset, by its number."""

        names_and_contents: dict[int, Token] = {}  # whichever counts in each original's mark
        for number, original in enumerate(originals):
            is_asset = number in start.content_hashes
            is_root = number in graph.roots.values()
            name = None if original is None or is_root else names.name_of(original, is_asset)
            # The name of a sprite group does not count, nor does a name through a global such as
            # `hero`. Of two games in one process only one has those, so their marks would differ.
            if name and not (lookup.is_group(original) or names.is_named_through_game(original)):
                names_and_contents[number] = name
            if is_asset:
                content = 0
                if not name:
                    content = start.content_hashes[number] or _read_content(game, original)
                self.asset_clues[number] = AssetClues(paths[number], content)
                if content:
                    names_and_contents[number] = content

        details = details_for_marks(start, graph, names_and_contents)
        self.marks = compute_marks(graph, paths, details)
        """The mark of each original, by its number."""


def get_older_start(game: LiveGame, start: Start, originals: list[object]) -> OlderStart:
    """Return the older view of a start, which is worked out once and then kept in that start."""
    if not isinstance(start.older_formats_cache, OlderStart):
        start.older_formats_cache = OlderStart(game, start, originals)
    return start.older_formats_cache


def own_originals(game: LiveGame) -> list[object]:
    """Return the originals of this State by number, without those that only an earlier one had."""
    return game.original_objects[: len(game.originals.start.ids)]


def index_by_mark(marks: Iterable[int], originals: list[object]) -> dict[int, object]:
    """Return each original that has a mark and is still alive, by that mark."""
    pairs = zip(marks, originals, strict=True)
    return {mark: original for mark, original in pairs if mark and original is not None}


def find_originals_by_mark(game: LiveGame, saved_marks: list[int]) -> dict[int, object]:
    """Return the original for each entry of a version 3 snapshot whose mark one of them has."""
    originals = _originals_by_older_mark(game)
    return {
        entry_number: originals[mark]
        for entry_number, mark in enumerate(saved_marks)
        if mark in originals
    }


def _originals_by_older_mark(game: LiveGame) -> dict[int, object]:
    """Return the living originals by their marks of version 3.

    A game may have made an earlier State over the same parts. An original of the first such State
    keeps the mark that it had there, so that the saves of that State still find it.
    """
    originals = own_originals(game)
    older_start = get_older_start(game, game.originals.start, originals)
    of_this_state = index_by_mark(older_start.marks, originals)
    first_state = game.originals.first_state_originals()
    if first_state is None:
        return of_this_state

    first_start, first_originals = first_state
    first_marks = get_older_start(game, first_start, first_originals).marks
    of_first_state = index_by_mark(first_marks, first_originals)
    ids_in_first_state = set(map(id, of_first_state.values()))
    ids_in_this_state = set(map(id, of_this_state.values()))

    by_mark = {
        mark: original
        for mark, original in of_this_state.items()
        if id(original) not in ids_in_first_state
    }
    for mark, original in of_first_state.items():
        # If the game has begun a new round, a new hero may have the mark of the first round's hero.
        # The one that this State started with wins.
        if id(original) in ids_in_this_state or mark not in by_mark:
            by_mark[mark] = original
    return by_mark


def _read_content(game: LiveGame, asset: object) -> int:
    """Return the present content of an asset, for which the start has recorded none."""
    return hash_content(Node(asset, game.catalog_of(0).info_of(asset), asset))
