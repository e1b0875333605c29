"""The members of `assets=` are never walked, while their places in the game's groups roll back."""

import copy
import random
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from roster.support.games import GOLDEN

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import DesyncError, Objects, Replay, State, Timeline, diff, sync_test

pygame = pytest.importorskip("pygame")
meadow = pytest.importorskip("rollback.support.meadow")
Group, Meadow, Tile = pygame.sprite.Group, meadow.Meadow, meadow.Tile
recorded_on_ce = pytest.mark.skipif(not hasattr(pygame, "IS_CE"), reason="pygame-ce recorded it")


def memberships(game, tiles):
    """Each group's tiles and each tile's groups, by their numbers."""
    groups = [game.visible, game.cuttable, game.flowers]
    return (
        [[tiles.index(each) for each in group if each in tiles] for group in groups],
        [sorted(map(groups.index, tile.groups())) for tile in tiles],
    )


@dataclass
class Cell:
    height: int
    items: list


@pytest.mark.parametrize(
    "collect",
    [list, tuple, lambda cells: dict(enumerate(cells)), lambda cells: [cells[:1], cells[1:]]],
)
def test_a_game_may_hold_a_collection_whose_members_count_by_name(collect):
    def new_game(height):
        cells = [Cell(height, [open]), Cell(height, [iter(())])]  # an iterator cannot be walked
        game = SimpleNamespace(cells=collect(cells), at=cells[0])
        return game, cells, State(game=Objects(game, assets={"cells": game.cells}))

    (game, cells, state), (other, other_cells, other_state) = new_game(1), new_game(2)
    assert state.checksum() == other_state.checksum()
    game.at = cells[1]
    assert state.checksum() != other_state.checksum()
    other_state.restore(state.snapshot(), migrate=True)
    assert other.at is other_cells[1] and other.at.height == 2


def test_which_tuft_is_cut_shows_in_the_checksum_and_in_diff():
    ours, theirs = Meadow(), Meadow()
    ours.assets["grass"][1].remove(ours.cuttable)
    theirs.assets["grass"][2].remove(theirs.cuttable)
    assert ours.state.checksum() != theirs.state.checksum()
    (found,) = map(str, diff(ours.state.snapshot(), theirs.state.snapshot()))
    assert found == "game.cuttable[1] is <Tile grass[2]> here and <Tile grass[1]> there"


@pytest.mark.parametrize("seed", range(6))
def test_membership_rolls_back_and_restores_on_both_sides(seed):
    rng, game, spare = random.Random(seed), Meadow(), Meadow()
    tiles, spare_tiles, saves = game.cuttable.sprites(), spare.cuttable.sprites(), []
    for _ in range(30):
        tile, group = rng.choice(tiles), rng.choice([game.visible, game.cuttable, game.flowers])
        rng.choice([lambda t, _: t.kill(), Tile.add, Tile.add, Tile.remove])(tile, group)
        saves.append((game.state.save(), game.state.snapshot(), memberships(game, tiles)))
        checkpoint, data, expected = rng.choice(saves)
        if rng.random() < 0.4:
            game.state.load(checkpoint) if rng.random() < 0.5 else game.state.restore(data)
            spare.state.restore(data)
            assert memberships(game, tiles) == expected == memberships(spare, spare_tiles)
            assert game.state.checksum() == spare.state.checksum()


def test_a_group_made_since_a_checkpoint_is_left_and_joined_again():
    game = Meadow()
    tile, before = game.assets["grass"][0], game.state.save()
    tile.kill()
    game.burning = Group(tile)
    game.state.load(before)
    assert set(tile.groups()) == {game.visible, game.cuttable}
    game.burning = Group(tile)
    after, data = game.state.save(), game.state.snapshot()
    for go_on in (lambda: game.state.load(after), lambda: game.state.restore(data)):
        game.state.load(before)
        go_on()
        assert set(tile.groups()) == {game.visible, game.cuttable, game.burning}


def test_a_group_that_only_assets_holds_rolls_back():
    walls = Group(Tile(x, 0) for x in range(3))
    tiles, state = walls.sprites(), State(game=Objects([], assets={"walls": walls}))
    checkpoint, data, checksum = state.save(), state.snapshot(), state.checksum()
    for go_back in (lambda: state.load(checkpoint), lambda: state.restore(data)):
        tiles[1].kill()
        assert state.checksum() != checksum
        go_back()
        assert walls.sprites() == tiles and tiles[1].alive()


