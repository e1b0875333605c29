"""An original is known by where it started, and by whether play has changed it."""

import re
import sys

import pytest
from rollback.support.launches import assert_continues, continued

STARTS = {"alike": "5", "random": "roll()", "patched": "5 + LAUNCH"}
ALIASED_HERO = """
    game = Game(hero=Hero(x={x}, bag=[]))
    {first}
    {second}
    {reader}
    def play():
        if {is_played}:
            {alias}.bag.append("key")
    run(state, play, lambda h={alias}: (h is game.hero, game.hero.x, game.hero.bag))
"""


def aliased_hero(start, is_played, alias="hero", is_alias_first=True, is_read=False):
    lines = f"{alias} = game.hero", "state = State(game=game)"
    first, second = lines if is_alias_first else reversed(lines)
    reader = f"def draw(): return {alias}.x" if is_read else ""
    return ALIASED_HERO.format(x=STARTS[start], **locals())


@pytest.mark.parametrize("is_alias_first", [True, False])
@pytest.mark.parametrize("start", STARTS)
def test_a_hero_that_play_has_changed_is_restored_in_place(monkeypatch, start, is_alias_first):
    source = aliased_hero(start, True, is_alias_first=is_alias_first)
    is_the_games, _, bag = assert_continues(monkeypatch, source)
    assert is_the_games and bag == ["key"]


@pytest.mark.parametrize("migrate", [False, True])
@pytest.mark.parametrize("is_played", [False, True])
@pytest.mark.parametrize("start", STARTS)
def test_no_outcome_depends_on_letter_case_or_on_who_reads(monkeypatch, start, is_played, migrate):
    outcomes = set()
    for alias, is_read in ("hero", False), ("hero", True), ("HERO", False):
        source = aliased_hero(start, is_played, alias, is_read=is_read)
        outcome = continued(monkeypatch, source, migrate=migrate)
        outcomes.add(repr((outcome.restored, outcome.refusal, outcome.warnings)).lower())
    assert len(outcomes) == 1


def test_an_untouched_original_in_a_global_is_a_constant(monkeypatch):
    assert assert_continues(monkeypatch, aliased_hero("alike", False))[0]
    source = aliased_hero("random", False)
    assert "'hero' is not as it was saved. Make it a part" in continued(monkeypatch, source).refusal
    copied = continued(monkeypatch, source, migrate=True)
    assert copied.restored[1:] == copied.saved[1:] and "those in 'hero'" in copied.warnings
    as_part = source.replace("State(game=game)", "State(game=game, hero=hero)")
    assert assert_continues(monkeypatch, as_part)[0]


def test_a_variable_that_is_set_after_the_state_is_made_is_named_in_a_warning(monkeypatch):
    outcome = continued(monkeypatch, aliased_hero("random", False, is_alias_first=False))
    assert outcome.restored[1:] == outcome.saved[1:] and "those in 'hero'" in outcome.warnings


LOCAL_HERO = """
    def main():
        game = Game(hero=Hero(x=roll(), hp=9))
        state = State(game=game)
        hero = game.hero
        hurt = lambda: setattr(hero, "hp", 1)
        idle = lambda: None
        run(state, {there}, lambda: (hero is game.hero, vars(game.hero)), {here})
    main()
"""


@pytest.mark.parametrize(("there", "here"), [("hurt", "idle"), ("idle", "hurt")])
def test_a_change_in_either_game_makes_an_original_state(monkeypatch, there, here):
    assert assert_continues(monkeypatch, LOCAL_HERO.format(there=there, here=here))[0]


def test_a_local_variable_that_is_left_behind_is_named(monkeypatch):
    outcome = continued(monkeypatch, LOCAL_HERO.format(there="idle", here="idle"))
    assert outcome.restored == (False, outcome.saved[1]) and "those in 'hero'" in outcome.warnings


