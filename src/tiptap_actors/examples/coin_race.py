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

# `CONTROLS` packs a player's buttons into one integer, the input. `run` is LEFT, 0 or RIGHT.
LEFT = -1
RIGHT = 1
CONTROLS = Controls("jump", run=range(LEFT, RIGHT + 1))
PLAYERS = 2
GUEST_SEAT = 1  # A seat is one player's place in the match, and the host has seat 0.
RECONNECT_SECONDS = 60  # how long a guest tries to get back to a host that it has lost

# Distances are in pixels, with y upwards, and speeds are in pixels a tick.
WIDTH = 800
HEIGHT = 480
TILE = 40  # the side of one square of LEVEL, in which "#" is a wall and "o" is a coin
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

START_XS = 120, 680  # by player
START_Y = 100
RUN_SPEED = 4
JUMP_SPEED = 16
GRAVITY = 0.75  # the upward speed that a runner loses in each tick

# The lift is a platform that moves from side to side.
LIFT_Y = 200
LIFT_LEFT = 300
LIFT_RIGHT = 500
LIFT_SPEED = 0.5

GRASS = arcade.load_texture(":resources:images/tiles/grassMid.png")
COIN = arcade.load_texture(":resources:images/items/coinGold.png")
LIFT = arcade.load_texture(":resources:images/tiles/bridgeB.png")
ALIENS = (
    arcade.load_texture(":resources:images/alien/alienBlue_walk1.png"),
    arcade.load_texture(":resources:images/enemies/slimeBlock.png"),
)
# A runner's textures, by player and then by direction.
FACES = [{RIGHT: alien, LEFT: alien.flip_left_right()} for alien in ALIENS]
TILE_SCALE = TILE / GRASS.width
LIFT_SCALE = 0.5
RUNNER_SCALE = 0.3

FONT_SIZE = 14
TEXT_X = TILE + 10
STATUS_Y = HEIGHT - 26
CONNECTION_Y = HEIGHT - 66


class Runner(arcade.Sprite):
    """A player's character, with its score and a physics engine of its own."""

    def __init__(self, player: int, scene: arcade.Scene) -> None:
        texture = FACES[player][RIGHT]
        super().__init__(texture, scale=RUNNER_SCALE, center_x=START_XS[player], center_y=START_Y)
        self.player = player
        self.score = 0
        self.physics = arcade.PhysicsEnginePlatformer(
            self, walls=scene["walls"], platforms=scene["lifts"], gravity_constant=GRAVITY
        )

    def act(self, buttons: int) -> None:
        """Run and jump as the player's buttons ask, and move by one tick."""
        pad = CONTROLS.unpack(buttons)
        self.change_x = RUN_SPEED * pad.run
        if pad.run:
            self.texture = FACES[self.player][pad.run]
        if pad.jump and self.physics.can_jump():
            self.physics.jump(JUMP_SPEED)
        self.physics.update()  # This moves the lift too, so the lift moves once for each runner.


class Game:
    """All that changes as the game is played. The same seed and inputs give the same game."""

    def __init__(self, seed: int) -> None:
        self.scene = arcade.Scene()
        self.dice = random.Random(seed)
        self.tick = 0
        self.taken: dict[arcade.Sprite, int] = {}  # the tick at which each taken coin returns
        self.add_walls_and_coins()
        self.add_lift()
        self.runners = [Runner(player, self.scene) for player in range(PLAYERS)]
        for runner in self.runners:
            self.scene.add_sprite("runners", runner)

    def add_walls_and_coins(self) -> None:
        """Add a sprite to the scene for each wall and each coin of `LEVEL`."""
        self.scene.add_sprite_list("walls", use_spatial_hash=True)
        self.scene.add_sprite_list("coins", use_spatial_hash=True)
        lines_from_bottom = reversed(LEVEL.split())
        for row, line in enumerate(lines_from_bottom):
            for column, letter in enumerate(line):
                centre_x = (column + 0.5) * TILE
                centre_y = (row + 0.5) * TILE
                if letter == "#":
                    wall = arcade.Sprite(GRASS, TILE_SCALE, centre_x, centre_y)
                    self.scene.add_sprite("walls", wall)
                elif letter == "o":
                    coin = arcade.Sprite(COIN, TILE_SCALE, centre_x, centre_y)
                    self.scene.add_sprite("coins", coin)

    def add_lift(self) -> None:
        """Add the lift to the scene. Arcade's physics turns it round at each of its boundaries."""
        lift = arcade.Sprite(LIFT, LIFT_SCALE, WIDTH / 2, LIFT_Y)
        lift.boundary_left = LIFT_LEFT
        lift.boundary_right = LIFT_RIGHT
        lift.change_x = LIFT_SPEED
        self.scene.add_sprite("lifts", lift)

    def step(self, inputs: Sequence[int]) -> list[str]:
        """Play one tick with each player's buttons, and return the names of the tick's sounds.

        This plays no sound itself, since a rollback may run the same tick again.
        """
        self.tick += 1
        sounds = []
        for runner, buttons in zip(self.runners, inputs, strict=True):
            runner.act(buttons)
            for coin in runner.collides_with_list(self.scene["coins"]):
                self.take_coin(runner, coin)
                sounds.append("coin")
        self.put_back_due_coins()
        return sounds

    def take_coin(self, runner: Runner, coin: arcade.Sprite) -> None:
        """Score a coin for the runner, and take the coin out of the scene for a random time."""
        runner.score += 1
        coin.remove_from_sprite_lists()
        away_ticks = self.dice.randrange(*COIN_AWAY_TICKS)
        self.taken[coin] = self.tick + away_ticks

    def put_back_due_coins(self) -> None:
        """Put each coin whose time away ends in this tick back in the scene."""
        due_coins = [coin for coin, due_tick in self.taken.items() if due_tick == self.tick]
        for coin in due_coins:
            del self.taken[coin]
            self.scene.add_sprite("coins", coin)


