"""Arcade's spatial hashes answer in one order on every machine, in a list or outside one."""

import random
from types import SimpleNamespace

import pytest

from tiptap_actors.rollback import State, sync_test

arcade = pytest.importorskip("arcade")


@pytest.fixture(autouse=True)
def a_state_has_been_made():
    State(game=[])


def blocks(places):
    """They are made in another order, so that their addresses give no clue."""
    numbers = random.Random(1).sample(range(len(places)), len(places))
    made = {number: arcade.SpriteSolidColor(200, 200, *places[number]) for number in numbers}
    return [made[number] for number in range(len(places))]


def hashed(sprites):
    cells = arcade.SpatialHash(64)
    for sprite in sprites:
        cells.add(sprite)
    return cells


def near(cells):
    return cells.get_sprites_near_point((1, 1))


def in_a_list(count):
    sprites = arcade.SpriteList(use_spatial_hash=True)
    sprites.extend(blocks([(0, 0)] * count))
    return list(sprites), near(sprites.spatial_hash)


def test_a_hash_outside_a_list_answers_by_position():
    sprites = blocks([(x, y) for x in range(5) for y in range(4)])
    cells = hashed(reversed(sprites))
    assert list(near(cells)) == sprites
    assert list(cells.get_sprites_near_sprite(sprites[3])) == sprites
    assert list(cells.get_sprites_near_rect(sprites[3].rect)) == sprites


def test_sprites_at_one_position_come_in_the_order_in_which_they_were_added():
    *stacked, left = blocks([(5, 5)] * 20 + [(0, 5)])
    cells = hashed([*stacked, left])
    cells.move(stacked[0])
    assert list(near(cells)) == [left, *stacked[1:], stacked[0]]


def test_that_order_rolls_back_and_survives_a_save():
    game = SimpleNamespace(cells=hashed(blocks([(0, 0)] * 8)), met=[])
    for number, sprite in enumerate(near(game.cells)):
        sprite.properties["number"] = number

    def step(inputs):
        sprite = list(near(game.cells))[inputs[0]]
        game.cells.move(sprite)
        game.met.append(sprite.properties["number"])

    state = State(game=game)
    sync_test(state, step, [(tick % 3,) for tick in range(9)], depth=3)
    saved, order = state.snapshot(), list(near(game.cells))
    step((0,))
    state.restore(saved)
    assert list(near(game.cells)) == order


def test_what_is_taken_from_an_answer_keeps_its_order():
    sprites, found = in_a_list(20)
    first, rest = sprites[0], sprites[1:]
    for result in (
        found - {first},
        found ^ {first},
        found & set(rest),
        set(rest) & found,
        found.difference([first]),
        found.intersection(rest),
        (found - {first}).copy(),
    ):
        assert list(result) == rest
    assert found.pop() is first
    found -= {rest[0]}
    assert list(found) == rest[1:]


def test_joined_answers_follow_each_other():
    (one, first), (many, second) = in_a_list(1), in_a_list(20)
    assert list(first | second) == one + many and list(second.union(first)) == many + one
    first |= second
    assert list(first) == one + many


def test_other_sprites_come_last_by_position_and_are_refused_if_that_does_not_tell():
    sprites, found = in_a_list(5)
    others = blocks([(x, 0) for x in range(10)])
    assert list(found | set(others)) == sprites + others
    joined = found | set(blocks([(3, 3)] * 2))
    assert len(joined) == 7 and sprites[0] in joined
    with pytest.raises(ValueError, match="join lists instead of sets"):
        list(joined)
