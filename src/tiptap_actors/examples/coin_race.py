"""Race a friend for the coins. One file, to copy and change.

The game is ordinary Arcade, with its sprites, scene and platformer physics. Only `Window` needs
a display. The art and the sound are Kenney's, and come with Arcade.
"""

import argparse
import random
from collections.abc import Sequence

import arcade

from tiptap_actors.net import Guest, Host, InternetLink, Invitation, Peer, Servers, Udp
from tiptap_actors.rollback import Controls, State, Step

CONTROLS = Controls("jump", run=range(-1, 2))
TILE, WIDTH, HEIGHT = 40, 800, 480
LEVEL = """
####################
#..................#
#..................#
#........oo........#
#.o.....####.....o.#
####............####
#..................#
#....o........o....#
#...###......###...#
#..................#
#..................#
#.o..o..o..o..o..o.#
####################
"""
COIN_AWAY_TICKS = 120, 360  # A coin that is taken returns after a random time in this range.
GRASS = arcade.load_texture(":resources:images/tiles/grassMid.png")
COIN = arcade.load_texture(":resources:images/items/coinGold.png")
LIFT = arcade.load_texture(":resources:images/tiles/bridgeB.png")
ALIEN_NAMES = "alien/alienBlue_walk1", "enemies/slimeBlock"
ALIENS = tuple(arcade.load_texture(f":resources:images/{name}.png") for name in ALIEN_NAMES)
FACES = [{1: alien, -1: alien.flip_left_right()} for alien in ALIENS]  # by player and direction


class Runner(arcade.Sprite):
    def __init__(self, player: int, scene: arcade.Scene) -> None:
        super().__init__(FACES[player][1], scale=0.3, center_x=120 + 560 * player, center_y=100)
        self.player = player
        self.score = 0
        self.physics = arcade.PhysicsEnginePlatformer(
            self, walls=scene["walls"], platforms=scene["lifts"], gravity_constant=0.75
        )

    def act(self, buttons: int) -> None:
        pad = CONTROLS.unpack(buttons)
        self.change_x = 4 * pad.run
        if pad.run:
            self.texture = FACES[self.player][pad.run]
        if pad.jump and self.physics.can_jump():
            self.physics.jump(16)
        self.physics.update()


class Game:
    def __init__(self, seed: int) -> None:
        self.scene = arcade.Scene()
        self.dice = random.Random(seed)
        self.tick = 0
        self.taken: dict[arcade.Sprite, int] = {}  # each with the tick at which it returns
        for name in "walls", "coins":
            self.scene.add_sprite_list(name, use_spatial_hash=True)
        for row, line in enumerate(reversed(LEVEL.split())):
            for column, letter in enumerate(line):
                if letter != ".":
                    name, texture = ("walls", GRASS) if letter == "#" else ("coins", COIN)
                    x, y = (column + 0.5) * TILE, (row + 0.5) * TILE
                    self.scene.add_sprite(name, arcade.Sprite(texture, TILE / 128, x, y))
        lift = arcade.Sprite(LIFT, 0.5, WIDTH / 2, 200)
        lift.boundary_left, lift.boundary_right, lift.change_x = 300, 500, 0.5
        self.scene.add_sprite("lifts", lift)
        self.runners = [Runner(player, self.scene) for player in range(2)]
        for runner in self.runners:
            self.scene.add_sprite("runners", runner)

    def step(self, inputs: Sequence[int]) -> list[str]:
        """Play one tick, and return its sounds unplayed, since a rollback may run it again."""
        self.tick += 1
        sounds = []
        for runner, buttons in zip(self.runners, inputs, strict=True):
            runner.act(buttons)
            for coin in runner.collides_with_list(self.scene["coins"]):
                coin.remove_from_sprite_lists()
                self.taken[coin] = self.tick + self.dice.randrange(*COIN_AWAY_TICKS)
                runner.score += 1
                sounds.append("coin")
        for coin in [coin for coin, due in self.taken.items() if due == self.tick]:
            del self.taken[coin]
            self.scene.add_sprite("coins", coin)
        return sounds


