"""An Arcade game on one of Arcade's own maps. It needs no display.

Golden files hold its classes and attributes, so those must not change. They also hold the
map's sprites and one image, by Kenney (CC0), which come with Arcade.
"""

import arcade

from tiptap_actors.rollback import Objects, State

MAP = ":resources:tiled_maps/map_with_ladders.json"
RUN, JUMP, SHOOT, RELOAD = 1, 2, 4, 8
SCRIPT = [(RUN | JUMP * (tick % 9 == 8) | SHOOT * (tick % 7 == 0),) for tick in range(24)]


class Platformer:
    def __init__(self, path=MAP):
        self.path = path
        self.sound = arcade.load_sound(":resources:sounds/coin1.wav")
        self.load()

    def load(self):
        hashed = {"Platforms": {"use_spatial_hash": True}, "Coins": {"use_spatial_hash": True}}
        self.map = arcade.load_tilemap(self.path, 0.5, layer_options=hashed)
        self.scene = scene = arcade.Scene.from_tilemap(self.map)
        self.hero = arcade.SpriteSolidColor(30, 50, 128, 100, arcade.color.RED)
        scene.add_sprite("Hero", self.hero)
        scene.add_sprite_list("Shots")
        self.physics = arcade.PhysicsEnginePlatformer(
            self.hero, scene["Moving Platforms"], 1, scene["Ladders"], scene["Platforms"]
        )

    def step(self, inputs):
        (keys,) = inputs
        if keys & RELOAD:
            self.load()
        self.hero.change_x = 6 if keys & RUN else 0
        if keys & JUMP and self.physics.can_jump():
            self.physics.jump(15)
        if keys & SHOOT:
            shot = arcade.Sprite(":resources:images/space_shooter/laserBlue01.png", 0.5)
            shot.texture = shot.texture.flip_left_right()
            shot.position, shot.change_x = self.hero.position, 30
            self.scene.add_sprite("Shots", shot)
        self.physics.update()
        self.scene.update(1 / 60, ["Shots"])
        self.scene.update_animation(1 / 60, ["Coins"])
        for shot in list(self.scene["Shots"]):
            if walls := shot.collides_with_list(self.scene["Platforms"]):
                walls[0].kill()
                shot.kill()


def start(path=MAP):
    game = Platformer(path)
    return State(game=Objects(game, skip=["path"])), game.step, game
