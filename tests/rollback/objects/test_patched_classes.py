"""A save opens after its classes have been renamed, or have gained or lost attributes."""

import re
import sys

import pytest
from rollback.support.games import feed
from rollback.support.launches import assert_continues, continued
from rollback.support.programs import program

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import Objects, State, Timeline


@pytest.mark.parametrize("dies", ["game", "game.hero"])
def test_a_migration_takes_nothing_from_the_game_as_it_is_now(monkeypatch, dies):
    source = f"""
        Game.dead = Hero.dead = False
        game = Game(hero=Hero(x=roll()))
        play = lambda: setattr(game.hero, "x", 1)
        run(State(game=game), play, lambda: {dies}.dead, lambda: setattr({dies}, "dead", True))
    """
    assert assert_continues(monkeypatch, source, migrate=True) is False


def test_a_class_default_beats_the_value_that_a_late_state_starts_with(monkeypatch):
    source = """
        Game.dead = False
        game = Game(dead=True) if LAUNCH else Game()
        run(State(game=game), lambda: None, lambda: game.dead)
    """
    assert assert_continues(monkeypatch, source, migrate=True) is False


@pytest.mark.parametrize("owner", ["game", "game.hero"])
def test_a_new_attribute_has_the_value_with_which_the_game_starts(monkeypatch, owner):
    source = f"""
        game = Game(hero=Hero(hp=5))
        owner = lambda: {owner}
        if LAUNCH:
            vars(owner()).update(mana=3, target=None, book=Thing(spells=[], reader=game.hero))
            owner().pair = [0], game.hero
        def here():
            owner().mana, owner().target, game.hero.hp = 0, game.hero, 4
            owner().book.spells.append("fire")
            owner().pair[0].clear()
            owner().book = None
        def view():
            if LAUNCH:
                new = owner()
                is_linked = new.book.reader is new.pair[1] is game.hero
                return game.hero.hp, new.mana, new.target, new.book.spells, new.pair[0], is_linked
        run(State(game=game), lambda: setattr(game.hero, "hp", 1), view, here)
    """
    assert continued(monkeypatch, source, migrate=True).restored == (1, 3, None, [], [0], True)


def test_a_new_part_has_the_value_with_which_the_game_starts(monkeypatch):
    source = """
        game, quests = Game(x=1), ["leave home"]
        state = State(game=game, quests=quests) if LAUNCH else State(game=game)
        run(state, lambda: None, lambda: list(quests), quests.clear)
    """
    assert assert_continues(monkeypatch, source, migrate=True) == ["leave home"]


def test_an_attribute_that_play_has_deleted_stays_deleted(monkeypatch):
    source = """
        game = Game(hero=Hero(x=roll(), shield=1))
        run(State(game=game), lambda: delattr(game.hero, "shield"), lambda: dict(vars(game.hero)))
    """
    assert "shield" not in assert_continues(monkeypatch, source, migrate=True)


PURSE = """
    class Player:
        {default}
        def __init__(self):
            if LAUNCH: self.coins = 0
    class OldPlayer:
        def __init__(self): self.gold = 0
    if not LAUNCH:
        Player.__init__ = OldPlayer.__init__
    class Thief(Player): ...
    game = {game}
    player = lambda: {player}
    run(State(game=game), lambda: setattr(player(), "gold", 125), lambda: dict(vars(player())))
"""


@pytest.mark.parametrize("default", ["", "coins = 0"])
@pytest.mark.parametrize(
    ("game", "player"),
    [("Player()", "game"), ("Game(held=Player())", "game.held"), ("[Thief()]", "game[0]")],
)
def test_an_attribute_is_renamed_and_never_lost_by_a_guess(monkeypatch, game, player, default):
    source = PURSE.format(**locals())
    refusal = continued(monkeypatch, source, migrate=True).refusal
    assert re.search(r"no attribute 'gold'.*renamed: {'(Player|Thief).gold': \.\.\.}", refusal)
    chain = {"Player.gold": "money", "Player.money": "coins", "mana": "focus"}
    assert continued(monkeypatch, source, migrate=True, renamed=chain).restored == {"coins": 125}
    dropped = continued(monkeypatch, source, migrate=True, renamed={"Player.gold": None})
    assert dropped.restored == {"coins": 0}


