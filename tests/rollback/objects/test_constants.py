"""A restore changes nothing but its own game: no constant, cache, pool or other game."""

from unittest import mock

import numpy as np
import pytest
from rollback.support.games import feed
from rollback.support.programs import assert_refused, program

from tiptap_actors.rollback import Objects, State, Timeline
from tiptap_actors.rollback.objects.restore import constants

BREEDS = """
class Breed:
    all, pool = [], {}
    def __init__(self, name, hp):
        self.name, self.hp, self.loot = name, hp, [name]

class Game:
    def __init__(self, *breeds):
        self.mobs = list(breeds)
"""
REMEDIES = "not as it was saved. Make it a part.*assets=.*migrate=True"


def described(breeds):
    return [(each.name, each.hp, each.loot) for each in breeds]


@pytest.mark.parametrize("is_late", [False, True], ids=["state at the start", "state to save"])
@pytest.mark.parametrize(
    "lookup",
    [
        "functools.cache(make)",
        "{name: make(name) for name in HP}.get",
        "lambda name: Breed.pool.setdefault(name, make(name))",
        "Breed.all.extend(map(make, HP)) or (lambda name: Breed.all[list(HP).index(name)])",
        "lambda name: LATER.setdefault(name, make(name))",
    ],
    ids=["cache", "local table", "pool", "list of instances", "global filled later"],
)
def test_shared_things_stay_as_they_were(monkeypatch, lookup, is_late):
    setup = "import functools\nHP, LATER = {'goblin': 5, 'dragon': 500}, {}\n"
    code = program(monkeypatch, BREEDS + setup + "def make(name): return Breed(name, HP[name])")
    breed, game = eval(lookup, vars(code)), code.Game()
    early = None if is_late else State(game=Objects(game, types=[code.Breed]))
    game.mobs += (goblin := breed("goblin")), (dragon := breed("dragon"))
    data = (early or State(game=game)).snapshot()
    game.mobs[0] = dragon
    (early or State(game=game)).restore(data)
    expected = [("goblin", 5, ["goblin"]), ("dragon", 500, ["dragon"])]
    assert described(game.mobs) == described([goblin, dragon]) == expected
    assert (breed("goblin"), breed("dragon")) == (goblin, dragon)


def test_a_cached_tile_is_itself_again_and_an_unlike_one_at_its_path_is_spared(monkeypatch):
    code = program(monkeypatch, BREEDS)
    wall, floor = code.Breed("wall", 9), code.Breed("floor", 0)
    state = State(game=(game := code.Game(wall, floor)))
    data, game.mobs[0] = state.snapshot(), floor
    state.restore(data)
    assert game.mobs == [wall, floor]
    State(game=(other := code.Game(floor, wall))).restore(data)
    assert described(other.mobs) == described([wall, floor])
    assert (wall.name, floor.name) == ("wall", "floor")


def test_a_constant_that_differs_only_deep_within_is_spared(monkeypatch):
    code = program(monkeypatch, BREEDS)
    ours, theirs = code.Breed("a", 1), code.Breed("a", 1)
    ours.loot, theirs.loot = [[[ours, "gold"]]], [[[theirs, "mud"]]]
    State(game=(game := code.Game(ours))).restore(State(game=code.Game(theirs)).snapshot())
    assert (ours.loot[0][0][1], game.mobs[0].loot[0][0][1]) == ("gold", "mud")


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("at_start", [False, True])
def test_a_patched_constant_is_refused_with_three_ways_on(monkeypatch, at_start, frozen):
    def release(hp, **options):
        source = f"""
            import dataclasses
            @dataclasses.dataclass(frozen={frozen})
            class Breed:
                hp: int
            GOBLIN = Breed({hp})
            class Game: ...
        """
        code = program(monkeypatch, source)
        game = code.Game()
        game.breed = code.GOBLIN if at_start else None
        assets = dict.fromkeys(options.get("assets", ()), code.GOBLIN)
        return code, game, State(game=Objects(game, assets=assets, types=[code.Breed]))

    code, game, state = release(10)
    game.breed = code.GOBLIN
    data = state.snapshot()
    code, game, state = release(10)
    state.restore(data)
    assert game.breed is code.GOBLIN

    code, game, state = release(25)
    assert_refused(state, data, f"game.breed.*'GOBLIN' is {REMEDIES}")
    state.restore(data, migrate=True)
    assert (game.breed.hp, code.GOBLIN.hp) == (10, 25)
    code, game, state = release(25, assets=["goblin"])
    state.restore(data)
    assert game.breed is code.GOBLIN and code.GOBLIN.hp == 25
    if not frozen:
        code, game, _ = release(25)
        State(game=game, goblin=code.GOBLIN).restore(data, migrate=True)
        assert game.breed is code.GOBLIN and code.GOBLIN.hp == 10


