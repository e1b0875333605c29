"""Arcade's sprites, lists, maps and physics roll back, compare and save, without a display."""

import os
import pkgutil
import random
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tiptap_actors import SnapshotError
from tiptap_actors.rollback import DesyncError, Replay, State, Timeline, diff, sync_test
from tiptap_actors.rollback.sync.unsafe_calls import REASONS

arcade = pytest.importorskip("arcade")
platformer = pytest.importorskip("rollback.support.platformer")
TESTS = Path(__file__).parents[2]
SQUARE = (-40, -40), (40, -40), (40, 40), (-40, 40)


def block(x=0, y=0):
    return arcade.SpriteSolidColor(20, 20, x, y)


def listed(sprites, **options):
    made = arcade.SpriteList(**options)
    made.extend(sprites)
    return made


def drawn(sprites):
    """What its buffers would send to the GPU, in order."""
    slots = sprites._sprite_index_data[: sprites._sprite_index_slots]
    buffers = sprites._sprite_pos_angle_data, sprites._sprite_size_data, sprites._sprite_color_data
    widths = list(zip(buffers, (4, 2, 4), strict=True))
    return [[list(data[at * n : at * n + n]) for data, n in widths] for at in slots]


def observed(game):
    """All that a step or a screen could tell of its lists."""
    probes = [block(x, 50) for x in range(0, 200, 25)]
    return [
        (
            drawn(sprites),
            [(each.number, each.left, len(each.sprite_lists)) for each in sprites],
            [[each.number for each in probe.collides_with_list(sprites)] for probe in probes],
            sprites.spatial_hash and sprites.spatial_hash.cell_size,
            sprites.alpha,
        )
        for sprites in game.lists
    ]


def change(game, dice):
    sprites = dice.choice(game.lists)
    game.made += 1
    new = arcade.SpriteSolidColor(60, 60, dice.randrange(200), 50)
    new.number = game.made
    sprite = dice.choice([*game.lists[0], *game.lists[1], new])
    changes = [
        lambda: sprites.append(new),
        lambda: sprites.insert(0, new),
        lambda: sprite in sprites or sprites.append(sprite),
        lambda: sprite in sprites and sprites.remove(sprite),
        lambda: dice.randrange(4) or sprites.clear(),
        lambda: sprites.sort(key=lambda each: each.center_x),
        lambda: sprites.enable_spatial_hashing(dice.choice([16, 64])),
        lambda: dice.randrange(3) or sprites.disable_spatial_hashing(),
        lambda: setattr(sprites, "alpha", dice.randrange(256)),
        lambda: setattr(sprite, "center_x", dice.randrange(200)),
        lambda: setattr(sprite, "angle", dice.randrange(90)),
        lambda: setattr(sprite, "scale", dice.randrange(1, 3)),
        lambda: setattr(sprite, "visible", not sprite.visible),
        lambda: setattr(sprite, "color", (dice.randrange(256), 0, 0)),
        lambda: setattr(sprite, "hit_box", arcade.hitbox.HitBox(list(SQUARE), sprite.position)),
        sprites.reverse,
        sprite.kill,
    ]
    dice.choice(changes)()


def two_lists():
    game = SimpleNamespace(made=0, lists=[listed([], use_spatial_hash=True), listed([])])
    for number in range(6):
        game.lists[number % 2].append(sprite := block(30 * number, 50))
        sprite.number = -number
    return game, State(game=game)


@pytest.mark.parametrize("seed", range(8))
def test_after_any_changes_a_rollback_or_a_restore_gives_what_was_seen(seed):
    (game, state), (other, others_state), dice = two_lists(), two_lists(), random.Random(seed)
    history = []
    for _ in range(30):
        for _ in range(3):
            change(game, dice)
        history.append((state.save(), state.checksum(), observed(game)))
        if dice.randrange(3) == 0:
            checkpoint, checksum, seen = dice.choice(history)
            state.load(checkpoint)
            assert (state.checksum(), observed(game)) == (checksum, seen)
            others_state.restore(state.snapshot())
            assert (others_state.checksum(), observed(other)) == (checksum, seen)


