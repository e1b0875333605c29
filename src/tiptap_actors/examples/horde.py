"""Hold out against the horde, alone or with friends. One file, to copy and change.

The game is ordinary pygame. Going online takes `start` and a few lines of `play` and `main`.
`invite` and `describe` are for playing with a code.
"""

import argparse
import random
from collections.abc import Sequence
from typing import Any

import pygame
from pygame.sprite import Group, Sprite, spritecollide, spritecollideany

from tiptap_actors import Roster, Rules
from tiptap_actors.net import Guest, Host, InternetLink, Invitation, Peer, Servers, Udp
from tiptap_actors.rollback import Controls, State, Step

RULES = Rules.loads("""
ticks_per_second = 60
resources.health.max = 100

[kinds]
hero.respawn = { ticks = "8s", protection_ticks = "2s" }
zombie.resources.health.max = 30
spider.resources.health.max = 10

[effects]
poison = { ticks = "4s", max_stacks = 3, pulse = { every_ticks = 30, hit = 1 } }
frozen = { ticks = "3s", hostile = true, taken = 2 }
mending = { ticks = "4s", pulse = { every_ticks = 6, refill = 1 }, cures = ["poison"] }
# A cooldown is an effect that cannot be applied again while it runs.
shoot = { ticks = 10, again = "ignore" }
bite = { ticks = 45, again = "ignore" }
frost = { ticks = "8s", again = "ignore", keep = true }
""")

Point = tuple[int, int]
Burst = tuple[Point, int]  # The game's one event: the centre and the radius of a ring to draw.

# Distances are in pixels, and speeds are in whole pixels a tick. Online, every player needs the
# same numbers. They are not part of the state, so a guest with others is let in, and then desyncs.
TICKS_PER_SECOND = 60  # as in RULES
FIELD = pygame.Rect(0, 0, 800, 500)
HEROES = 1  # the number of the heroes' team
MONSTERS = 2  # the number of the monsters' team

MAX_PLAYERS = 8
HERO_RADIUS = 12
HERO_SPACING = 40  # between the heroes, as they stand at the start
HERO_SPEED = 3
BOLT_SPEED = 9
BOLT_DAMAGE = 10
FROST_RADIUS = 150

MAX_MONSTERS = 100
MONSTER_SPEEDS = {"zombie": 1, "spider": 2}
MONSTER_CHOICES = ["zombie", "zombie", "spider"]  # so two monsters in three are zombies
ZOMBIE_DAMAGE = 15
SPAWN_MARGIN = 20  # how far above or below the field a monster appears
DEATH_BURST_RADIUS = 24
POTION_ODDS = 8  # One monster in this many drops a potion.
# These two are for one hero in wave 1. Later waves and more heroes bring more monsters, sooner.
WAVE_SIZE = 5
MEAN_TICKS_BETWEEN_SPAWNS = 30

KEYS = {
    "left": pygame.K_a,
    "right": pygame.K_d,
    "up": pygame.K_w,
    "down": pygame.K_s,
    "aim_left": pygame.K_LEFT,
    "aim_right": pygame.K_RIGHT,
    "aim_up": pygame.K_UP,
    "aim_down": pygame.K_DOWN,
    "frost": pygame.K_SPACE,
}
CONTROLS = Controls(*KEYS)  # packs a player's buttons into one integer, the input
RECONNECT_SECONDS = 60  # how long a guest tries to get back to a host that it has lost

# These only affect the drawing.
AURAS = {"poison": "green", "frozen": "lightcyan", "mending": "pink"}  # rings that show effects
AURA_MARGIN = 4  # how far an aura reaches beyond its sprite
RING_THICKNESS = 2
BURST_FRAMES = 12  # how long a burst's ring takes to grow to its full radius
MARKER_RADIUS = 4  # of the dot on this player's own hero
BAR_WIDTH = 24
BAR_HEIGHT = 3
BAR_RISE = 10  # how far above its sprite a health bar is
FONT_SIZE = 24
TEXT_MARGIN = 10
LINE_HEIGHT = 20


def disc(colour: str, radius: int) -> pygame.Surface:
    """Return an image of a filled circle, on a clear background."""
    image = pygame.Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    pygame.draw.circle(image, colour, (radius, radius), radius)
    return image


IMAGES = {
    "hero": disc("dodgerblue", radius=HERO_RADIUS),
    "bolt": disc("gold", radius=5),
    "potion": disc("hotpink", radius=7),
    "zombie": disc("olivedrab", radius=13),
    "spider": disc("darkorchid", radius=9),
}


# The game, which knows nothing of the network or the window