def test_a_table_that_gained_a_first_entry_stays_as_it_is(monkeypatch):
    def release(*names):
        code = program(monkeypatch, f"{BREEDS}BREEDS = [Breed(name, 1) for name in {names}]")
        game = code.Game(*code.BREEDS[-2:])
        return code, game, State(game=game)

    data = release("goblin", "orc")[2].snapshot()
    code, game, state = release("imp", "goblin", "orc")
    assert_refused(state, data, r"'BREEDS\[0\]' is not as it was saved")
    state.restore(data, migrate=True)
    assert [each.name for each in code.BREEDS] == ["imp", "goblin", "orc"]
    assert [each.name for each in game.mobs] == ["goblin", "orc"]


def test_what_an_equal_constant_holds_is_shared_too(monkeypatch):
    source = BREEDS + "IMP = Breed('imp', 1)\nIMP.foes = {Breed('cat', 2), Breed('dog', 3), (1, 2)}"
    code = program(monkeypatch, source)
    state = State(game=(game := code.Game()))
    game.mobs += *sorted(code.IMP.foes - {(1, 2)}, key=lambda each: each.hp), code.IMP
    data, code = state.snapshot(), program(monkeypatch, source)
    State(game=(game := code.Game())).restore(data)
    assert game.mobs[2] is code.IMP and {*game.mobs[:2], (1, 2)} == code.IMP.foes


@pytest.mark.parametrize("gold", [0, 500])
@pytest.mark.parametrize("is_late", [False, True], ids=["state at the start", "state to save"])
def test_a_spare_game_previews_a_save_and_leaves_the_running_hero_alone(monkeypatch, is_late, gold):
    source = """
        class Hero:
            def __init__(self): self.gold, self.bag = 7, []
        class Game:
            def __init__(self): self.hero = Hero()
        def draw(): return hero.gold
    """
    code = program(monkeypatch, source)
    hero = code.hero = (running := code.Game()).hero
    early = None if is_late else State(game=running)
    hero.gold = 0
    slot, hero.gold = (early or State(game=running)).snapshot(), gold
    State(game=(spare := code.Game())).restore(slot)
    assert (hero.gold, spare.hero.gold) == (gold, 0)
    assert spare.hero is not hero and spare.hero.bag is not hero.bag


def test_a_global_that_the_game_changes_by_name_is_never_left_behind(monkeypatch):
    source = """
        bag = []
        def pick_up(): bag.append("key")
        class Game:
            def __init__(self): self.bag = bag
            def step(self): pick_up()
    """
    for is_late in (False, True):
        game = program(monkeypatch, source).Game()
        early = None if is_late else State(game=game)
        game.step()
        data, code = (early or State(game=game)).snapshot(), program(monkeypatch, source)
        state = State(game=(game := code.Game()))
        if is_late:
            assert_refused(state, data, f"'bag' is {REMEDIES}")
        else:
            state.restore(data)
            assert game.bag is code.bag == ["key"]