def start(setup: bytes) -> tuple[State, Step, Game]:
    """Build the same game on every machine. Everything that `game` reaches will roll back."""
    game = Game(int(setup))
    return State(game=game), game.step, game


class Window(arcade.Window):
    """The keys, the sound and the text, which belong to this machine and never roll back."""

    def __init__(self, game: Game, peer: Peer | None = None) -> None:
        super().__init__(WIDTH, HEIGHT, "coin race")
        self.game = game
        self.peer = peer  # the Host or Guest, or None when playing offline
        self.held: set[int] = set()  # the keys that are down
        self.news = "Arrows: run and jump"
        self.sounds = {"coin": arcade.load_sound(":resources:sounds/coin1.wav")}
        self.status = arcade.Text("", TILE + 10, HEIGHT - 26, arcade.color.BLACK, 14)
        self.connection = arcade.Text("", TILE + 10, HEIGHT - 66, arcade.color.BLACK, 14)
        self.invitation: Invitation | None = None
        self.invite()

    def invite(self) -> None:
        """Get a code for the other seat, if this is a host that invites and the seat needs one."""
        host = self.peer
        if not isinstance(host, Host) or not isinstance(host.link, InternetLink):
            return
        has_code = self.invitation and self.invitation.status in ("waiting", "connecting")
        if not has_code and host.reopen(1):  # its player may have crashed, and so have no ticket
            self.invitation = host.link.invite()

    def describe_connection(self) -> str:
        if self.peer and self.peer.status in ("reconnecting", "catching up"):
            return self.peer.status
        if not self.peer or not self.invitation or self.peer.seats[1] != "empty":
            return ""
        if self.invitation.status in ("waiting", "connecting"):
            return str(self.invitation)
        return "N: a new code"

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self.held.add(symbol)
        if symbol == arcade.key.N:
            self.invite()

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.held.discard(symbol)

    def on_fixed_update(self, delta_time: float) -> None:
        run = (arcade.key.RIGHT in self.held) - (arcade.key.LEFT in self.held)
        buttons = CONTROLS.pack(run=run, jump=arcade.key.UP in self.held)
        if self.peer:
            report = self.peer.frame(buttons)  # steps the game, after any rollback that it needs
            self.game = self.peer.game or self.game  # a guest has no game until it has joined
            sounds = [sound for _tick, sound in report.new]
            self.news = str(report.notices[-1]) if report.notices else self.news
        else:
            sounds = self.game.step([buttons, 0])
        for sound in sounds:
            self.sounds[sound].play()

    def on_draw(self) -> None:
        self.clear(arcade.color.CORNSILK)
        self.game.scene.draw()
        first, second = self.game.runners
        self.status.text = f"{first.score} : {second.score}    {self.news}"
        self.status.draw()
        self.connection.text = self.describe_connection()
        self.connection.draw()


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_role = parser.add_mutually_exclusive_group().add_argument
    add_role("--invite", action="store_true", help="show a code for a friend, and wait for them")
    add_role("--code", metavar="7-guitar-harbour", help="be that friend")
    add_role("--host", metavar="0.0.0.0", help="wait there for the other player")
    add_role("--join", metavar="ADDRESS", help="be the other player")
    parser.add_argument("--servers", default="", metavar="URLS", help="with --invite and --code")
    parser.add_argument("--port", type=int, default=7777)
    parser.add_argument("--password", help="the same for both, with --host and --join")
    options = parser.parse_args(arguments)
    seed = random.getrandbits(32)
    uses_codes = options.invite or options.code
    internet = InternetLink(Servers.parse(options.servers)) if uses_codes else None
    if options.invite or options.host:
        link = internet or Udp((options.host, options.port))
        with Host(start, link, 2, setup=b"%d" % seed, password=options.password) as host:
            Window(host.game, host).run()
    elif options.code or options.join:
        target = options.code or (options.join, options.port)
        link = internet or Udp()
        with Guest(start, link, target, password=options.password, reconnect=60) as guest:
            Window(Game(seed), guest).run()  # a backdrop, until the host's game is known
    else:
        Window(Game(seed)).run()


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, ImportError) as error:  # such as a port in use, or a wrong code
        raise SystemExit(f"coin_race: {error}") from None
