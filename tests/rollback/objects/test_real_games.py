"""Games that were written with no thought of rollback."""

import os
import random
from dataclasses import dataclass

import pytest
from rollback.support import lag

from tiptap_actors.rollback import Objects, State, diff, sync_test

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
pygame = pytest.importorskip("pygame")
aliens = pytest.importorskip("pygame.examples.aliens")
esper = pytest.importorskip("esper")


@pytest.fixture
def screen():
    pygame.display.init()
    yield pygame.display.set_mode(aliens.SCREENRECT.size)
    pygame.display.quit()


class Invasion:
    """The example's main loop, around its own classes."""

    def __init__(self, screen, group=pygame.sprite.Group):
        load, flip = aliens.load_image, pygame.transform.flip
        aliens.Player.images = [image := load("player1.gif"), flip(image, True, False)]
        aliens.Explosion.images = [image := load("explosion1.gif"), flip(image, True, True)]
        aliens.Alien.images = [load(f"alien{number}.gif") for number in (1, 2, 3)]
        aliens.Bomb.images, aliens.Shot.images = [load("bomb.gif")], [load("shot.gif")]
        self.screen, self.background = screen, pygame.Surface(screen.get_size())
        self.aliens, self.shots, self.bombs = (pygame.sprite.Group() for _ in range(3))
        self.all, self.last_alien = group(), pygame.sprite.GroupSingle()
        aliens.Player.containers = aliens.Explosion.containers = self.all
        aliens.Alien.containers = self.aliens, self.all, self.last_alien
        aliens.Shot.containers = self.shots, self.all
        aliens.Bomb.containers = self.bombs, self.all
        random.seed(4)
        self.player, self.score = aliens.Player(), 0
        aliens.Alien()
        types = [aliens.Shot, aliens.Bomb, aliens.Explosion]
        self.state = State(game=Objects(self, types=types), rng=random)
        screen.fill("black")

    def step(self, inputs):
        self.all.update()
        self.player.move(inputs[0] % 3 - 1)
        if inputs[0] > 2 and not self.player.reloading:
            aliens.Shot(self.player.gunpos())
        self.player.reloading = inputs[0] > 2
        if random.random() < 0.3:
            aliens.Alien()
        if self.last_alien and random.random() < 0.1:
            aliens.Bomb(self.last_alien.sprite)
        for alien in pygame.sprite.groupcollide(self.aliens, self.shots, True, True):
            aliens.Explosion(alien)
            self.score += 1

    def draw(self):
        """Only where sprites were, so a rectangle that a rollback lost would leave a ghost."""
        random.random()  # screen shake
        self.all.clear(self.screen, self.background)
        self.all.draw(self.screen)

    def picture(self):
        return pygame.image.tobytes(self.screen, "RGB")


@pytest.mark.parametrize("group", [pygame.sprite.RenderUpdates, pygame.sprite.LayeredUpdates])
def test_aliens_ends_as_in_a_run_without_rollbacks(screen, group):
    inputs = lag.buttons(70, 6)
    straight = Invasion(screen, group)
    expected, _ = lag.run(straight.state, straight.step, inputs, 0)
    straight.draw()
    picture = straight.picture()

    game = Invasion(screen, group)
    timeline, again = lag.run(game.state, game.step, inputs, 5, game.draw)
    assert again > 50 and game.score == straight.score > 0
    assert timeline.replay().checksums().tolist() == expected.replay().checksums().tolist()
    assert game.picture() == picture != bytes(len(picture))
    assert timeline.snapshot(70) == expected.snapshot(70)

    loaded = Invasion(screen, group)
    loaded.state.restore(timeline.snapshot(70))
    loaded.draw()
    assert loaded.picture() == picture
    timeline.replay().verify(loaded.state, loaded.step)


def test_a_difference_among_aliens_is_named(screen):
    game = Invasion(screen)
    lag.run(game.state, game.step, [1] * 40, 0)
    before, alien = game.state.snapshot(), game.aliens.sprites()[3]
    alien.rect.x += 5
    x = alien.rect.x
    assert [str(each) for each in diff(game.state.snapshot(), before)] == [
        f"game.aliens[3].rect.x is {x} here and {x - 5} there"
    ]
    alien.kill()
    assert [each.place for each in diff(before, game.state.snapshot())] == [
        "game.aliens[3]",
        f"game.all[{[*game.all].index(game.aliens.sprites()[3])}]",
    ]