@pytest.mark.parametrize(
    "declare",
    [
        "dataclasses.make_dataclass('Purse', [field], slots=True)",
        "dataclasses.make_dataclass('Purse', [field], frozen=True)",
        "collections.namedtuple('Purse', [field])",
    ],
    ids=["slots", "frozen", "named tuple"],
)
def test_a_field_is_renamed(monkeypatch, declare):
    source = f"""
        import collections
        field = ["gold", "coins"][LAUNCH]
        Purse = {declare}
        Purse.__module__ = __name__
        game = Game(purse=None)
        play = lambda: setattr(game, "purse", Purse(7))
        run(State(game=game), play, lambda: getattr(game.purse, field))
    """
    assert continued(monkeypatch, source, migrate=True).refusal
    assert assert_continues(monkeypatch, source, migrate=True, renamed={"Purse.gold": "coins"}) == 7


NAMED_TUPLE = """
    import collections
    fields, defaults = [("x y", ()), {patched}][LAUNCH]
    Spot = collections.namedtuple("Spot", fields, defaults=defaults, module=__name__)
    game = Game(spots=[Spot(*range(len(Spot._fields)))])
    play = lambda: game.spots.append(Spot(x=5, y=6))
    run(State(game=game), play, lambda: [spot._asdict() for spot in game.spots])
"""


@pytest.mark.parametrize(
    ("patched", "renamed", "spots"),
    [
        (("y x", ()), {}, [{"x": 0, "y": 1}, {"x": 5, "y": 6}]),
        (("x y z", (9,)), {}, [{"x": 0, "y": 1, "z": 9}, {"x": 5, "y": 6, "z": 9}]),
        (("y", ()), {"Spot.x": None}, [{"y": 1}, {"y": 6}]),
    ],
    ids=["moved", "added", "dropped"],
)
def test_the_fields_of_a_named_tuple_are_known_by_name(monkeypatch, patched, renamed, spots):
    source = NAMED_TUPLE.format(patched=patched)
    assert continued(monkeypatch, source, migrate=True, renamed=renamed).restored == spots


@pytest.mark.parametrize(
    ("patched", "migrate", "remedy"),
    [
        (("x y z", (9,)), False, "lacks 'z'; use migrate=True"),
        (("x y z", ()), True, "lacks 'z'; give it a default"),
        (("y", ()), True, "{'Spot.x': ...}"),
    ],
)
def test_a_named_tuple_that_does_not_fit_names_the_remedy(monkeypatch, patched, migrate, remedy):
    source = NAMED_TUPLE.format(patched=patched)
    assert remedy in continued(monkeypatch, source, migrate=migrate).refusal


def test_a_constant_that_has_lost_its_name_is_copied_with_a_warning(monkeypatch):
    source = """
        if LAUNCH == 0:
            KOBOLD = Breed(hp=5)
        else:
            SMALL_KOBOLD = Breed(hp=5)
            {old_name}
        game = Game(breeds=[])
        view = lambda: game.breeds[0] is (SMALL_KOBOLD if LAUNCH else KOBOLD)
        run(State(game=game), lambda: game.breeds.append(KOBOLD), view)
    """
    assert (
        "copies of the saved 'KOBOLD'"
        in continued(monkeypatch, source.format(old_name="")).warnings
    )
    assert assert_continues(monkeypatch, source.format(old_name="KOBOLD = SMALL_KOBOLD"))


def test_a_sprite_whose_init_has_begun_to_set_its_rect_keeps_the_saved_one():
    pygame = pytest.importorskip("pygame")

    class Old(pygame.sprite.Sprite):
        pass

    class New(pygame.sprite.Sprite):
        def __init__(self):
            super().__init__()
            self.rect = pygame.Rect(0, 0, 8, 8)

    def launch(cls):
        cls.__name__ = cls.__qualname__ = "Hero"
        hero = cls()
        hero.rect = pygame.Rect(0, 0, 8, 8)
        return hero, State(game=[hero])

    hero, state = launch(Old)
    hero.rect.x = 50
    data = state.snapshot()
    hero, state = launch(New)
    state.restore(data, migrate=True)
    state.restore(state.snapshot())
    assert hero.rect.x == 50 and "rect" not in vars(hero)