class Thing(Sprite):
    """Anything on the field. A new one adds itself to `game.things`, and to any other `groups`.

    `kind` is its key in `IMAGES`. A potion does nothing by itself, so it is a plain `Thing`.
    """

    rect: pygame.Rect

    def __init__(self, game: "Game", kind: str, place: Point, *groups: "Group[Any]") -> None:
        super().__init__(game.things, *groups)
        self.game = game
        self.kind = kind
        self.image = IMAGES[kind]
        self.rect = self.image.get_rect(center=place)


class Hero(Thing):
    """A player's character. `actor` is its id in the roster, which keeps its health and effects."""

    def __init__(self, game: "Game", place: Point) -> None:
        super().__init__(game, "hero", place)
        self.actor = game.roster.spawn(HEROES, "hero")

    def act(self, buttons: int) -> None:
        """Move, shoot and cast frost as the player's buttons ask, and drink any potion in reach."""
        pad = CONTROLS.unpack(buttons)
        dx = HERO_SPEED * (pad.right - pad.left)
        dy = HERO_SPEED * (pad.down - pad.up)
        self.rect = self.rect.move(dx, dy).clamp(FIELD)

        heading = (pad.aim_right - pad.aim_left, pad.aim_down - pad.aim_up)
        if any(heading):
            self.shoot(heading)
        if pad.frost:
            self.cast_frost()

        potions_taken = spritecollide(self, self.game.potions, dokill=True)
        if potions_taken:
            self.game.roster.apply(self.actor, self.actor, "mending")

    def shoot(self, heading: Point) -> None:
        """Fire a bolt, unless the cooldown of the last one is still running."""
        if start_cooldown(self, "shoot"):
            Bolt(self, heading)  # A new Thing adds itself to the game.

    def cast_frost(self) -> None:
        """Freeze every monster nearby, unless the cooldown of the last frost is still running."""
        if not start_cooldown(self, "frost"):
            return
        game = self.game
        game.bursts.append((self.rect.center, FROST_RADIUS))
        for monster in game.monsters:
            if squared_distance(self, monster) < FROST_RADIUS**2:
                game.roster.apply(self.actor, monster.actor, "frozen")


class Bolt(Thing):
    """A hero's shot. `owner` is that hero's id, and `heading` has -1, 0 or 1 for x and for y."""

    def __init__(self, hero: Hero, heading: Point) -> None:
        super().__init__(hero.game, "bolt", hero.rect.center)
        self.owner = hero.actor
        self.heading = heading

    def update(self) -> None:
        """Fly on for one tick. The bolt ends when it hits a monster or leaves the field."""
        heading_x, heading_y = self.heading
        self.rect.move_ip(BOLT_SPEED * heading_x, BOLT_SPEED * heading_y)

        monster = spritecollideany(self, self.game.monsters)
        if monster:
            hit = self.game.roster.hit(self.owner, monster.actor, BOLT_DAMAGE)
            if hit.killed:
                monster.die()
        if monster or not FIELD.colliderect(self.rect):
            self.kill()  # pygame's `kill` takes a sprite out of all its groups.


class Monster(Thing):
    """A zombie or a spider, which appears above or below the field. `actor` is its id.

    A new kind of monster needs an entry in `RULES`, `MONSTER_SPEEDS`, `MONSTER_CHOICES` and
    `IMAGES`. It bites as a zombie does, unless `bite` has a case for it.
    """

    def __init__(self, game: "Game", kind: str) -> None:
        x = game.dice.randrange(FIELD.width)
        y = game.dice.choice([FIELD.top - SPAWN_MARGIN, FIELD.bottom + SPAWN_MARGIN])
        super().__init__(game, kind, (x, y), game.monsters)
        self.actor = game.roster.spawn(MONSTERS, kind)

    def update(self) -> None:
        """Chase the nearest living hero, or bite it if the two touch. A frozen monster waits."""
        is_frozen = self.game.roster.remaining(self.actor, "frozen") > 0
        heroes = self.game.standing()
        if is_frozen or not heroes:
            return

        prey = min(heroes, key=lambda hero: squared_distance(self, hero))
        if self.rect.colliderect(prey.rect):
            self.bite(prey)
        else:
            self.chase(prey)

    def chase(self, prey: Hero) -> None:
        """Take one step towards the prey, along either x or y.

        The axis is chosen by chance, in proportion to the distance along it. That gives a nearly
        straight path with whole numbers only, which are the same on every machine.
        """
        dx = prey.rect.centerx - self.rect.centerx
        dy = prey.rect.centery - self.rect.centery
        speed = MONSTER_SPEEDS[self.kind]
        roll = self.game.dice.randrange(abs(dx) + abs(dy))
        if roll < abs(dx):
            self.rect.x += speed if dx > 0 else -speed
        else:
            self.rect.y += speed if dy > 0 else -speed

    def bite(self, prey: Hero) -> None:
        """Poison or hurt the prey, unless the cooldown of the last bite is still running."""
        if not start_cooldown(self, "bite"):
            return
        if self.kind == "spider":
            self.game.roster.apply(self.actor, prey.actor, "poison")
        else:
            self.game.roster.hit(self.actor, prey.actor, ZOMBIE_DAMAGE)

    def die(self) -> None:
        """Leave the field and the roster with a burst, and perhaps drop a potion."""
        game = self.game
        self.kill()
        game.roster.despawn(self.actor)
        game.bursts.append((self.rect.center, DEATH_BURST_RADIUS))
        if game.dice.randrange(POTION_ODDS) == 0:
            place = self.rect.clamp(FIELD).center  # The monster may have died outside the field.
            Thing(game, "potion", place, game.potions)


