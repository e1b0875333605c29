"""Images and masks come back with their own sprites, from their pixels if need be."""

import os
import zlib

import msgspec
import pytest
from rollback.support import formats
from rollback.support.games import feed
from rollback.support.lag import roll_back
from rollback.support.programs import assert_refused

from tiptap_actors.rollback import Objects, State, Timeline, diff

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
pygame = pytest.importorskip("pygame")


class Box(pygame.sprite.Sprite):
    containers = ()

    def __init__(self, color):
        super().__init__(self.containers)
        self.image, self.rect = pygame.Surface((3, 2)), pygame.Rect(0, 0, 3, 2)
        self.image.fill(color)


class Game:
    def __init__(self, *colors):
        Box.containers = self.boxes = pygame.sprite.Group()
        for color in colors:
            Box(color)

    def state(self):
        return State(game=Objects(self, types=[Box]))

    def colors(self):
        return [tuple(box.image.get_at((0, 0))[:3]) for box in self.boxes]


RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def reopened(image):
    source, game = [None], [None]
    state = State(game=source)
    source[0] = image
    State(game=game).restore(state.snapshot())
    return game[0]


@pytest.mark.parametrize("start", [None, (RED, GREEN), (GREEN, RED), (BLUE,), ()])
def test_each_sprite_has_its_own_image(start):
    state = (game := Game(RED, GREEN)).state()
    data = state.snapshot()
    if start is None:
        game.boxes.sprites()[0].kill()
        Box(BLUE)
    else:
        state = (game := Game(*start)).state()
    before = [(box.image, box.image.get_at((0, 0))) for box in game.boxes]
    state.restore(data)
    assert game.colors() == [RED, GREEN]
    assert all(image.get_at((0, 0)) == color for image, color in before)
    Box(BLUE)
    assert game.colors() == [RED, GREEN, BLUE]  # the class still holds the game's group


def test_a_mask_that_is_made_at_each_turn_is_the_saved_one():
    def blade(angle):
        image = pygame.Surface((70, 3), pygame.SRCALPHA)
        image.fill("white")
        return pygame.mask.from_surface(pygame.transform.rotate(image, angle))

    (source, theirs), (game, ours) = ((held := [blade(0)], State(game=held)) for _ in range(2))
    source[0], game[0] = blade(30), blade(80)
    ours.restore(theirs.snapshot())
    assert game[0].get_size() == source[0].get_size()
    assert game[0].overlap_area(source[0], (0, 0)) == game[0].count() == source[0].count() > 200


@pytest.mark.parametrize("size", [(5, 3), (0, 0), (4, 0)])
@pytest.mark.parametrize(("flags", "bits"), [(0, 8), (0, 16), (0, 24), (0, 32), (0x10000, 32)])
def test_an_image_keeps_its_format_and_how_it_is_drawn(flags, bits, size):
    def drawn(image):
        screen = pygame.Surface((5, 3))
        screen.fill("navy")
        screen.blit(image, (0, 0))
        return pygame.image.tobytes(screen, "RGB"), image.get_size(), image.get_masks()

    image = pygame.Surface(size, flags, bits)
    if bits == 8:
        image.set_palette([(shade, 0, 255 - shade) for shade in range(256)])
    image.fill((200, 0, 55, 99), (1, 0, 2, 2))
    image.fill((9, 0, 246), (3, 1, 2, 2))
    assert drawn(reopened(image)) == drawn(image)
    image.set_colorkey((9, 0, 246))
    image.set_alpha(120)
    assert drawn(reopened(image)) == drawn(image)
    image.set_alpha(None)
    part = image.subsurface((1, 1, 3, 2) if all(size) else image.get_rect())
    assert drawn(reopened(part)) == drawn(part)
    assert reopened(pygame.Mask(size, fill=True)).count() == size[0] * size[1]


def test_the_window_is_found_and_its_pixels_are_not_stored():
    def new_state(color):
        pygame.display.quit()
        (screen := pygame.display.set_mode((200, 200))).fill(color)
        return screen, (game := [screen]), State(game=game)

    data = new_state(RED)[2].snapshot()
    screen, game, state = new_state(GREEN)
    state.restore(data)
    assert game[0] is screen and "pictures" not in formats.index_of(data)
    pygame.display.quit()


