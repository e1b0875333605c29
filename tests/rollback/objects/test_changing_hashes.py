"""A game may take a key out of a set or a dictionary, change its hash, and put it in again."""

import random
from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from tiptap_actors.rollback import State, sync_test


@dataclass(unsafe_hash=True)
class Cell:
    x: int


class Placed:
    """Its hash reads a dictionary of its own."""

    def __init__(self, x):
        self.place = {"x": x}

    def __eq__(self, other):
        return self.place == other.place

    def __hash__(self):
        return hash(self.place["x"])


def add(container, key):
    if isinstance(container, set):
        container.add(key)
    else:
        container[key] = 1


def remove(container, key):
    if isinstance(container, set):
        container.remove(key)
    else:
        del container[key]


def holding(container, *keys):
    for key in keys:
        add(container, key)
    return container


def go_back_later(state, how):
    """Return a function that puts the game back as it is now."""
    if how == "load":
        checkpoint = state.save()
        return lambda: state.load(checkpoint)
    data = state.snapshot()
    return lambda: state.restore(data)


CONTAINERS = [set, dict, OrderedDict, Counter, lambda: defaultdict(int)]


@pytest.mark.parametrize("make", CONTAINERS)
def test_a_step_may_move_a_key_on_every_tick(make):
    cell = Cell(0)
    game = SimpleNamespace(cell=cell, cells=holding(make(), cell))

    def step(inputs):
        remove(game.cells, game.cell)
        game.cell.x += 1
        add(game.cells, game.cell)

    sync_test(State(game=game), step, [(0,)] * 20)
    assert cell.x == 20
    assert cell in game.cells


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("make", [set, dict, OrderedDict])
def test_keys_may_come_go_and_take_each_others_places(make, seed):
    game = SimpleNamespace(keys=[], cells=make(), rng=random.Random(seed), order=[])

    def step(inputs):
        assert len(game.cells) == len(game.keys)
        for _ in range(2 + inputs[0]):
            x = game.rng.randrange(5)
            if Cell(x) in game.cells:
                remove(game.cells, Cell(x))
                game.keys.remove(Cell(x))
                continue
            if game.keys and game.rng.random() < 0.5:
                cell = game.rng.choice(game.keys)
                remove(game.cells, cell)
                cell.x = x
            else:
                cell = Cell(x)
                game.keys.append(cell)
            add(game.cells, cell)
        game.order = [cell.x for cell in game.cells]

    sync_test(State(game=game), step, [(tick % 2,) for tick in range(30)])
    assert sorted(game.order) == sorted(cell.x for cell in game.keys)


@pytest.mark.parametrize("how", ["load", "restore"])
@pytest.mark.parametrize("in_a_tuple", [False, True])
@pytest.mark.parametrize("make", CONTAINERS)
def test_a_moved_key_is_found_where_it_was(make, in_a_tuple, how):
    def key_of(cell):
        return (cell, "floor") if in_a_tuple else cell

    cell = Cell(0)
    key = key_of(cell)
    game = SimpleNamespace(cells=holding(make(), key))
    go_back = go_back_later(State(game=game), how)

    remove(game.cells, key)
    cell.x = 5
    add(game.cells, key)
    go_back()

    assert key_of(Cell(0)) in game.cells
    assert len(game.cells) == 1


@pytest.mark.parametrize("how", ["load", "restore"])
@pytest.mark.parametrize("make", [set, dict])
def test_a_key_may_hash_by_a_dictionary_of_its_own(make, how):
    first, second = Placed(0), Placed(1)
    cells = holding(make(), first, second)
    game = SimpleNamespace(first=first, far_down=[[[cells]]])
    go_back = go_back_later(State(game=game), how)

    remove(cells, first)
    first.place["x"] = 1  # it is equal to the second while it is outside
    go_back()

    assert Placed(0) in cells
    assert Placed(1) in cells


def test_a_key_is_rehashed_even_if_both_hashes_lead_to_its_place():
    """A dictionary then finds the key itself, but not one that equals it."""
    for x in range(1, 40):
        cell = Cell(0)
        game = SimpleNamespace(cells={cell: 1})
        go_back = go_back_later(State(game=game), "load")
        remove(game.cells, cell)
        cell.x = x
        add(game.cells, cell)
        go_back()
        assert Cell(0) in game.cells


@pytest.mark.parametrize("how", ["load", "restore"])
def test_an_ordered_dictionary_gets_its_own_order_back(how):
    first, second = Cell(0), Cell(1)
    game = SimpleNamespace(cells=holding(OrderedDict(), first, second))
    game.cells.move_to_end(first)
    go_back = go_back_later(State(game=game), how)

    remove(game.cells, second)
    second.x = 5
    add(game.cells, second)
    go_back()

    assert list(game.cells) == [Cell(1), Cell(0)]


@pytest.mark.parametrize("make", [set, dict])
def test_keys_that_change_while_inside_are_all_kept(make):
    first, second = Cell(0), Cell(1)
    game = SimpleNamespace(cells=holding(make(), first, second))
    state = State(game=game)
    state.save()
    first.x = 1
    go_back = go_back_later(state, "load")
    first.x = 2
    go_back()

    assert [cell.x for cell in game.cells] == [1, 1]
