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
FIELD = pygame.Rect(0, 0, 800, 500)
HEROES, MONSTERS = 1, 2  # the two teams
MAX_MONSTERS = 100
AURAS = {"poison": "green", "frozen": "lightcyan", "mending": "pink"}  # rings that show effects
KEYS = {"left": pygame.K_a, "right": pygame.K_d, "up": pygame.K_w, "down": pygame.K_s}
KEYS |= {"aim_left": pygame.K_LEFT, "aim_right": pygame.K_RIGHT}
KEYS |= {"aim_up": pygame.K_UP, "aim_down": pygame.K_DOWN, "frost": pygame.K_SPACE}
CONTROLS = Controls(*KEYS)  # packs a player's buttons into one integer, the input
FROST_RADIUS = 150
Point = tuple[int, int]
Burst = tuple[Point, int]  # the game's one event: a centre and a radius


def disc(colour: str, radius: int) -> pygame.Surface:
    image = pygame.Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    pygame.draw.circle(image, colour, (radius, radius), radius)
    return image


IMAGES = {"hero": disc("dodgerblue", 12), "bolt": disc("gold", 5), "potion": disc("hotpink", 7)}
IMAGES |= {"zombie": disc("olivedrab", 13), "spider": disc("darkorchid", 9)}


class Thing(Sprite):
    rect: pygame.Rect

    def __init__(self, game: "Game", kind: str, place: Point, *groups: "Group[Any]") -> None:
        super().__init__(game.things, *groups)
        self.game, self.kind, self.image = game, kind, IMAGES[kind]
        self.rect = self.image.get_rect(center=place)


class Hero(Thing):
    def __init__(self, game: "Game", place: Point) -> None:
        super().__init__(game, "hero", place)
        self.actor = game.roster.spawn(HEROES, "hero")  # its id; the roster keeps its health

    def act(self, buttons: int) -> None:
        game, roster = self.game, self.game.roster
        pad = CONTROLS.unpack(buttons)
        self.rect = self.rect.move(3 * (pad.right - pad.left), 3 * (pad.down - pad.up)).clamp(FIELD)
        heading = pad.aim_right - pad.aim_left, pad.aim_down - pad.aim_up
        if any(heading) and roster.apply(self.actor, self.actor, "shoot"):  # False during cooldown
            Bolt(self, heading)  # a Thing adds itself to the game
        if pad.frost and roster.apply(self.actor, self.actor, "frost"):
            game.bursts.append((self.rect.center, FROST_RADIUS))
            for monster in game.monsters:
                if squared_distance(self, monster) < FROST_RADIUS**2:
                    roster.apply(self.actor, monster.actor, "frozen")
        if spritecollide(self, game.potions, dokill=True):
            roster.apply(self.actor, self.actor, "mending")


class Bolt(Thing):
    def __init__(self, hero: Hero, heading: Point) -> None:
        super().__init__(hero.game, "bolt", hero.rect.center)
        self.owner, self.heading = hero.actor, heading

    def update(self) -> None:
        self.rect.move_ip(9 * self.heading[0], 9 * self.heading[1])
        monster = spritecollideany(self, self.game.monsters)
        if monster and self.game.roster.hit(self.owner, monster.actor, 10).killed:
            monster.die()
        if monster or not FIELD.colliderect(self.rect):
            self.kill()


class Monster(Thing):
    def __init__(self, game: "Game", kind: str) -> None:
        place = game.dice.randrange(FIELD.width), game.dice.choice([-20, FIELD.height + 20])
        super().__init__(game, kind, place, game.monsters)
        self.actor = game.roster.spawn(MONSTERS, kind)

    def update(self) -> None:
        game, roster = self.game, self.game.roster
        if roster.remaining(self.actor, "frozen"):
            return
        prey = min(game.standing(), key=lambda hero: squared_distance(self, hero), default=None)
        if prey and not self.rect.colliderect(prey.rect):
            # Whole numbers only, since floats can round differently on another machine.
            dx, dy = prey.rect.centerx - self.rect.centerx, prey.rect.centery - self.rect.centery
            axis = 0 if game.dice.randrange(abs(dx) + abs(dy)) < abs(dx) else 1  # x or y, by chance
            speed = 2 if self.kind == "spider" else 1
            self.rect[axis] += speed if (dx, dy)[axis] > 0 else -speed
        elif prey and roster.apply(self.actor, self.actor, "bite"):
            if self.kind == "spider":
                roster.apply(self.actor, prey.actor, "poison")
            else:
                roster.hit(self.actor, prey.actor, 15)

    def die(self) -> None:
        self.kill()
        self.game.roster.despawn(self.actor)
        self.game.bursts.append((self.rect.center, 24))
        if self.game.dice.randrange(8) == 0:
            Thing(self.game, "potion", self.rect.clamp(FIELD).center, self.game.potions)