@pytest.mark.parametrize("is_named", [False, True])
def test_nothing_is_written_through_a_view_into_a_constant(monkeypatch, is_named):
    def release(last):
        code = program(monkeypatch, BREEDS)
        table = np.array([[0, 1], [2, last]])
        vars(code).update({"TABLE": table} if is_named else {})
        game = code.Game(table[0])
        return table, game, State(game=game)

    table, game, state = release(3)
    game.mobs.append(table[1])
    data = state.snapshot()
    table, game, state = release(3)
    state.restore(data)
    assert [row.base is table for row in game.mobs] == [True, True]
    table, game, state = release(99)
    if is_named:
        assert_refused(state, data, f"it is a view, and 'TABLE' is {REMEDIES}")
    state.restore(data, migrate=is_named)
    assert (table[1].tolist(), game.mobs[1].tolist()) == ([2, 99], [2, 3])


def test_a_named_tuple_and_a_lambda_are_the_same_constants_again(monkeypatch):
    source = f"{BREEDS}import collections\nPair = collections.namedtuple('Pair', 'a b')\n"
    source += "HOME, SPELLS = Pair(1, 2), [lambda: 1, lambda: 2]"
    code = program(monkeypatch, source)
    state = State(game=(game := code.Game()))
    game.mobs += code.HOME, code.Pair(1, 2), code.SPELLS[1]
    data, code = state.snapshot(), program(monkeypatch, source)
    State(game=(game := code.Game())).restore(data)
    assert game.mobs[0] is code.HOME is not game.mobs[1] and game.mobs[2] is code.SPELLS[1]


SCRIPT = """
    import types
    wall, floor = types.SimpleNamespace(solid=True), types.SimpleNamespace(solid=False)
    class Game:
        def __init__(self, x):
            self.player, self.map = types.SimpleNamespace(x=x), [(wall, floor)[x % 2], wall, floor]
    game = Game({x})
    player = game.player
    def step(inputs):
        player.x += inputs[0] + sum(tile is wall for tile in game.map if tile is not floor)
"""


def test_a_script_that_starts_at_random_replays_and_loads(monkeypatch):
    code = program(monkeypatch, SCRIPT.format(x=0))
    timeline = feed(Timeline(state := State(game=code.game), code.step, players=1), [(1,)] * 3)
    data, code = state.snapshot(), program(monkeypatch, SCRIPT.format(x=1))
    timeline.replay().verify(State(game=code.game), code.step)
    assert code.player.x == 9 and (code.wall.solid, code.floor.solid) == (True, False)
    code = program(monkeypatch, SCRIPT.format(x=1))
    State(game=code.game).restore(data)
    assert code.game.player is code.player and code.player.x == 9 and code.game.map[0] is code.wall


def test_a_game_with_no_class_has_the_constants_of_the_module_that_made_its_state(monkeypatch):
    source = (
        "from tiptap_actors.rollback import State\nSWORD, world = [3], {}\nstate = State(w=world)"
    )
    code = program(monkeypatch, source)
    code.world["weapon"] = code.SWORD
    data, code = code.state.snapshot(), program(monkeypatch, source)
    code.state.restore(data)
    assert code.world["weapon"] is code.SWORD


def test_an_original_that_has_gone_into_a_pool_is_left_there(monkeypatch):
    code = program(monkeypatch, BREEDS)
    code.Breed.all += (goblin := code.Breed("goblin", 5)), (orc := code.Breed("orc", 9))
    data = (state := State(game=(game := code.Game(goblin, orc)))).snapshot()
    game.mobs.clear()
    code.Breed.pool["free"], goblin.hp, orc.hp = goblin, 0, 0
    state.restore(data)
    assert game.mobs[0] is not goblin and game.mobs[1] is orc
    assert (goblin.hp, [each.hp for each in game.mobs]) == (0, [5, 9])


def test_many_constants_that_lead_to_one_change_are_each_compared_a_few_times(monkeypatch):
    def release(last):
        source = f"""{BREEDS}
ROOMS = [Breed("room", 1) for _ in range(200)]
for one, other in zip(ROOMS, ROOMS[1:]): one.next, other.back = other, one
ROOMS[-1].hp = {last}
"""
        return State(game=(code := program(monkeypatch, source)).Game(*code.ROOMS))

    data, state, links = release(1).snapshot(), release(2), mock.Mock(wraps=constants._pair_links)
    monkeypatch.setattr(constants, "_pair_links", links)
    state.restore(data, migrate=True)
    assert 200 <= links.call_count < 1000