def test_a_sprite_may_have_attributes_named_as_pygames_are():
    class Wall(pygame.sprite.Sprite):
        image = rect = None

        def __init__(self, group, x):
            self.groups = (group,)
            super().__init__(self.groups)
            self.rect = pygame.Rect(x, 0, 1, 1)

    ours, theirs = pygame.sprite.Group(), pygame.sprite.Group()
    Wall(theirs, 5)
    State(walls=Objects(ours, types=[Wall])).restore(State(walls=theirs).snapshot())
    (wall,) = ours
    assert (wall.groups, wall.rect.x) == ((ours,), 5)
    wall.kill()
    assert not ours


def test_drawing_a_single_group_changes_nothing_and_leaves_no_ghost(screen):
    first, second, black = Blinker(0), Blinker(20), pygame.Surface(screen.get_size())
    single = pygame.sprite.GroupSingle(first)
    state = State(single=single)
    checksum = state.checksum()

    def change():
        single.add(second)
        single.draw(screen)

    lag.roll_back(state, change)
    single.clear(screen, black)
    single.draw(screen)
    assert state.checksum() == checksum and single.sprite is first
    assert (screen.get_at((0, 0)).r, screen.get_at((20, 0)).r) == (255, 0)


class Blinker(pygame.sprite.DirtySprite):
    def __init__(self, x, *groups):
        super().__init__(*groups)
        self.image, self.rect = pygame.Surface((4, 4)), pygame.Rect(x, 0, 4, 4)
        self.image.fill("white")


def test_dirty_sprites_are_redrawn_after_a_rollback(screen):
    def played(late):
        screen.fill("black")
        group = pygame.sprite.LayeredDirty()
        group.clear(screen, pygame.Surface(screen.get_size()))
        Blinker(0, group).dirty = 2

        def step(inputs):
            if inputs[0] == 1:
                Blinker(9 * len(group), group)
            elif inputs[0] == 2:
                group.sprites()[-1].rect.y += 6
                group.sprites()[-1].dirty = group.sprites()[-1].dirty or 1

        timeline, _ = lag.run(
            State(g=group), step, lag.buttons(30, 3), late, lambda: group.draw(screen)
        )
        return timeline.checksum(30), pygame.image.tobytes(screen, "RGB"), group.sprites()[0].dirty

    assert played(4) == played(0)


@dataclass
class Position:
    x: int


@dataclass
class Fuse:
    ticks: int


class Burning(esper.Processor):
    def __init__(self):
        self.log = []
        esper.set_handler("boom", self.on_boom)

    def on_boom(self, entity):
        self.log.append(entity)

    def process(self, pressed):
        for _ in range(3 * pressed):
            esper.create_entity(Position(len(self.log)), Fuse(2 + pressed))
        for place, (entity, (position, fuse)) in enumerate(esper.get_components(Position, Fuse)):
            position.x += place  # so that the order of esper's sets matters
            fuse.ticks -= 1
            if fuse.ticks <= position.x % 3:
                esper.delete_entity(entity)
                esper.dispatch_event("boom", entity)


@pytest.fixture
def new_world(request):
    # When a handler is collected, esper looks for it in whichever world is current, and raises.
    request.node.handlers = []

    def made():
        esper.switch_world("default")
        if "match" in esper.list_worlds():
            esper.delete_world("match")
        esper.switch_world("match")
        esper.add_processor(burning := Burning())
        request.node.handlers.append(burning)
        return State(world=Objects(esper, types=[Position, Fuse])), burning

    yield made
    esper.switch_world("default")
    esper.delete_world("match")


def test_esper_ends_as_in_a_run_without_rollbacks(new_world):
    def step(inputs):
        esper.process(inputs[0])

    def draw():
        return [(entity, each.x) for entity, each in esper.get_component(Position)]

    inputs = lag.buttons(60, 4)
    state, straight = new_world()
    expected, picture = lag.run(state, step, inputs, 0)[0], draw()
    state, burning = new_world()
    timeline, again = lag.run(state, step, inputs, 6, draw)
    assert again > 50 and burning.log == straight.log and len(burning.log) > 100
    assert timeline.replay().checksums().tolist() == expected.replay().checksums().tolist()
    assert draw() == picture != []

    state, burning = new_world()
    state.restore(timeline.snapshot(60))
    assert (draw(), burning.log) == (picture, straight.log)
    sync_test(state, step, [(each,) for each in inputs[:8]], depth=3)
    timeline.replay().verify(state, step)
