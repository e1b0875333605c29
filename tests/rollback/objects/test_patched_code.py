"""A save opens in patched code as the same game, or is refused."""

import pytest
from rollback.support.programs import assert_refused, program

from tiptap_actors.rollback import Objects, State

TABLE = """
def spells():
    return dict(zip(["heal", "harm"], HIDDEN()))
HIDDEN = [
    lambda hp, power: hp + power,
    lambda hp, power: {harm},
].copy
class Game:
    def __init__(self): self.spell = spells()["{start}"]
"""
METHOD = """
class Game:
    def __init__(self): self.spell = None
    def choose(self):
        {earlier}
        self.spell = lambda hp, power: {harm}
"""


def table_game(monkeypatch, above="", harm="hp - power", start="heal"):
    code = program(monkeypatch, above + TABLE.format(harm=harm, start=start))
    game = code.Game()
    return game, State(game=Objects(game, types=code.spells().values())), code


@pytest.mark.parametrize("start", ["heal", "harm"])
@pytest.mark.parametrize("above", ["", "# a comment\n", "\n" * 9])
def test_a_comment_above_a_table_of_lambdas_changes_nothing(monkeypatch, above, start):
    game, state, code = table_game(monkeypatch, start=start)
    game.spell = code.spells()["harm"]
    data = state.snapshot()
    game, state, _ = table_game(monkeypatch, above, start=start)
    state.restore(data)
    assert game.spell(10, 3) == 7


@pytest.mark.parametrize("migrate", [False, True])
def test_a_lambda_that_is_gone_is_not_taken_for_the_one_in_its_place(monkeypatch, migrate):
    game, state, code = table_game(monkeypatch)
    game.spell = code.spells()["harm"]
    data, (_, state, _) = state.snapshot(), table_game(monkeypatch, "\n", harm="power - hp")
    assert_refused(state, data, "game.spell.*has the saved code", migrate=migrate)


def test_a_lambda_in_a_method_is_found_after_an_earlier_one_is_added(monkeypatch):
    def release(earlier="pass", harm="hp - power"):
        game = program(monkeypatch, METHOD.format(earlier=earlier, harm=harm)).Game()
        return game, State(game=game)

    game, state = release()
    game.choose()
    data, heal = state.snapshot(), "self.heal = lambda hp, power: hp + power"
    game, state = release(heal)
    state.restore(data)
    assert game.spell(10, 3) == 7
    assert_refused(release(heal, "hp - 2 * power")[1], data, "has the saved code", migrate=True)
    game, state = release(harm="hp - 2 * power")
    assert_refused(state, data, "has the saved code")
    state.restore(data, migrate=True)  # it is the only one that the method has
    assert game.spell(10, 3) == 4


def test_a_nested_function_is_known_by_its_name(monkeypatch):
    def release(amount):
        source = f"class Game:\n def choose(self):\n  def harm(): return {amount}\n  self.f = harm"
        game = program(monkeypatch, source).Game()
        return game, State(game=game)

    game, state = release(1)
    game.choose()
    data, (game, state) = state.snapshot(), release(2)
    state.restore(data)
    assert game.f() == 2


MOBS = """
def equip(mob): mob.armor = 2
class Mob:
    {body}
    def __init__(self, is_boss=False):
        self.hp = 5
        if is_boss:
            self.rage = 0
        {added}
class Game:
    def __init__(self, *mobs): self.mobs = list(mobs)
"""


def mob_game(monkeypatch, mobs, body="pass", added="pass"):
    code = program(monkeypatch, MOBS.format(body=body, added=added))
    game = code.Game(*map(code.Mob, mobs))
    return game, State(game=Objects(game, types=[code.Mob]))


@pytest.mark.parametrize("migrate", [False, True])
@pytest.mark.parametrize("live", [[], [False]])
def test_an_attribute_that_a_patch_sets_needs_a_default_or_the_hook(monkeypatch, live, migrate):
    data, added = mob_game(monkeypatch, [False])[1].snapshot(), "self.armor = 9"
    message = r"game.mobs\[0\].*lacks 'armor'; give the class a default, or set it in __rollback_l"
    assert_refused(mob_game(monkeypatch, live, added=added)[1], data, message, migrate=migrate)
    for body in ("armor = 3", "def __rollback_loaded__(self): vars(self).setdefault('armor', 3)"):
        game, state = mob_game(monkeypatch, live, body, added)
        state.restore(data, migrate=migrate)
        assert (game.mobs[0].hp, game.mobs[0].armor) == (5, 3)


def test_an_attribute_that_only_some_instances_have_is_no_patch(monkeypatch):
    data = mob_game(monkeypatch, [False])[1].snapshot()
    game, state = mob_game(monkeypatch, [True])
    game.mobs[0].stunned = True
    state.restore(data)
    assert vars(game.mobs[0]) == {"hp": 5}


@pytest.mark.parametrize("added", ["self.armor = 0", "self.mend()", "equip(self)"])
def test_an_attribute_is_new_if_only_a_method_used_to_set_it(monkeypatch, added):
    body = "def mend(self): self.armor = 1"
    game, state = mob_game(monkeypatch, [False, False], body)
    game.mobs[1].mend()
    data, (_, state) = state.snapshot(), mob_game(monkeypatch, [False], body, added)
    assert_refused(state, data, r"game.mobs\[0\].*lacks 'armor'")


def test_a_closure_that_captures_other_variables_is_refused(monkeypatch):
    def release(name):
        source = f"class Game:\n def f(self, {name}, n):\n  def g(): return {name}, n\n  self.g = g"
        game = program(monkeypatch, source).Game()
        return game, State(game=game)

    game, state = release("amount")
    game.f(7, 1)
    assert_refused(release("value")[1], state.snapshot(), "no longer captures the same variables")