def start(setup: bytes) -> tuple[State, Step, Game]:
    """Build the game, and return its state, its step and the game itself.

    Both machines call this with the host's `setup`, which is the seed. Everything that `game`
    reaches will roll back.
    """
    game = Game(seed=int(setup))
    return State(game=game), game.step, game


def is_unused(invitation: Invitation | None) -> bool:
    """Return whether there is an invitation, and a friend may yet arrive by its code."""
    return invitation is not None and invitation.status in ("waiting", "connecting")


class Window(arcade.Window):
    """The keys, the sound and the text, which belong to this machine and never roll back."""

    def __init__(self, game: Game, peer: Peer | None = None) -> None:
        super().__init__(WIDTH, HEIGHT, "coin race")
        self.game = game
        self.peer = peer  # the Host or Guest, or None when playing offline
        self.held: set[int] = set()  # the keys that are down
        self.news = "Arrows: run and jump"
        self.sounds = {"coin": arcade.load_sound(":resources:sounds/coin1.wav")}
        self.status = arcade.Text("", TEXT_X, STATUS_Y, arcade.color.BLACK, FONT_SIZE)
        self.connection = arcade.Text("", TEXT_X, CONNECTION_Y, arcade.color.BLACK, FONT_SIZE)
        self.invitation: Invitation | None = None
        self.invite()

    def invite(self) -> None:
        """Get a code for the guest's seat, if this is a host that invites and one is needed."""
        host = self.peer
        if not isinstance(host, Host) or not isinstance(host.link, InternetLink):
            return
        if is_unused(self.invitation):
            return
        # A seat is reserved for the player who left it. But a player whose game has crashed has
        # lost the ticket that proves who they are, so let anyone take the seat.
        is_seat_open = host.reopen(GUEST_SEAT)
        if is_seat_open:
            self.invitation = host.link.invite()

    def describe_connection(self) -> str:
        """Return a line that says how the connection is doing, or "" if there is nothing to say."""
        if not self.peer:
            return ""
        if self.peer.status in ("reconnecting", "catching up"):
            return self.peer.status
        if not self.invitation or self.peer.seats[GUEST_SEAT] != "empty":
            return ""
        if is_unused(self.invitation):
            return str(self.invitation)
        return "N: a new code"

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self.held.add(symbol)
        if symbol == arcade.key.N:
            self.invite()

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.held.discard(symbol)

    def read_buttons(self) -> int:
        """Return this player's input, from the keys that are down."""
        run = 0
        if arcade.key.LEFT in self.held:
            run += LEFT
        if arcade.key.RIGHT in self.held:
            run += RIGHT
        return CONTROLS.pack(run=run, jump=arcade.key.UP in self.held)

    def on_fixed_update(self, delta_time: float) -> None:
        """Step the game and play its sounds. Arcade calls this 60 times a second."""
        buttons = self.read_buttons()
        if self.peer:
            report = self.peer.frame(buttons)  # This steps the game, after any rollback it needs.
            if self.peer.game is not None:  # A guest has no game until it has joined.
                self.game = self.peer.game
            if report.notices:
                self.news = str(report.notices[-1])
            sounds = [sound for _tick, sound in report.new]
        else:
            no_buttons = 0  # Offline, nobody controls the second runner.
            sounds = self.game.step([buttons, no_buttons])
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


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Read the command line. With none of the four roles, one player plays offline."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_role = parser.add_mutually_exclusive_group().add_argument
    add_role("--invite", action="store_true", help="show a code for a friend, and wait for them")
    add_role("--code", metavar="7-guitar-harbour", help="be that friend")
    add_role("--host", metavar="0.0.0.0", help="wait there for the other player")
    add_role("--join", metavar="ADDRESS", help="be the other player")
    parser.add_argument("--servers", default="", metavar="URLS", help="with --invite and --code")
    parser.add_argument("--port", type=int, default=7777)
    parser.add_argument("--password", help="the same for both, with --host and --join")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    """Play as the host, as the guest or offline, as the command line asks."""
    options = parse_options(arguments)
    seed = random.getrandbits(32)
    internet = None
    if options.invite or options.code:
        internet = InternetLink(Servers.parse(options.servers))

    if options.invite or options.host:
        link = internet or Udp((options.host, options.port))
        setup = str(seed).encode()
        with Host(start, link, PLAYERS, setup=setup, password=options.password) as host:
            Window(host.game, host).run()
    elif options.code or options.join:
        link = internet or Udp()
        target = options.code or (options.join, options.port)
        guest = Guest(start, link, target, password=options.password, reconnect=RECONNECT_SECONDS)
        with guest:
            backdrop = Game(seed)  # This is shown until the host's game is known.
            Window(backdrop, guest).run()
    else:
        Window(Game(seed)).run()


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, ImportError) as error:  # such as a port in use, or a wrong code
        raise SystemExit(f"coin_race: {error}") from None