PLAYS_ON = {
    "two players in a list, each with its keys": """
        game = Game(players=[Hero(name=name, x=roll(), keys=name) for name in ("red", "blue")])
        def play():
            for player in game.players:
                player.x += 1
        run(State(game=Objects(game, skip=["keys"])), play, lambda: list(map(vars, game.players)))
    """,
    "a random first player": """
        def main():
            red, blue = (Hero(x=0) for _ in range(2))
            game = Game(turn=[red, blue][LAUNCH], left=red, right=blue)
            def play():
                red.x, blue.x = 1, 2
            view = lambda: (game.left is red, game.turn is red, red.x, blue.x, game.left.keys)
            red.keys, blue.keys = "wasd", "arrows"
            run(State(game=Objects(game, skip=["keys"])), play, view)
        main()
    """,
    "a hero among a random number of monsters": """
        rats = [Hero(name="rat", x=roll()) for _ in range(2 + LAUNCH)]
        game = Game(entities=[*rats, Hero(name="you", x=roll())])
        del rats
        state = State(game=game)
        you = game.entities[-1]
        def play():
            for entity in game.entities:
                entity.x += 1
        run(state, play, lambda: (game.entities[-1] is you, list(map(vars, game.entities))))
    """,
    "globals that are gathered into a game": """
        player, enemies = Hero(at=[roll()]), [Thing(x=roll()) for _ in range(3 + LAUNCH)]
        game = Game(player=player, enemies=enemies)
        def play():
            player.gold = 5
            del enemies[0]
        view = lambda: (vars(player), [enemy.x for enemy in enemies], game.enemies is enemies)
        run(State(game=game), play, view)
    """,
    "a name that the player typed": """
        game = Game(hero=Hero(name=["Ada", "New player"][LAUNCH], hp=9))
        state = State(game=game)
        hero = game.hero
        run(state, lambda: setattr(hero, "hp", 1), lambda: (hero is game.hero, vars(hero)))
    """,
    "dictionaries under the members of an enum": """
        Side = enum.Enum("Side", "NORTH SOUTH")
        world = {"bases": {side: {"gold": roll()} for side in Side}}
        state = State(world=world)
        south = world["bases"][Side.SOUTH]
        run(state, lambda: south.update(gold=1), lambda: (south, repr(world)))
    """,
    "a grid and a row of it": """
        import numpy as np
        game = Game(grid=np.array([[roll(), 0], [0, roll()]]))
        game.top = game.grid[0]
        grid, top = game.grid, game.top
        view = lambda: (grid.tolist(), top.tolist(), game.grid is grid, game.top.base is grid)
        run(State(game=game), lambda: grid[1].fill(4), view)
    """,
    "a generator that is seeded by the time": """
        game = Game(dice=random.Random(roll()))
        loot = game.dice
        run(State(game=game), loot.random, lambda: (loot.random(), game.dice is loot))
    """,
    "a roster that starts at random": """
        from tiptap_actors import Roster, Rules
        game = Game(actors=Roster(Rules.loads("resources.health.max = 9"), 4))
        actors = game.actors
        actors.batch.spawn(1 + LAUNCH)
        run(State(game=game), actors.spawn, lambda: (actors.checksum(), game.actors is actors))
    """,
    "an application that owns the game and a camera": """
        class App:
            def __init__(self):
                self.game = Game(hero=Hero(x=roll()))
                self.camera = Thing(target=self.game.hero)
        app = App()
        play = lambda: setattr(app.game.hero, "x", 1)
        run(State(game=app.game), play, lambda: app.camera.target.x)
    """,
    "a bag that knows its owner": """
        game = Game(hero=Hero(x=roll()))
        game.hero.bag = bag = Thing(owner=game.hero, size=roll())
        run(State(game=game), lambda: setattr(game.hero, "x", 1), lambda: bag.size)
    """,
    "a closure with a score of its own": """
        def counter(score):
            def add():
                nonlocal score
                score += 1
                return score
            return add
        game = Game(add=counter(roll()))
        run(State(game=game), game.add, lambda: game.add())
    """,
    "a breed that is chosen at random": """
        chosen = None
        goblin, orc = Breed(hp=1), Breed(hp=1)
        chosen = [goblin, orc][LAUNCH]
        game = Game(foe=chosen, hero=Hero(x=roll(), fears=chosen))
        play = lambda: setattr(game.hero, "x", 0)
        run(State(game=game), play, lambda: game.foe is game.hero.fears is goblin)
    """,
    "a hero that holds a constant of a table": """
        WEAPONS = {"axe": Thing(power=1), "bow": Thing(power=2)}
        game = Game(hero=Hero(x=roll(), weapon=WEAPONS[["axe", "bow"][LAUNCH]]))
        hero = game.hero
        view = lambda: (hero.weapon is WEAPONS["axe"], list(map(vars, WEAPONS.values())))
        run(State(game=game), lambda: setattr(hero, "x", 0), view)
    """,
    "the walls of whichever level is current": """
        LEVELS = [Thing(walls=[1]), Thing(walls=[2])]
        level = LEVELS[LAUNCH]
        game = Game(walls=level.walls)
        run(State(game=game), lambda: None, lambda: game.walls is LEVELS[0].walls)
    """,
    "a constant that has gone from one list into another": """
        SWORD = Thing(power=3)
        game = Game(chest=[SWORD], bag=[], x=roll())
        take = lambda: game.bag.append(game.chest.pop())
        run(State(game=game), take, lambda: game.bag == [SWORD])
    """,
    "a deck that is shuffled from a table": """
        CARDS = {name: Thing(value=value) for value, name in enumerate("abcdef")}
        game = Game(deck=dice.sample(list(CARDS.values()), 6))
        def play():
            for card in game.deck:
                card.is_up = True
        view = lambda: ([card.value for card in game.deck], list(map(vars, CARDS.values())))
        run(State(game=game), play, view)
    """,
    "a list of all things, in which the hero has no fixed place": """
        things = [*(Hero(name="rat", x=roll()) for _ in range(LAUNCH)), Hero(name="you", x=roll())]
        hero = things[-1]
        game = Game(hero=hero, things=list(things))
        run(State(game=game), lambda: setattr(hero, "x", 1), lambda: (game.hero is hero, hero.x))
    """,
    "a loop that has last looked at a bullet": """
        class Bullet(Thing): ...
        game = Game(bullets=[])
        def shoot():
            global bullet
            game.bullets.append(Bullet(x=LAUNCH))
            for bullet in game.bullets:
                bullet.x += 1
        run(State(game=game), shoot, lambda: list(map(vars, game.bullets)), shoot)
    """,
    "a second State that is made to save": """
        game = Game(hero=Hero(x=roll()))
        hero = game.hero
        State(game=game)
        hero.x += 1 - LAUNCH
        run(State(game=game), lambda: None, lambda: (hero is game.hero, hero.x))
    """,
}