def test_a_list_grows_back_past_its_buffers():
    game = SimpleNamespace(sprites=listed(block(x) for x in range(600)))
    state, before = State(game=game), drawn(game.sprites)
    checkpoint = state.save()
    game.sprites.clear(capacity=1)
    state.load(checkpoint)
    assert drawn(game.sprites) == before


def test_a_spatial_hash_gives_collisions_in_the_order_of_its_list():
    sprites = [block() for _ in range(40)]
    random.Random(1).shuffle(sprites)
    State(game=[])  # a step may ask a list that is new, or that the state does not hold
    hashed = listed(sprites, use_spatial_hash=True)
    assert block().collides_with_list(hashed) == sprites
    hashed.reverse()
    assert arcade.get_sprites_at_point((0, 0), hashed) == sprites[::-1]
    assert arcade.get_sprites_in_rect(block().rect, hashed) == sprites[::-1]


def test_a_hit_box_that_changes_in_a_hash_passes_the_sync_test():
    wall = block(64, 64)
    game = SimpleNamespace(walls=listed([wall], use_spatial_hash=True, spatial_hash_cell_size=8))
    boxes = wall.hit_box, arcade.hitbox.RotatableHitBox(SQUARE, position=(64, 64))
    game.boxes, game.hits = boxes, 0

    def step(inputs):
        game.hits += len(arcade.get_sprites_at_point((95, 64), game.walls))
        wall.hit_box = boxes[inputs[0]]

    sync_test(State(game=game), step, [[0], [1], [1], [0], [1], [0], [0]])
    assert game.hits == 3


def test_looking_is_not_a_change():
    game, state = two_lists()
    timeline = Timeline(state, lambda inputs: None, players=1)
    checksum = state.checksum()
    observed(game)
    assert game.lists[0][0].properties == {}
    timeline.advance()
    assert state.checksum() == checksum


def test_a_difference_has_arcades_public_names():
    (_, ours), (game, theirs) = two_lists(), two_lists()
    game.lists[1][2].change_x = 3.0
    game.lists[0].visible = False
    places = [each.place for each in diff(ours.snapshot(), theirs.snapshot())]
    assert sorted(places) == ["game.lists[0].visible", "game.lists[1][2].velocity[0]"]


def test_a_texture_with_no_name_comes_back_whole_and_the_default_one_is_itself():
    ours, theirs = [], []
    state, other = State(game=ours), State(game=theirs)
    turned = arcade.load_texture(":resources:images/space_shooter/laserBlue01.png").rotate_90()
    ours += arcade.Sprite(turned), block(), arcade.Sprite()
    other.restore(state.snapshot())
    for was, now in zip(ours, theirs, strict=True):
        assert repr((was.texture.size, tuple(was.texture.hit_box_points))) == repr(
            (now.texture.size, tuple(now.texture.hit_box_points))
        )
        assert was.texture.image.tobytes() == now.texture.image.tobytes()
    assert theirs[0].texture.atlas_name == turned.atlas_name
    assert theirs[2].texture is arcade.get_default_texture()


def test_a_restore_that_fails_leaves_the_lists_as_they_were():
    (game, state), (other, others_state) = two_lists(), two_lists()
    other.lists[0][0].center_x = 99
    other.lists[0][1].kill()
    other.lists[1][2]._depth = "deep"
    before = observed(game)
    with pytest.raises(SnapshotError, match="cannot be restored"):
        state.restore(others_state.snapshot())
    assert observed(game) == before


def test_a_tile_map_with_physics_passes_the_sync_test():
    state, step, game = platformer.start()
    sync_test(state, step, [*platformer.SCRIPT[:5], (platformer.RELOAD,), (0,)], depth=2)
    assert game.hero.center_y < 100


def test_no_path_of_a_map_is_in_the_state(tmp_path):
    original = arcade.resources.resolve(platformer.MAP)
    (tmp_path / "images").symlink_to(original.parent.parent / "images")
    shutil.copytree(original.parent, tmp_path / "maps")
    ours, theirs = platformer.start()[0], platformer.start(tmp_path / "maps" / original.name)[0]
    assert ours.snapshot() == theirs.snapshot()