def start_cooldown(fighter: Hero | Monster, cooldown: str) -> bool:
    """Start one of the cooldowns in `RULES` and return True, or return False if it is running."""
    return fighter.game.roster.apply(fighter.actor, fighter.actor, cooldown)


def squared_distance(one: Thing, other: Thing) -> int:
    """Return the square of the distance between two centres, which is a whole number."""
    dx = one.rect.centerx - other.rect.centerx
    dy = one.rect.centery - other.rect.centery
    return dx * dx + dy * dy


class Game:
    """All that changes as the game is played. The same seed and inputs give the same game."""

    bursts: list[Burst]  # those of the latest tick; `step` begins a new list each time

    def __init__(self, players: int, seed: int) -> None:
        self.roster = Roster(RULES, capacity=players + MAX_MONSTERS)
        self.dice = random.Random(seed)
        self.things: Group[Thing] = Group()
        self.monsters: Group[Monster] = Group()
        self.potions: Group[Thing] = Group()

        self.heroes: list[Hero] = []  # by player
        first_x = FIELD.centerx - HERO_SPACING * players // 2
        for player in range(players):
            place = (first_x + HERO_SPACING * player, FIELD.centery)
            self.heroes.append(Hero(self, place))

        self.wave = 0
        self.best_wave = 0
        self.to_come = 0  # how many of this wave's monsters have yet to spawn

    def standing(self) -> list[Hero]:
        """Return the heroes who are alive."""
        return [hero for hero in self.heroes if self.roster.is_alive(hero.actor)]

    def step(self, inputs: Sequence[int]) -> list[Burst]:
        """Play one tick with each player's buttons, and return the tick's bursts.

        This draws nothing, since a rollback may run the same tick again.
        """
        self.bursts = []
        for hero, buttons in zip(self.heroes, inputs, strict=True):
            if self.roster.is_alive(hero.actor):
                hero.act(buttons)
        self.things.update()  # pygame calls `update` on each bolt and monster.
        self.roster.tick()  # This runs poison, mending, cooldowns and respawns.

        if not self.standing():
            self.reset_waves()
        elif self.to_come:
            self.spawn_by_chance()
        elif not self.monsters:
            self.begin_wave()
        return self.bursts

    def reset_waves(self) -> None:
        """Remove every monster, so that the game begins again at wave 1 when a hero respawns."""
        self.wave = 0
        self.to_come = 0
        for monster in self.monsters:
            monster.die()

    def begin_wave(self) -> None:
        """Go on to the next wave, and decide how many monsters it has."""
        self.wave += 1
        self.best_wave = max(self.best_wave, self.wave)
        self.to_come = min(WAVE_SIZE * self.difficulty(), MAX_MONSTERS)

    def spawn_by_chance(self) -> None:
        """Roll the dice, and spawn the wave's next monster if the roll is low enough."""
        roll = self.dice.randrange(MEAN_TICKS_BETWEEN_SPAWNS)
        if roll < self.difficulty():
            self.to_come -= 1
            kind = self.dice.choice(MONSTER_CHOICES)
            Monster(self, kind)

    def difficulty(self) -> int:
        """Return the factor by which this wave is larger and quicker than a lone hero's first."""
        return self.wave * len(self.heroes)


# Playing online


def start(setup: bytes) -> tuple[State, Step, Game]:
    """Build the game, and return its state, its step and the game itself.

    Every machine calls this with the host's `setup`, which has the number of players and the seed.
    Everything that `game` reaches will roll back.
    """
    players, seed = map(int, setup.split())
    players = min(players, MAX_PLAYERS)  # The host may be a stranger, who could ask for millions.
    game = Game(players, seed)
    return State(game=game), game.step, game


