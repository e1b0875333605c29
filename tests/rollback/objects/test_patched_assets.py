"""A save finds the very things that it held from `assets=` and the game's art, or says why not."""

import os

import pytest
from rollback.support import formats
from rollback.support.launches import assert_continues, continued

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import Objects, State, sync_test

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
pygame = pytest.importorskip("pygame")

BAG = """
    Item = {item}
    Item.__module__ = __name__
    powers = [{{"sword": 3, "crown": 9}}, {today}][LAUNCH]
    ITEMS = [Item(name=name, power=power) for name, power in powers.items()]
    game = Game(bag=[])
    state = State(game=Objects(game, assets={{"items": {given}}}))
    view = lambda: [(item.name, item.power, id(item) in map(id, ITEMS)) for item in game.bag]
    run(state, lambda: game.bag.extend(ITEMS), view)
"""


def bag(today, item="Thing", given="ITEMS"):
    return BAG.format(**locals())


@pytest.mark.parametrize("item", ["Thing", "dataclasses.make_dataclass('Item', ['name', 'power'])"])
def test_an_item_that_is_inserted_in_a_list_moves_no_other(monkeypatch, item):
    source = bag({"apple": 1, "sword": 3, "crown": 9}, item)
    assert "'items' in assets= is not as it was saved" in continued(monkeypatch, source).refusal
    outcome = continued(monkeypatch, source, migrate=True)
    assert outcome.restored == outcome.saved and "taken today's 'items'" in outcome.warnings


def test_a_value_in_a_list_that_has_changed_comes_back_as_it_was_saved(monkeypatch):
    item = "__import__('collections').namedtuple('Item', 'name power')"
    outcome = continued(monkeypatch, bag({"apple": 1, "sword": 3, "crown": 9}, item), migrate=True)
    assert [seen[:2] for seen in outcome.restored] == [("sword", 3), ("crown", 9)]


def test_an_item_whose_numbers_are_patched_is_known_by_its_position(monkeypatch):
    outcome = continued(monkeypatch, bag({"sword": 4, "crown": 9}), migrate=True)
    assert outcome.restored == [("sword", 4, True), ("crown", 9, True)]


@pytest.mark.parametrize("today", [{"apple": 1, "sword": 4, "crown": 9}, {"apple": 3, "crown": 9}])
def test_an_item_that_cannot_be_told_is_refused_until_it_has_a_key(monkeypatch, today):
    refusal = continued(monkeypatch, bag(today), migrate=True).refusal
    assert "'items[0]' in assets= is not as it was saved" in refusal and "dictionary" in refusal
    keyed = bag(today, given="{0: ITEMS[-2], 1: ITEMS[-1]} if LAUNCH else ITEMS")
    restored = continued(monkeypatch, keyed, migrate=True).restored
    assert [seen[:2] for seen in restored] == list(today.items())[-2:]


@pytest.mark.parametrize(
    "level",
    [
        "[Thing(x=SEED) for _ in range(3)]",
        "[[0, SEED], [1, 1]]",
        "[0, 1, SEED]",
        "{(0, 0): Thing(height=SEED)}",
        "Thing(rooms=[Thing(doors=[Thing(at=[[SEED]])])])",
        "__import__('numpy').array([SEED])",
        "__import__('pygame').Mask((3, 3), fill=SEED)",
    ],
)
def test_another_map_is_refused_and_a_migration_warns(monkeypatch, level):
    source = f"""
        level = {level}
        game = Game(x=0, level=level)
        state = State(game=Objects(game, assets={{"map": level}}))
        run(state, lambda: None, lambda: game.level is level)
    """
    assert assert_continues(monkeypatch, source.replace("SEED", "1"))
    source = source.replace("SEED", "LAUNCH")
    assert "'map' in assets= is not as it was saved" in continued(monkeypatch, source).refusal
    outcome = continued(monkeypatch, source, migrate=True)
    assert outcome.restored and "taken today's 'map'" in outcome.warnings


SPELLS = """
    SPELLS = [[lambda: "heal", lambda: "gold"], {today}][LAUNCH]
    game = Game(spell=None)
    play = lambda: setattr(game, "spell", SPELLS[0])
    run(State(game=Objects(game, assets={{"spells": SPELLS}})), play, lambda: game.spell())
"""