@pytest.mark.parametrize("patched", ["Bank", "Shop"])
def test_a_rename_reaches_only_one_of_two_parts_with_the_same_variables(patched):
    def classes(**variables):
        return {name: type(name, (), each) for name, each in variables.items()}

    data = State(**classes(Bank={"gold": 1}, Shop={"gold": 2})).snapshot()
    parts = classes(**{"Bank": {"gold": 0}, "Shop": {"gold": 0}, patched: {"coins": 0}})
    State(**parts).restore(data, migrate=True, renamed={f"{patched}.gold": "coins"})
    for name, saved in ("Bank", 1), ("Shop", 2):
        variables = {key: value for key, value in vars(parts[name]).items() if key[0] != "_"}
        assert variables == {"coins" if name == patched else "gold": saved}


def test_a_variable_of_a_module_that_is_a_part_is_renamed(monkeypatch):
    old, new = (program(monkeypatch, text, "bank") for text in ("gold = 125", "coins = 0"))
    data = State(bank=old).snapshot()
    State(bank=new).restore(data, migrate=True, renamed={"bank.gold": "coins"})
    assert new.coins == 125 and not hasattr(new, "gold")


ENEMY = """
    name, hunt, angry = [("Enemy", "chase", "ANGYR"), ("Foe", "hunt", "ANGRY")][LAUNCH]
    exec(f'''
    class Mood(enum.Enum):
        CALM, {angry} = range(2)
    class {name}:
        LOOT = ["bone"]
        def __init__(self):
            self.mood, self.mode, self.loot, self.cls = Mood.{angry}, self.{hunt}, self.LOOT, {name}
        def {hunt}(self):
            return "hunting"
    ''')
    cls, game = globals()[name], Game(mobs=[])
    def view():
        (mob,) = game.mobs
        return type(mob) is mob.cls is cls, mob.loot is cls.LOOT, mob.mood.value, mob.mode()
    run(State(game=game), lambda: game.mobs.append(cls()), view)
"""
RENAMED = {"Enemy": "Foe", "Enemy.chase": "hunt", "Mood.ANGYR": "ANGRY"}


def test_a_class_a_method_and_a_member_of_an_enum_are_renamed(monkeypatch):
    view = assert_continues(monkeypatch, ENEMY, migrate=True, renamed=RENAMED)
    assert view == (True, True, 1, "hunting")


@pytest.mark.parametrize(
    ("forgotten", "message"),
    [
        ("Enemy", "unknown class or function 'Enemy' of 'the_game'.*renamed="),
        ("Mood.ANGYR", r"no member 'Mood.ANGYR'.*renamed={'Mood.ANGYR': \.\.\.}"),
    ],
)
def test_a_rename_that_is_forgotten_is_asked_for(monkeypatch, forgotten, message):
    renamed = {old: new for old, new in RENAMED.items() if old != forgotten}
    assert re.search(message, continued(monkeypatch, ENEMY, migrate=True, renamed=renamed).refusal)


@pytest.mark.parametrize(
    "renamed", [{"Hero": "Breed"}, {"Mood.CALM": "ANGRY"}, {"Foe.mood": "mode"}]
)
def test_a_name_that_was_renamed_is_retired(monkeypatch, renamed):
    with pytest.raises(ValueError, match="a name that was renamed is retired"):
        continued(monkeypatch, ENEMY, migrate=True, renamed=RENAMED | renamed)


SKILLS = """
    Skill = enum.{base}("Skill", ["SWIM FLY", "{today}"][LAUNCH], module=__name__)
    game = Game(skills=None, prices={{}})
    def play():
        game.skills, game.prices = Skill.SWIM | Skill.FLY, {{Skill.FLY: 9, Skill(0): 1}}
    view = lambda: ([skill.name for skill in game.skills], [skill.name for skill in game.prices])
    run(State(game=game), play, view)
"""


@pytest.mark.parametrize("base", ["Flag", "IntFlag"])
def test_a_flag_keeps_its_members_when_another_is_inserted(monkeypatch, base):
    view = assert_continues(monkeypatch, SKILLS.format(base=base, today="CLIMB SWIM FLY"))
    assert view == (["SWIM", "FLY"], ["FLY", None])


def test_a_member_of_a_flag_is_renamed_or_dropped(monkeypatch):
    source = SKILLS.format(base="Flag", today="CLIMB DIVE FLY")
    assert "no member 'Skill.SWIM'" in continued(monkeypatch, source, migrate=True).refusal
    for new, skills in ("DIVE", ["DIVE", "FLY"]), (None, ["FLY"]):
        outcome = continued(monkeypatch, source, migrate=True, renamed={"Skill.SWIM": new})
        assert outcome.restored[0] == skills