def test_new_art_is_taken_only_in_a_migration_and_old_art_is_never_swapped():
    data = Game(RED, GREEN).state().snapshot()
    for start, migrate, colors in [
        ((BLUE, GREEN), False, [RED, GREEN]),
        ((BLUE, GREEN), True, [BLUE, GREEN]),
        ((GREEN, RED), True, [RED, GREEN]),
    ]:
        (game := Game(*start)).state().restore(data, migrate=migrate)
        assert game.colors() == colors


def test_a_timeline_leaves_out_the_pixels_of_originals_and_its_replay_takes_other_art():
    def step(inputs):
        Box(BLUE)

    state = Game(RED, GREEN).state()
    timeline = feed(Timeline(state, step, players=1), [(0,)] * 2)
    counts = [len(formats.index_of(timeline.snapshot(t)).get("pictures", ())) for t in range(3)]
    assert counts == [0, 1, 1] and len(formats.index_of(state.snapshot())["pictures"]) == 3
    assert diff(timeline.snapshot(2), state.snapshot()) == []
    state = (game := Game("pink", GREEN)).state()
    assert_refused(state, timeline.snapshot(0), r"game.boxes\[0\].image.*has none like it")
    timeline.replay().verify(state, step)
    assert game.colors() == [(255, 192, 203), GREEN, BLUE, BLUE]


def test_a_sound_is_found_by_its_mark_or_its_content(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pygame.mixer.init()
    bark, meow, hiss = (pygame.mixer.Sound(buffer=bytes([each]) * 64) for each in range(3))
    data = State(game=[bark, meow]).snapshot()
    State(game=(game := [meow, bark])).restore(data)
    assert game == [bark, meow]
    assert_refused(State(game=[bark, hiss]), data, r"game\[1\].*'Sound'.*none like it")
    pygame.mixer.quit()


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (lambda f, size, data: [f, size, data[:-5]], "pixels are damaged"),
        (lambda f, size, data: [f, size, zlib.compress(bytes(1 << 24))], "pixels are damaged"),
        (lambda f, size, data: [f, size, b"text"], "cannot be restored"),
        (lambda f, size, data: [f, 1 << 31, data], "more than 1 GiB"),
        (lambda f, size, data: [f, -1, data], "pixels are damaged"),
        (lambda f, size, data: [[1 << 15, 1 << 15, *f[2:]], size, data], "do not fit its size"),
        (lambda f, size, data: [[-3, -2, *f[2:]], size, data], "do not fit its size"),
        (lambda f, size, data: [[*f[:2], 31, *f[3:]], size, data], "31 bits"),
        (lambda f, size, data: [f[:4], size, data], "cannot be restored"),
    ],
)
def test_damaged_pixels_are_refused(picture, message):
    index = formats.index_of(data := Game(RED).state().snapshot())
    index["pictures"] = [picture(*index["pictures"][0])]
    data = formats.with_objects(data, index=msgspec.msgpack.encode(index))
    assert_refused(Game().state(), data, message)


def test_a_circle_is_ordinary():
    geometry = pytest.importorskip("pygame.geometry")
    circle = geometry.Circle(1, 2.5, 3)
    roll_back(State(game=[circle]), lambda: circle.move_ip(5, 5))
    assert reopened(circle) == circle == geometry.Circle(1, 2.5, 3)


def test_a_font_is_not_taken_for_another_of_its_size():
    pygame.font.init()
    fonts = [pygame.font.Font(None, 20) for _ in range(2)]
    fonts[0].set_bold(True)
    State(game=(labels := fonts[::-1])).restore(State(game=list(fonts)).snapshot())
    assert labels == fonts


def test_an_image_in_a_list_is_found_when_that_is_in_another_order():
    def new_state(*colors):
        faces, game = [Box(color).image for color in colors], []
        return faces, game, State(game=Objects(game, assets={"faces": faces}))

    faces, game, state = new_state(RED, GREEN, BLUE)
    game += faces[::2]
    data, (faces, game, state) = state.snapshot(), new_state(GREEN, RED, "pink")
    state.restore(data)
    assert game == faces[1:]