@pytest.mark.parametrize("name", PLAYS_ON)
def test_a_program_continues_with_all_that_it_holds(monkeypatch, name):
    view = assert_continues(monkeypatch, PLAYS_ON[name])
    assert view is not False and not (type(view) is tuple and any(seen is False for seen in view))


def test_sprites_and_groups_are_state_even_before_play(monkeypatch):
    pytest.importorskip("pygame")
    source = """
        import pygame
        class Block(pygame.sprite.Sprite):
            def __init__(self, image, *groups):
                super().__init__(*groups)
                self.image, self.rect = image, pygame.Rect(roll(), 0, 2, 2)
        ship_image, everything, rocks = painted(1), pygame.sprite.Group(), pygame.sprite.Group()
        for _ in range(3 + LAUNCH):
            image = painted(roll() % 256)
            rock = Block(image, everything, rocks)
        ship = Block(ship_image, everything)
        game = Game(everything=everything, rocks=rocks, ship=ship)
        def view():
            looks = [(tuple(rock.rect), shade(rock.image)) for rock in rocks]
            return game.ship is ship, ship.image is ship_image, ship.rect.x, looks, len(everything)
        run(State(game=game), lambda: None, view)
    """
    assert assert_continues(monkeypatch, source)[:2] == (True, True)


@pytest.mark.parametrize("scope", ["if True:", "def main():"])
@pytest.mark.parametrize(
    "heroes",
    [
        "{0: Hero(hp=9, bag=[]), 1: Hero(hp=4, bag=[])}",
        "[Hero(hp=9, bag=[]), Hero(hp=4, bag=[])]",
    ],
)
def test_a_hero_that_was_chosen_from_a_table_is_not_written_over_another(
    monkeypatch, scope, heroes
):
    source = f"""
        main = lambda: None
        {scope}
            heroes = {heroes}
            game = Game(hero=heroes[LAUNCH])
            play = lambda: game.hero.bag.append("key")
            run(State(game=game), play, lambda: (vars(game.hero), vars(heroes[1])))
        main()
    """
    restored = continued(monkeypatch, source).restored
    assert restored == ({"hp": 9, "bag": ["key"]}, {"hp": 4, "bag": []})


def test_a_hero_that_was_chosen_from_two_globals_is_not_written_over_the_other(monkeypatch):
    source = """
        KNIGHT, MAGE = Hero(hp=9, bag=[]), Hero(hp=4, bag=[])
        game = Game(hero=[KNIGHT, MAGE][LAUNCH])
        play = lambda: game.hero.bag.append(1)
        run(State(game=game), play, lambda: (vars(game.hero), vars(MAGE)))
    """
    assert continued(monkeypatch, source).restored == ({"hp": 9, "bag": [1]}, {"hp": 4, "bag": []})