def test_another_process_plays_on_from_a_save_made_after_a_new_level(tmp_path):
    state, step, _ = platformer.start()
    for row in [(platformer.RELOAD,), *platformer.SCRIPT]:
        step(row)
    (tmp_path / "save").write_bytes(state.snapshot())
    for row in platformer.SCRIPT:
        step(row)
    program = (
        "import sys; from rollback.support.platformer import SCRIPT, start\n"
        "state, step, game = start(); state.restore(open(sys.argv[1], 'rb').read())\n"
        "for row in SCRIPT: step(row)\n"
        "print(state.checksum())"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(TESTS), *sys.path])}
    command = sys.executable, "-c", program, tmp_path / "save"
    assert int(subprocess.check_output(command, env=environment)) == state.checksum()


def test_the_golden_save_opens_and_the_golden_replay_verifies():
    (state, step, game), restored = platformer.start(), platformer.start()[0]
    Replay.load(TESTS / "golden/arcade_replay_v3.bin").verify(state, step)
    restored.restore((TESTS / "golden/arcade_state_v3.bin").read_bytes())
    assert restored.checksum() == state.checksum() and game.hero.center_x > 200


def test_an_older_save_that_names_arcades_inner_modules_opens():
    game = [arcade.color.RED, arcade.LBWH(0, 0, 1, 1), arcade.Vec2(1, 2), arcade.clock.Clock()]
    state = State(game=game)
    state.restore((TESTS / "golden/arcade_values_v2.bin").read_bytes())
    assert (state.checksum(), game[5].time) == (2769993708433602461, 3.0)


def test_the_simple_physics_engine_rolls_back():
    hero, walls = block(), listed([block(50, 0)], use_spatial_hash=True)
    engine = arcade.PhysicsEngineSimple(hero, walls)

    def step(inputs):
        hero.change_x = inputs[0]
        engine.update()

    sync_test(State(game=engine), step, [[9], [3], [9], [9], [7]])
    assert hero.center_x == 30


def test_a_view_is_local_unless_it_is_the_game():
    class Level(arcade.View):
        def __init__(self):
            super().__init__(window=SimpleNamespace(lock=iter([])))
            self.sprites = listed([block()])

    level, other = Level(), Level()
    assert State(game=[level]).checksum() == State(game=[]).checksum()
    state, others_state = State(game=level), State(game=other)
    level.sprites.append(late := block())
    late.level, level.background_color = level, arcade.color.RED
    others_state.restore(state.snapshot())
    assert other.sprites[1].level is other and other.background_color is None


def test_a_pymunk_world_is_refused():
    with pytest.raises(TypeError, match=r"game\[0\].* cannot be rolled back"):
        State(game=[arcade.PymunkPhysicsEngine()])


def test_sync_test_knows_arcades_clock_keys_and_sounds():
    import pyglet

    sound = arcade.load_sound(":resources:sounds/coin1.wav")
    keyboard, clock = pyglet.window.key.KeyStateHandler(), arcade.clock.GLOBAL_CLOCK

    def step(inputs):
        block().forward(1)  # Arcade's own call of sin is not the game's
        arcade.play_sound(None)
        sound.stop(sound.play(0))
        return [clock.time > 1e9, keyboard[arcade.key.UP]]

    with pytest.raises(DesyncError) as caught:
        sync_test(State(game=[]), step, [[0]])
    names = [line.split()[4].rpartition(".")[2] for line in caught.value.hints[:-1]]
    assert names == ["play_sound,", "play,", "time,", "__getitem__,"]
    allowed = arcade.play_sound, arcade.Sound.play, type(clock).time, keyboard.__getitem__
    sync_test(State(game=[]), step, [[0]], allow=allowed)


def test_each_of_arcades_names_in_the_table_is_where_it_is_defined():
    for name in (name for name in REASONS if name.startswith(("arcade", "pyglet"))):
        found = pkgutil.resolve_name(name)
        found = getattr(found, "fget", found)
        assert f"{found.__module__}.{found.__qualname__}" == name