@pytest.mark.parametrize(
    "today",
    ['[lambda: "curse", lambda: "heal", lambda: "gold"]', '[lambda: "gold", lambda: "heal"]'],
)
def test_a_lambda_in_a_list_is_never_known_by_its_position_alone(monkeypatch, today):
    source = SPELLS.format(today=today)
    assert "is not as it was saved" in continued(monkeypatch, source).refusal
    assert continued(monkeypatch, source, migrate=True).restored == "heal"


def test_a_lambda_that_is_patched_in_its_place_is_todays(monkeypatch):
    source = SPELLS.format(today='[lambda: "heal more", lambda: "gold"]')
    assert continued(monkeypatch, source).restored == "heal more"


@pytest.mark.parametrize(("color", "expected"), [("7 + LAUNCH", 7), ("7", 8)])
def test_an_image_with_no_name_is_new_art_only_if_its_owner_starts_alike(
    monkeypatch, color, expected
):
    source = f"""
        game = Game(car=Thing(color=({color}, 0, 0), image=painted(7 + LAUNCH)))
        run(State(game=game), lambda: None, lambda: shade(game.car.image))
    """
    assert continued(monkeypatch, source, migrate=True).restored == expected


GRASS = """
    import pygame
    class Tuft(pygame.sprite.Sprite):
        def __init__(self, x):
            super().__init__(game.grass, game.visible)
            self.rect, self.game, self.image = pygame.Rect(x, 0, 1, 1), game, painted({shade})
    game = Game(grass=pygame.sprite.Group(), visible=pygame.sprite.Group(), seed=roll())
    for x in [[1, 2, 3], {today}][LAUNCH]:
        Tuft(x)
    def view():
        assert all(len(tuft.groups()) == 2 for tuft in game.grass)
        return [sorted(tuft.rect.x for tuft in group) for group in (game.grass, game.visible)]
    state = State(game=Objects(game, assets={{"grass": game.grass}}))
    run(state, lambda: game.grass.sprites()[1].kill(), view)
"""


@pytest.mark.parametrize(
    ("today", "standing"), [([0, 1, 2, 3], [0, 1, 3]), ([3, 2], [3]), ([7, 8], [7, 8])]
)
def test_a_migration_takes_todays_sprites_and_what_was_cut_stays_cut(monkeypatch, today, standing):
    source = GRASS.format(today=today, shade=1)
    assert "use migrate=True to take today's" in continued(monkeypatch, source).refusal
    assert continued(monkeypatch, source, migrate=True).restored == [standing, standing]


def test_scenery_may_have_new_art_and_may_refer_to_a_game_that_starts_at_random(monkeypatch):
    view = assert_continues(monkeypatch, GRASS.format(today=[1, 2, 3], shade="LAUNCH"))
    assert view == [[1, 3], [1, 3]]


@pytest.mark.parametrize("migrate", [False, True])
@pytest.mark.parametrize(
    "cache",
    [
        "cache = {}\n        load = lambda kind: cache.setdefault(kind, painted(len(kind)))",
        "cache = {}\n        load = lambda kind: cache.setdefault(kind, [painted(len(kind))])[0]",
        "load = functools.cache(lambda kind: painted(len(kind)))",
    ],
    ids=["dictionary", "dictionary of frames", "functools"],
)
def test_a_bat_from_a_lazy_cache_is_drawn_as_a_bat(monkeypatch, cache, migrate):
    source = f"""
        {cache}
        kind = ["bat", "slime"][LAUNCH]
        game = Game(mobs=[Thing(kind=kind, image=load(kind)) for _ in range(2)])
        play = lambda: game.mobs.append(Thing(kind="bat", image=painted(3)))
        run(State(game=game), play, lambda: [(mob.kind, shade(mob.image)) for mob in game.mobs])
    """
    outcome = continued(monkeypatch, source, migrate=migrate)
    assert outcome.restored == [("bat", 3)] * 3
    assert len(formats.index_of(outcome.data)["pictures"]) == 1