def squared_distance(one: Thing, other: Thing) -> int:
    return sum((a - b) ** 2 for a, b in zip(one.rect.center, other.rect.center, strict=True))


class Game:
    def __init__(self, players: int, seed: int) -> None:
        self.roster = Roster(RULES, players + MAX_MONSTERS)
        self.dice = random.Random(seed)
        self.things: Group[Thing] = Group()
        self.monsters: Group[Monster] = Group()
        self.potions: Group[Thing] = Group()
        self.heroes = [Hero(self, (400 + 40 * n - 20 * players, 250)) for n in range(players)]
        self.wave = self.best_wave = self.to_come = 0  # to_come: monsters left to spawn this wave

    def standing(self) -> list[Hero]:
        return [hero for hero in self.heroes if self.roster.is_alive(hero.actor)]

    def step(self, inputs: Sequence[int]) -> list[Burst]:
        """Play one tick, and return its bursts undrawn, since a rollback may run it again."""
        self.bursts: list[Burst] = []
        for hero, buttons in zip(self.heroes, inputs, strict=True):
            if self.roster.is_alive(hero.actor):
                hero.act(buttons)
        self.things.update()
        self.roster.tick()  # poison, mending, cooldowns and respawns
        if not self.standing():  # overrun: all begins again when a hero is back
            self.wave = self.to_come = 0
            for monster in self.monsters:
                monster.die()
        elif not self.to_come and not self.monsters:
            self.wave += 1
            self.best_wave = max(self.best_wave, self.wave)
            self.to_come = min(5 * self.wave * len(self.heroes), MAX_MONSTERS)
        elif self.to_come and self.dice.randrange(30) < self.wave * len(self.heroes):
            self.to_come -= 1
            Monster(self, self.dice.choice(["zombie", "zombie", "spider"]))
        return self.bursts


def start(setup: bytes) -> tuple[State, Step, Game]:
    """Build the same game on every machine. Everything that `game` reaches will roll back."""
    players, seed = map(int, setup.split())
    game = Game(min(players, 8), seed)  # the setup is a stranger's, so bound what it can cost
    return State(game=game), game.step, game