def test_two_games_that_share_scenery_leave_each_others_groups_alone():
    tiles = [Tile(x, 0) for x in range(3)]
    state = State(game=Objects(ours := [Group(tiles)], assets={"tiles": tiles}))
    checkpoint, data, theirs = state.save(), state.snapshot(), Group(tiles)
    for go_back in (lambda: state.load(checkpoint), lambda: state.restore(data)):
        ours[0].remove(tiles[0])
        go_back()
        assert set(tiles[0].groups()) == {ours[0], theirs}


def test_a_set_of_scenery_is_saved_alike_wherever_its_members_lie_in_memory():
    games = [[Tile(x, 0) for x in range(30)] for _ in range(2)]
    ours, theirs = (State(game=Objects([set(each)], assets={"tiles": each})) for each in games)
    assert ours.snapshot() == theirs.snapshot() and ours.checksum() == theirs.checksum()


def test_state_that_scenery_refers_to_is_still_restored():
    level, tile = Cell(1, []), Tile(0, 0)
    tile.level = level
    state = State(game=Objects([level, tile], assets={"tiles": [tile]}))
    data = state.snapshot()
    level.items.append("key")
    state.restore(data)
    assert tile.level == Cell(1, [])


def test_a_save_is_refused_where_the_sprites_have_other_places():
    game = Meadow()
    data = game.state.snapshot()
    game.flowers.sprites()[0].kill()
    later = State(game=Objects(game, assets=game.assets, skip=["assets"]))
    with pytest.raises(SnapshotError, match=r"'flowers' had 4 members .* and 3 here"):
        later.restore(data)


@dataclass
class Field:
    at: Cell
    cells: list

    def step(self, inputs):
        self.at = self.cells[inputs[0]]


def test_a_copy_of_a_timeline_has_scenery_of_its_own():
    cells = [Cell(1, []), Cell(2, [])]
    game = Field(cells[0], cells)
    timeline = Timeline(State(game=Objects(game, assets={"cells": cells})), game.step, players=1)
    timeline.advance()
    for each in (twin := copy.deepcopy(timeline), timeline):
        each.add_input(0, 0, 1)
        each.advance()
    assert twin.checksum(1) == timeline.checksum(1) != timeline.checksum(0)


def test_sync_test_passes_a_game_that_cuts_grass_and_collides_with_circles():
    game = Meadow()

    def step(inputs):
        pygame.sprite.spritecollide(game.mower, game.flowers, False, pygame.sprite.collide_circle)
        game.step(inputs)

    sync_test(game.state, step, meadow.INPUTS, depth=3)
    assert game.standing() == [7]


OUTSIDE = Group()


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda game: game.assets["grass"][2].rect.move_ip(1, 0), r"grass\[2\].rect"),
        (lambda game: setattr(game.flowers.sprites()[1], "hp", 1), r"flowers\[1\].hp"),
        (lambda game: game.assets["breeds"]["wasp"].update(sting=9), r"breeds\['wasp'\]"),
        (lambda game: game.heights.append(4), "heights"),
        (lambda game: OUTSIDE.empty(), r"grass\[0\].groups\(\)"),
    ],
)
def test_sync_test_names_the_scenery_that_a_step_changes(change, name):
    game = Meadow()
    OUTSIDE.add(game.assets["grass"][0])
    with pytest.raises(DesyncError, match=f"the step changed {name}, but what is in assets=") as e:
        sync_test(game.state, lambda inputs: change(game) if inputs[0] else None, [(0,), (1,)])
    assert e.value.tick == 2


@recorded_on_ce
@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("ticks_before", [0, 20])
def test_golden_files_with_scenery_open_and_verify(version, ticks_before):
    game, straight = Meadow(), Meadow()
    tiles, straight_tiles = game.cuttable.sprites(), straight.cuttable.sprites()
    meadow.played(game, ticks_before)
    if version == 2:  # which did not save the groups in assets=
        game.flowers.empty()
        game.flowers.add(tiles[4:])
    Replay.load(GOLDEN / f"meadow_replay_v{version}.bin").verify(game.state, game.step)
    assert game.standing() == [7]
    meadow.played(straight, 12)
    game.state.restore((GOLDEN / f"meadow_state_v{version}.bin").read_bytes())
    assert game.standing() == [4, 6, 3, 5, 7] and game.pest is game.assets["breeds"]["wasp"]
    assert memberships(game, tiles)[0][:2] == memberships(straight, straight_tiles)[0][:2]
    assert version == 2 or game.state.checksum() == straight.state.checksum()


@recorded_on_ce
def test_a_v0_2_replay_still_fails_a_game_that_differs():
    game = Meadow()
    with pytest.raises(DesyncError):
        Replay.load(GOLDEN / "meadow_replay_v2.bin").verify(game.state, lambda _: game.step((1,)))