def invite(host: Host, link: InternetLink, earlier: Sequence[Invitation]) -> list[Invitation]:
    """Return an invitation for each empty seat, and let whoever comes take those seats.

    A *seat* is one player's place in the match. The `earlier` invitations that nobody has used
    are kept, since friends may have been given their codes.
    """
    empty_seats = [seat for seat, presence in enumerate(host.seats) if presence == "empty"]
    for seat in empty_seats:
        # A seat is reserved for the player who left it. But a player whose game has crashed has
        # lost the ticket that proves who they are.
        host.reopen(seat)

    invitations = [each for each in earlier if each.status in ("waiting", "connecting")]
    while len(invitations) < len(empty_seats):
        invitations.append(link.invite())
    return invitations


def describe(peer: Peer, invitations: Sequence[Invitation]) -> list[str]:
    """Return the lines that say how the connection is doing."""
    if peer.status == "reconnecting":
        return ["reconnecting"]
    if isinstance(peer, Guest) and peer.status == "catching up":
        return [f"catching up: {peer.progress:.0%}"]
    lines = [str(invitation) for invitation in invitations if invitation.status != "failed"]
    if invitations and "empty" in peer.seats:
        lines.append("N: a new code for each empty seat that has none")
    return lines


# The window. Nothing here is part of the game's state, so none of it rolls back.


def draw(screen: pygame.Surface, game: Game, me: Hero) -> None:
    """Draw the sprites with their health and effects, and mark `me`, this player's hero."""
    game.things.draw(screen)
    pygame.draw.circle(screen, "white", me.rect.center, MARKER_RADIUS)
    for fighter in *game.heroes, *game.monsters:
        draw_health_bar(screen, fighter)
        draw_auras(screen, fighter)
        if not game.roster.is_alive(fighter.actor):  # Only a hero stays on the field when dead.
            pygame.draw.circle(screen, "gray30", fighter.rect.center, HERO_RADIUS)


def draw_health_bar(screen: pygame.Surface, fighter: Hero | Monster) -> None:
    """Draw a bar above the fighter, which is green for the share of its health that is left."""
    roster = fighter.game.roster
    share = roster.level(fighter.actor, "health") / roster.maximum(fighter.actor, "health")
    x = fighter.rect.centerx - BAR_WIDTH // 2
    y = fighter.rect.top - BAR_RISE
    pygame.draw.rect(screen, "darkred", (x, y, BAR_WIDTH, BAR_HEIGHT))
    pygame.draw.rect(screen, "limegreen", (x, y, round(BAR_WIDTH * share), BAR_HEIGHT))


def draw_auras(screen: pygame.Surface, fighter: Hero | Monster) -> None:
    """Draw a ring round the fighter for each of its effects that has a colour in `AURAS`."""
    effects = fighter.game.roster.effects(fighter.actor)
    radius = fighter.rect.width // 2 + AURA_MARGIN
    for effect, colour in AURAS.items():
        if effect in effects:
            pygame.draw.circle(screen, colour, fighter.rect.center, radius, RING_THICKNESS)


def status_line(game: Game, me: Hero) -> str:
    """Return the wave and a reminder of the keys, or the time to the respawn if `me` is dead."""
    respawn_seconds = game.roster.countdown(me.actor) / TICKS_PER_SECOND
    if respawn_seconds:
        return f"Back in {respawn_seconds:.1f} s    Best wave {game.best_wave}"
    frost_seconds = game.roster.remaining(me.actor, "frost") / TICKS_PER_SECOND
    keys = f"WASD: move    Arrows: shoot    Space: frost ({frost_seconds:.0f} s)"
    return f"Wave {game.wave}    {keys}"


def draw_text(screen: pygame.Surface, font: pygame.font.Font, lines: Sequence[str]) -> None:
    """Draw lines of text in the top left corner."""
    for row, line in enumerate(lines):
        image = font.render(line, True, "white")
        screen.blit(image, (TEXT_MARGIN, TEXT_MARGIN + LINE_HEIGHT * row))


class BurstRings:
    """The growing rings that show recent bursts."""

    def __init__(self) -> None:
        self.rings: list[tuple[Burst, int]] = []  # each burst, with its age in frames

    def update(self, new_bursts: Sequence[Burst]) -> None:
        """Age the rings by a frame, drop those that were fully grown, and add the new ones."""
        self.rings = [(burst, age + 1) for burst, age in self.rings if age < BURST_FRAMES]
        self.rings += [(burst, 1) for burst in new_bursts]

    def draw(self, screen: pygame.Surface) -> None:
        for (centre, full_radius), age in self.rings:
            radius = full_radius * age // BURST_FRAMES
            pygame.draw.circle(screen, "lightcyan", centre, radius, RING_THICKNESS)