def draw(screen: pygame.Surface, game: Game, me: Hero) -> str:
    """Draw the sprites, health bars and auras, and return the status line of the hero `me`."""
    roster = game.roster
    game.things.draw(screen)
    pygame.draw.circle(screen, "white", me.rect.center, 4)
    for fighter in *game.heroes, *game.monsters:
        rect = fighter.rect
        x, y = rect.centerx - 12, rect.top - 10
        share = roster.level(fighter.actor, "health") / roster.maximum(fighter.actor, "health")
        pygame.draw.rect(screen, "darkred", (x, y, 24, 3))
        pygame.draw.rect(screen, "limegreen", (x, y, round(24 * share), 3))
        for effect in AURAS.keys() & roster.effects(fighter.actor):
            pygame.draw.circle(screen, AURAS[effect], rect.center, rect.width // 2 + 4, 2)
        if not roster.is_alive(fighter.actor):
            pygame.draw.circle(screen, "gray30", rect.center, 12)
    if respawn_ticks := roster.countdown(me.actor):
        return f"Back in {respawn_ticks / 60:.1f} s    Best wave {game.best_wave}"
    frost = roster.remaining(me.actor, "frost") / 60
    return f"Wave {game.wave}    WASD: move    Arrows: shoot    Space: frost ({frost:.0f} s)"


def invite(host: Host, link: InternetLink, earlier: Sequence[Invitation]) -> list[Invitation]:
    """Return an invitation for each empty seat, and let whoever comes take those seats."""
    empty = [seat for seat, presence in enumerate(host.seats) if presence == "empty"]
    for seat in empty:
        host.reopen(seat)  # its player may have crashed, and so have no ticket
    unused = [code for code in earlier if code.status in ("waiting", "connecting")]
    return unused + [link.invite() for _ in empty[len(unused) :]]


def describe(peer: Peer, invitations: Sequence[Invitation]) -> list[str]:
    """Return the lines that say how the connection is doing."""
    if peer.status == "reconnecting":
        return ["reconnecting"]
    if isinstance(peer, Guest) and peer.status == "catching up":
        return [f"catching up: {peer.progress:.0%}"]
    lines = [str(code) for code in invitations if code.status != "failed"]
    if invitations and "empty" in peer.seats:
        lines.append("N: a new code for each empty seat that has none")
    return lines


def play(game: Game, peer: Peer | None = None, inviting: InternetLink | None = None) -> None:
    """Run the window until it is closed. `peer` is the Host or Guest, or None when offline."""
    pygame.init()
    screen = pygame.display.set_mode(FIELD.size, pygame.SCALED | pygame.RESIZABLE)
    pygame.display.set_caption("horde")
    pygame.key.stop_text_input()
    clock = pygame.time.Clock()
    font = pygame.font.Font(None, 24)
    news = ""
    rings: list[tuple[Burst, int]] = []  # bursts being drawn, with their ages; never rolled back
    invitations: list[Invitation] = []
    was_n_pressed = False
    while all(event.type != pygame.QUIT for event in pygame.event.get()):
        pressed = pygame.key.get_pressed()
        buttons = CONTROLS.pack(**{name: pressed[key] for name, key in KEYS.items()})
        wants_codes = not invitations or (pressed[pygame.K_n] and not was_n_pressed)
        was_n_pressed = pressed[pygame.K_n]
        if inviting and isinstance(peer, Host) and wants_codes:
            invitations = invite(peer, inviting, invitations) or invitations
        if peer:
            report = peer.frame(buttons)  # steps the game, after any rollback that it needs
            game = peer.game or game  # a guest has no game until it has joined
            bursts = [burst for _tick, burst in report.new]
            news = str(report.notices[-1]) if report.notices else news or "waiting for the others"
        else:
            bursts = game.step([buttons])
        screen.fill("gray10")
        rings = [(burst, age + 1) for burst, age in rings if age < 12]
        rings += [(burst, 1) for burst in bursts]
        for (centre, radius), age in rings:
            pygame.draw.circle(screen, "lightcyan", centre, radius * age // 12, 2)
        me = game.heroes[peer.player if peer and peer.player else 0]
        lines = [draw(screen, game, me), news]
        lines += describe(peer, invitations) if peer else []
        for row, line in enumerate(lines):
            screen.blit(font.render(line, True, "white"), (10, 10 + 20 * row))
        pygame.display.flip()
        clock.tick(60)


def address(text: str) -> tuple[str, int]:
    name, port = text.rsplit(":", 1)
    return name.strip("[]"), int(port)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_role = parser.add_mutually_exclusive_group().add_argument
    add_role("--invite", action="store_true", help="show a code for each friend, and wait for them")
    add_role("--code", metavar="7-guitar-harbour", help="be one of those friends")
    add_role("--host", type=address, metavar="0.0.0.0:7777", help="wait for the others on a port")
    add_role("--join", type=address, metavar="ADDRESS:7777", help="be one of those others")
    parser.add_argument("--servers", default="", metavar="URLS", help="with --invite and --code")
    parser.add_argument("--players", type=int, choices=range(2, 9), default=2, help="for a host")
    parser.add_argument("--password", help="the same for everyone, with --host and --join")
    options = parser.parse_args(arguments)
    seed = random.getrandbits(32)
    uses_codes = options.invite or options.code
    internet = InternetLink(Servers.parse(options.servers)) if uses_codes else None
    if options.invite or options.host:
        link = internet or Udp(options.host)
        setup = f"{options.players} {seed}".encode()
        with Host(start, link, options.players, setup=setup, password=options.password) as host:
            play(host.game, host, internet)
    elif options.code or options.join:
        target = options.code or options.join
        link = internet or Udp()
        with Guest(start, link, target, password=options.password, reconnect=60) as guest:
            play(Game(1, seed), guest)  # a backdrop, until the host's game is known
    else:
        play(Game(1, seed))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, ImportError) as error:  # such as a port in use, or a wrong code
        raise SystemExit(f"horde: {error}") from None