def test_a_variable_that_a_loop_has_left_does_not_lock_the_save(monkeypatch):
    source = """
        game = Game(coins=[])
        for _ in range(4):
            spot = [roll()]
            coin = Thing(at=spot)
            game.coins.append(coin)
        run(State(game=game), lambda: game.coins.pop(0), lambda: list(map(vars, game.coins)))
    """
    outcome = continued(monkeypatch, source)
    assert outcome.restored == outcome.saved and "those in 'coin', 'spot'" in outcome.warnings


@pytest.mark.parametrize(
    ("holder", "named"),
    [
        ("Hero.all = list(game.heroes)", "'Hero.all[1]'"),
        ("game.camera = Thing(target=game.heroes[1])", "'Game.camera.target'"),
    ],
)
def test_a_register_or_a_skipped_attribute_that_is_left_behind_is_named(monkeypatch, holder, named):
    source = f"""
        game = Game(heroes=[Hero(x=roll()), Hero(x=roll())])
        {holder}
        play = lambda: setattr(game.heroes[0], "x", 1)
        run(State(game=Objects(game, skip=["camera"])), play, lambda: list(map(vars, game.heroes)))
    """
    outcome = continued(monkeypatch, source)
    assert outcome.restored == outcome.saved and f"those in {named}," in outcome.warnings


MONSTER = """
    class Mob:
        def __init__(self, kind):
            self.kind, self.hp, self.sprite = kind, 5, kind
        {hook}
    game = Game(held={held})
    mob = lambda: game.held[0] if type(game.held) is list else game.held
    play = lambda: setattr(mob(), "hp", 1)
    run(State(game=Objects(game, skip=["sprite"])), play, lambda: dict(vars(mob())))
"""


@pytest.mark.parametrize(
    ("held", "warning"),
    [
        ("Mob(['bat', 'rat'][LAUNCH])", "game.held started otherwise.*keeps the skipped 'sprite'"),
        ("[Mob(['bat', 'rat'][LAUNCH])]", r"game.held\[0\] is made new, and lacks the skipped"),
        ("[Mob(LAUNCH)]", r"game.held\[0\] started otherwise"),
    ],
)
def test_a_skipped_attribute_of_another_kind_of_thing_is_named(monkeypatch, held, warning):
    outcome = continued(monkeypatch, MONSTER.format(held=held, hook=""))
    assert re.match(warning, outcome.warnings)
    hook = "def __rollback_loaded__(self): self.sprite = self.kind"
    assert_continues(monkeypatch, MONSTER.format(held=held, hook=hook))


@pytest.mark.parametrize(
    "play",
    ["GOBLIN.worth", "setattr(GOBLIN, 'icon', re.compile('goblin'))", "setattr(GOBLIN, 'glow', 1)"],
    ids=["cached property", "asset", "skipped attribute"],
)
def test_what_a_constant_gains_without_being_changed_does_not_make_it_state(monkeypatch, play):
    source = f"""
        import re
        ICON = re.compile("goblin")
        class Kind(Thing):
            glow = 0
            @functools.cached_property
            def worth(self):
                return 2 * self.hp
        GOBLIN = Kind(hp=10 + LAUNCH)
        game = Game(breed=GOBLIN)
        run(State(game=Objects(game, skip=["glow"])), lambda: {play}, lambda: GOBLIN.hp)
    """
    assert "'GOBLIN' is not as it was saved" in continued(monkeypatch, source).refusal
    assert continued(monkeypatch, source, migrate=True).restored == 11


def test_a_constant_may_be_in_a_module_that_only_a_function_imports(monkeypatch):
    source = """
        import sys, types
        sys.modules["armoury"] = types.ModuleType("armoury")
        sys.modules["armoury"].axe = Thing(power=3 + {patch})
        game = Game(bag=[])
        def axe():
            import armoury
            return armoury.axe
        run(State(game=game), lambda: game.bag.append(axe()), lambda: game.bag[0] is axe())
    """
    monkeypatch.setitem(sys.modules, "armoury", None)
    assert assert_continues(monkeypatch, source.format(patch=0))
    assert "'axe' is not as it was" in continued(monkeypatch, source.format(patch="LAUNCH")).refusal
    copied = continued(monkeypatch, source.format(patch="LAUNCH"), migrate=True)
    assert "made copies of the saved 'axe'" in copied.warnings