def open_window() -> pygame.Surface:
    """Start pygame, and return the surface of a window that shows the whole field."""
    pygame.init()
    screen = pygame.display.set_mode(FIELD.size, pygame.SCALED | pygame.RESIZABLE)
    pygame.display.set_caption("horde")
    pygame.key.stop_text_input()  # Otherwise the system may take a held key as typing.
    return screen


def wants_to_quit() -> bool:
    """Take pygame's waiting events, and return whether the player has closed the window."""
    return any(event.type == pygame.QUIT for event in pygame.event.get())


def play(game: Game, peer: Peer | None = None, inviting: InternetLink | None = None) -> None:
    """Run the window until it is closed.

    `peer` is the Host or the Guest, or None when offline. `inviting` is the link of a host whose
    friends join with codes.
    """
    screen = open_window()
    clock = pygame.time.Clock()
    font = pygame.font.Font(None, FONT_SIZE)
    rings = BurstRings()
    news = "waiting for the others" if peer else ""
    invitations: list[Invitation] = []
    was_n_pressed = False

    while not wants_to_quit():
        pressed = pygame.key.get_pressed()
        pressed_by_name = {name: pressed[key] for name, key in KEYS.items()}
        buttons = CONTROLS.pack(**pressed_by_name)

        # A host that invites gets codes at the start, and again at each press of N.
        is_n_newly_pressed = pressed[pygame.K_n] and not was_n_pressed
        was_n_pressed = pressed[pygame.K_n]
        wants_codes = not invitations or is_n_newly_pressed
        if inviting and isinstance(peer, Host) and wants_codes:
            new_invitations = invite(peer, inviting, invitations)
            if new_invitations:
                invitations = new_invitations

        if peer:
            report = peer.frame(buttons)  # This steps the game, after any rollback that it needs.
            if peer.game is not None:  # A guest has no game until it has joined.
                game = peer.game
            if report.notices:
                news = str(report.notices[-1])
            bursts = [burst for _tick, burst in report.new]
        else:
            bursts = game.step([buttons])
        rings.update(bursts)

        me = game.heroes[0]
        if peer and peer.player is not None:
            me = game.heroes[peer.player]
        lines = [status_line(game, me), news]
        if peer:
            lines += describe(peer, invitations)

        screen.fill("gray10")
        rings.draw(screen)
        draw(screen, game, me)
        draw_text(screen, font, lines)
        pygame.display.flip()
        clock.tick(TICKS_PER_SECOND)


# The command line


def address(text: str) -> tuple[str, int]:
    """Split an address such as "0.0.0.0:7777" or "[::1]:7777" into its name and its port."""
    name, port = text.rsplit(":", 1)
    return name.strip("[]"), int(port)


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Read the command line. With none of the four roles, one player plays offline."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_role = parser.add_mutually_exclusive_group().add_argument
    add_role("--invite", action="store_true", help="show a code for each friend, and wait for them")
    add_role("--code", metavar="7-guitar-harbour", help="be one of those friends")
    add_role("--host", type=address, metavar="0.0.0.0:7777", help="wait for the others on a port")
    add_role("--join", type=address, metavar="ADDRESS:7777", help="be one of those others")
    parser.add_argument("--servers", default="", metavar="URLS", help="with --invite and --code")
    player_counts = range(2, MAX_PLAYERS + 1)
    parser.add_argument("--players", type=int, choices=player_counts, default=2, help="for a host")
    parser.add_argument("--password", help="the same for everyone, with --host and --join")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    """Play as a host, as a guest or offline, as the command line asks."""
    options = parse_options(arguments)
    seed = random.getrandbits(32)
    internet = None
    if options.invite or options.code:
        internet = InternetLink(Servers.parse(options.servers))

    if options.invite or options.host:
        link = internet or Udp(options.host)
        setup = f"{options.players} {seed}".encode()
        with Host(start, link, options.players, setup=setup, password=options.password) as host:
            play(host.game, host, internet)
    elif options.code or options.join:
        link = internet or Udp()
        target = options.code or options.join
        guest = Guest(start, link, target, password=options.password, reconnect=RECONNECT_SECONDS)
        with guest:
            backdrop = Game(players=1, seed=seed)  # This is shown until the host's game is known.
            play(backdrop, guest)
    else:
        play(Game(players=1, seed=seed))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, ImportError) as error:  # such as a port in use, or a wrong code
        raise SystemExit(f"horde: {error}") from None
