"""`sync_test` finds faults that leave every state right: in globals, in pixels and in drawing."""

import random
import sys
import textwrap
from types import ModuleType, SimpleNamespace

import pytest

from tiptap_actors.rollback import DesyncError, Objects, State, sync_test
from tiptap_actors.rollback.sync import sync_test as sync

INPUTS = [(tick // 3 % 2,) for tick in range(30)]  # 15 ticks with a button held


@pytest.fixture
def module(monkeypatch):
    """Makes one of a game's modules from its text."""

    def make(name, text):
        made = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, made)
        exec(textwrap.dedent(text), vars(made))
        return made

    return make


@pytest.fixture
def pygame():
    return pytest.importorskip("pygame")


def failure(state, step, inputs=INPUTS, **options):
    with pytest.raises(DesyncError) as caught:
        sync_test(state, step, inputs, **options)
    return caught.value


def scoring_game(module, statement):
    module("hud", "score = 0\ndef add(points):\n global score\n score += points")
    main = module(
        "main",
        f"""
        import functools, hud, types
        score, title, is_odd, scores = 0, "", False, [0, 0]
        stats, log, cache = types.SimpleNamespace(kills=0), [], {{}}

        def logged(function):
            return functools.wraps(function)(lambda *arguments: function(*arguments))

        class Enemy:
            killed = 0

            @classmethod
            def count(cls):
                cls.killed += 1

        class Game:
            ticks = 0

            @logged
            def step(self, inputs):
                global score, title, is_odd, latest
                self.ticks += 1
                if inputs[0]:
                    {statement}
        """,
    )
    game = main.Game()
    return State(game=game), game.step


@pytest.mark.parametrize(
    ("statement", "name", "straight"),
    [
        ("score += 20", "score", 300),
        ("title += '!'", "title", "!" * 15),
        ("scores[1] += 1", "scores[1]", 15),
        ("stats.kills += 1", "stats.kills", 15),
        ("Enemy.count()", "Enemy.killed", 15),
        ("hud.score += 1", "hud.score", 15),
        ("hud.add(2)", "score", 30),
    ],
)
def test_a_global_that_the_step_only_adds_to_is_named_unless_allowed(
    module, statement, name, straight
):
    error = failure(*scoring_game(module, statement))
    (difference,) = error.differences
    assert (difference.part, difference.left) == (name, straight)
    assert difference.right > straight and f"allow=[{name!r}]" in str(error)
    sync_test(*scoring_game(module, statement), INPUTS, allow=[name])


def test_a_bool_that_ends_the_other_way_is_named(module):
    error = failure(*scoring_game(module, "is_odd = not is_odd"), [(1,)])
    assert str(error).startswith("tick 1: is_odd is True here and False there")


def test_a_name_allows_what_lies_in_it_and_no_longer_name(module):
    both = "scores[0] += 1; Enemy.killed += 1"
    sync_test(*scoring_game(module, both), INPUTS, allow=["scores", "killed"])
    error = failure(*scoring_game(module, both), allow=["score", "Enemy"])
    assert [each.part for each in error.differences] == ["scores[0]"]


@pytest.mark.parametrize(
    "statement",
    [
        "log.append(self.ticks)",
        "cache[len(cache)] = 1",
        "latest = self.ticks",
        "score = float('nan')",
    ],
)
def test_logs_caches_and_globals_that_end_the_same_pass(module, statement):
    sync_test(*scoring_game(module, statement), INPUTS)


def test_what_the_state_holds_or_skips_passes_though_a_global_leads_to_it(module):
    main = module(
        "main",
        """
        class Camera:
            shakes = 0
        class Game:
            def __init__(self):
                self.score = self.steps_run = 0
        game, camera, rounds = Game(), Camera(), 0
        camera.shakes = 0
        def step(inputs):
            game.score += 1
            game.steps_run += 1
            camera.shakes += 1
        """,
    )
    sync_test(State(game=Objects(main.game, skip=["steps_run", main.Camera])), main.step, INPUTS)
    assert main.game.score == 30 < main.game.steps_run


def painting(pygame, paint, size=(40, 40)):
    game = SimpleNamespace(tick=0, floor=pygame.Surface(size), ground=pygame.Mask(size, fill=True))

    def step(inputs):
        game.tick += 1
        if inputs[0]:
            paint(game)

    return game, step


@pytest.mark.parametrize(
    ("paint", "name"),
    [
        (lambda game: game.floor.set_at((game.tick, 1), "red"), "game.floor"),
        (lambda game: game.floor.set_alpha(100), "game.floor"),
        (lambda game: game.ground.set_at((game.tick, 1), 0), "game.ground"),
    ],
)
def test_painting_and_digging_are_named_with_the_remedy_unless_allowed(pygame, paint, name):
    game, step = painting(pygame, paint)
    error = failure(State(game=game), step)
    assert (error.tick, [each.part for each in error.differences]) == (4, [name])
    assert f"painted on {name}" in str(error) and "paint on a copy" in str(error)
    game, step = painting(pygame, paint)
    sync_test(State(game=game), step, INPUTS, allow=[name])


def test_the_remedy_of_painting_on_a_copy_passes(pygame):
    def paint(game):
        game.floor = game.floor.copy()
        game.floor.set_at((game.tick, 1), "red")

    game, step = painting(pygame, paint)
    sync_test(State(game=game), step, INPUTS)
    assert game.floor.get_at((30, 1)) == pygame.Color("red")


def test_one_pixel_of_a_large_level_is_found_in_the_last_tick(pygame):
    game, step = painting(pygame, lambda game: game.floor.set_at((9, 9), "red"), (1000, 1000))
    assert failure(State(game=game), step, [(0,)] * 4 + [(1,)]).tick == 5


def test_an_image_that_is_made_painted_on_later_and_dropped_is_found(pygame):
    def paint(game):
        if game.tick == 4:
            game.flash = pygame.Surface((4, 4))
        elif game.tick == 5:
            game.flash.fill("white")
        else:
            game.flash = None

    game, step = painting(pygame, paint, (1000, 1000))
    assert failure(State(game=game), step).differences[0].part == "game.flash"


def test_images_outside_the_state_are_watched_too(pygame, module):
    main = module(
        "main",
        """
        import pygame
        BLOOD = pygame.Surface((9, 9))
        def step(inputs):
            BLOOD.fill("red")
        """,
    )
    assert failure(State(game=[]), main.step).differences[0].part == "BLOOD"

    _, step = painting(pygame, lambda game: game.floor.fill("red"))
    assert failure(State(game=[]), step).differences[0].part == "game.floor"


def test_a_closed_windows_surface_is_no_obstacle(pygame, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    screen, ticks = pygame.display.set_mode((9, 9)), []
    pygame.display.quit()
    sync_test(State(game=ticks), lambda inputs: ticks.append(screen is None), INPUTS)
    assert len(ticks) == 30


@pytest.mark.parametrize("is_in_a_collection", [False, True])
def test_images_in_assets_are_watched_too(pygame, is_in_a_collection):
    image = pygame.Surface((9, 9))
    level = [SimpleNamespace(image=image)] if is_in_a_collection else image
    game = SimpleNamespace(level=level)

    def step(inputs):
        (game.level[0].image if is_in_a_collection else game.level).fill("red")

    error = failure(State(game=Objects(game, assets={"level": level})), step)
    assert error.differences[0].part == ("level[0].image" if is_in_a_collection else "game.level")


def test_an_image_that_is_skipped_may_be_painted(pygame):
    game, step = painting(pygame, lambda game: game.floor.set_at((game.tick, 1), "red"))
    sync_test(State(game=Objects(game, skip=["floor"])), step, INPUTS)


class Blinking:
    def __init__(self):
        self.tick = self.blink = 0

    def step(self, inputs):
        self.tick += 1

    def draw(self):
        if self.tick >= 12:
            self.blink += 1


def test_drawing_that_sets_an_attribute_is_found_only_if_it_is_given():
    game = Blinking()
    error = failure(State(game=game), game.step, draw=game.draw)
    assert str(error).startswith(
        "tick 12: game.blink is 0 here and 1 there\ndraw changed the state"
    )
    game = Blinking()
    sync_test(State(game=game), game.step, INPUTS)
    game = Blinking()
    sync_test(State(game=Objects(game, skip=["blink"])), game.step, INPUTS, draw=game.draw)
    assert game.tick == 30
    with pytest.raises(TypeError, match="draw must be callable"):
        sync_test(State(game=game), game.step, INPUTS, draw="draw")


def test_drawing_may_paint_count_its_frames_and_use_random(pygame, module, monkeypatch):
    monkeypatch.setattr(sync, "STRETCH_TICKS", 10)
    main = module(
        "main",
        """
        import pygame, random
        frames = 0
        class Game:
            def __init__(self):
                self.screen, self.x = pygame.Surface((9, 9)), 0
            def step(self, inputs):
                self.x += random.randrange(3)
            def draw(self):
                global frames
                frames += 1
                self.screen.fill((random.randrange(256), frames, 0))
        """,
    )
    game = main.Game()
    sync_test(State(game=game, rng=random), game.step, INPUTS, draw=game.draw)
    assert main.frames > 30


def test_what_drawing_sets_on_an_enum_member_is_not_blamed_on_the_step(module, monkeypatch):
    monkeypatch.setattr(sync, "STRETCH_TICKS", 10)
    main = module(
        "main",
        """
        import enum
        Mood = enum.Enum("Mood", "CALM")
        class Game:
            def __init__(self):
                self.mood, self.x = Mood.CALM, 0
            def step(self, inputs):
                self.x += 1
            def draw(self):
                self.mood.icon = "calm.png"
        """,
    )
    game = main.Game()
    sync_test(State(game=game), game.step, INPUTS, draw=game.draw)
    assert main.Mood.CALM.icon == "calm.png"


def test_a_step_that_reads_what_drawing_leaves_outside_the_state_is_found():
    game, camera = SimpleNamespace(aim=0), SimpleNamespace(x=0)

    def step(inputs):
        game.aim = camera.x

    def draw():
        camera.x += 1

    assert failure(State(game=game), step, draw=draw).differences[0].place == "game.aim"