@pytest.mark.parametrize("migrate", [False, True])
@pytest.mark.parametrize("hook", ["self.label = str(self.hp)", "self.label = str(self.armor)"])
def test_a_hook_that_does_not_set_a_new_attribute_is_no_excuse(monkeypatch, hook, migrate):
    source = f"""
        import numpy as np
        class Mob:
            def __init__(self):
                self.hp = 5
            def __rollback_loaded__(self):
                {hook}
        class PatchedMob:
            def __init__(self):
                self.hp, self.armor = 5, 1
        if LAUNCH:
            Mob.__init__ = PatchedMob.__init__
        game, scores = Game(mobs=[]), np.zeros(1)
        def play():
            game.mobs.append(Mob())
            scores.fill(7)
        run(State(game=Objects(game, skip=["label"]), scores=scores), play, lambda: None)
    """
    refusal = continued(monkeypatch, source, migrate=migrate).refusal
    assert re.match(r"game.mobs\[0\].*lacks 'armor'; give the class a default, or set it", refusal)


TITLE_SCREEN = """
    class Level:
        class Door: ...
    class Bullet:
        def fly(self): ...
        def fuse(self): return lambda: 3
    def explode(): ...
    class Game:
        def __init__(self):
            self.things = []
        def step(self, inputs):
            self.things += Level.Door(), Bullet.fly, Bullet().fuse(), explode
"""


def test_a_save_may_hold_any_class_of_the_game_and_a_replay_may_not(monkeypatch):
    game = program(monkeypatch, TITLE_SCREEN).Game()
    state = State(game=game)
    game.step(None)
    replay = feed(Timeline(state, game.step, players=1), [(0,)]).replay()
    code = program(monkeypatch, TITLE_SCREEN)
    game = code.Game()
    with pytest.raises(SnapshotError, match="'Level.Door' of 'the_game', 'Bullet.fly' of"):
        replay.verify(State(game=game), game.step)
    State(game=game).restore(replay.first_state)
    door, fly, fuse, explode = game.things
    assert (type(door), fly, fuse(), explode) == (code.Level.Door, code.Bullet.fly, 3, code.explode)


def test_one_error_lists_all_that_is_missing_with_its_module(monkeypatch):
    boss = program(monkeypatch, "class Boss: ...", "bosses").Boss()
    magic = program(monkeypatch, "def explode(): ...\ndef fade(): ...", "magic")
    data = State(game=[boss, magic.explode, magic.fade]).snapshot()
    monkeypatch.delitem(sys.modules, "bosses")
    monkeypatch.delitem(sys.modules, "magic")
    listed = "'Boss' of 'bosses', 'explode' of 'magic', 'fade' of 'magic'; list each in types="
    with pytest.raises(SnapshotError, match=listed):
        State(game=[]).restore(data)
    State(game=Objects(game := [], types=[type(boss), magic.explode, magic.fade])).restore(data)
    assert game[1:] == [magic.explode, magic.fade]


@pytest.mark.parametrize("decorator", ["", "@staticmethod"])
def test_a_method_is_renamed_into_a_class_that_the_game_has_not_had(monkeypatch, decorator):
    source = """
        class Game: ...
        class {owner}:
            {decorator}
            def aim(): ...
        game = Game()
    """
    before = program(monkeypatch, source.format(owner="Plans", decorator=decorator))
    before.game.mode = before.Plans.aim
    saved = State(game=before.game).snapshot()

    after = program(monkeypatch, source.format(owner="Tactics", decorator=decorator))
    State(game=after.game).restore(saved, migrate=True, renamed={"Plans.aim": "Tactics.aim"})
    assert after.game.mode is after.Tactics.aim


def test_the_table_for_many_lost_attributes_is_whole(monkeypatch):
    source = """
        class Hero:
            __slots__ = SLOTS
        game = [Hero()]
        for slot in SLOTS:
            setattr(game[0], slot, 1)
    """
    slots = [f"attribute_{number:02}" for number in range(40)]
    saved = State(game=program(monkeypatch, source, SLOTS=slots).game).snapshot()

    state = State(game=program(monkeypatch, source, SLOTS=[]).game)
    with pytest.raises(SnapshotError, match=r"'Hero\.attribute_39': \.\.\.}$"):
        state.restore(saved, migrate=True)