@pytest.mark.parametrize("name", ["ART", "art", "Hero.art"])
@pytest.mark.parametrize("held", ["{}", "[{}]", "Breed(face={})"])
def test_art_that_is_loaded_at_every_start_is_not_stored_and_may_be_patched(
    monkeypatch, name, held
):
    reach = {"{}": "", "[{}]": "[0]", "Breed(face={})": ".face"}[held]
    source = f"""
        {name} = {held.format("painted(SHADE, size=64)")}
        game = Game(hero=Hero(x=roll(), image={name}{reach}))
        hero = game.hero
        view = lambda: (game.hero is hero, hero.image is {name}{reach}, shade(hero.image))
        run(State(game=game), lambda: setattr(hero, "x", 1), view)
    """
    assert assert_continues(monkeypatch, source.replace("SHADE", "7")) == (True, True, 7)
    outcome = continued(monkeypatch, source.replace("SHADE", "7 + LAUNCH"))
    assert "pictures" not in formats.index_of(outcome.data)
    assert (
        outcome.restored == (True, True, 8) and f"taken today's '{name}{reach}'" in outcome.warnings
    )


CANVASES = {
    "surface": ("painted({})", "{}.fill(({}, 0, 0))", "shade({})"),
    "subsurface": ("painted({}, 5).subsurface(3, 3, 2, 2)", "{}.fill(({}, 0, 0))", "shade({})"),
    "fading": ("painted({})", "{}.set_alpha({})", "{}.get_alpha()"),
    "mask": ("pygame.Mask((70, 9), fill={} > 9)", "{}.set_at((65, {}))", "{}.outline()"),
}


@pytest.mark.parametrize("name", ["fog", "game.fog"])
@pytest.mark.parametrize("start", ["0", "LAUNCH"])
@pytest.mark.parametrize("kind", CANVASES)
def test_what_play_has_painted_is_restored_in_place(monkeypatch, kind, start, name):
    make, paint, look = CANVASES[kind]
    source = f"""
        import pygame
        game = Game()
        game.fog = {name} = {make.format(start)}
        state, first = State(game=game), game.fog
        view = lambda: (game.fog is first, {look.format("game.fog")})
        run(state, lambda: {paint.format(name, 5)}, view, lambda: {paint.format(name, 8)})
    """
    assert assert_continues(monkeypatch, source)[0]


@pytest.mark.parametrize("name", ["fog", "game.fog"])
def test_paint_that_came_after_the_save_is_taken_off(monkeypatch, name):
    source = f"""
        game = Game()
        game.fog = {name} = painted(1)
        run(State(game=game), lambda: None, lambda: shade({name}), lambda: game.fog.fill("red"))
    """
    assert assert_continues(monkeypatch, source) == 1


def test_a_painted_image_of_another_size_is_made_new(monkeypatch):
    source = """
        game = Game(fog=painted(0, size=2 + LAUNCH))
        view = lambda: (game.fog.get_size(), shade(game.fog))
        run(State(game=game), lambda: game.fog.fill((5, 0, 0)), view)
    """
    assert assert_continues(monkeypatch, source) == ((2, 2), 5)


class Popup:
    def __init__(self, asset):
        self.asset = asset


def new_font():
    pygame.font.init()
    return pygame.font.Font(None, 23)


def new_sound():
    pygame.mixer.init()
    return pygame.mixer.Sound(buffer=bytes(range(64)))


@pytest.mark.parametrize("make", [new_font, new_sound])
def test_a_save_that_could_never_be_opened_is_not_written(make, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    state = State(popups=(popups := []))
    popups.append(Popup(make()))
    with pytest.raises(
        SnapshotError, match=r"popups\[0\].asset is a (Font|Sound).*class attribute"
    ):
        state.snapshot()
    sync_test(state, lambda inputs: None, [(0,)])  # a match needs no save
    state = State(popups=(popups := [make()]))
    popups.append(Popup(make()))
    State(popups=(reopened := [make()])).restore(state.snapshot())
    assert reopened[1].asset is reopened[0]
    pygame.mixer.quit()


class Tile:
    def __init__(self, cost, cache):
        self.cost = cost
        self.cache = cache


@pytest.mark.parametrize("other_name", ["a", "z"])
@pytest.mark.parametrize("is_scenery", [True, False])
def test_assets_are_compared_with_the_skip_of_the_root_that_gave_them(other_name, is_scenery):
    def launch(cost, cache):
        tile = Tile(cost, cache)
        game = Objects([tile], skip=["cache"], assets={"tiles": [tile] if is_scenery else tile})
        return State(game=game, **{other_name: Objects([], skip=["cost"])})

    saved = launch(cost=1, cache=1).snapshot()
    launch(cost=1, cache=2).restore(saved)
    with pytest.raises(SnapshotError, match="tiles"):
        launch(cost=2, cache=1).restore(saved)
