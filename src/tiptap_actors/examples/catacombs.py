"""A turn-based party battle for the terminal, in which every status and cooldown is an effect.

    python -m tiptap_actors.examples.catacombs

Type the number of a move, or q to save and quit. The next run continues from the save, even if the
rules have been patched meanwhile. The moves, the monsters and the floors are all in the rule file,
`rules/catacombs.toml`. A new monster needs a line in its `[kinds]` and a place in its `floors`.

A new status needs an entry in `[effects]`, a move in `[game.moves]` that applies it, and a kind
that `knows` the move. Its name should complete the sentence "The knight is ...". Only a status that
changes the course of a turn needs code, as "stunned" has in `Game.finish_turn`. Speed is read only
as a round begins, so a status that changes it must last into the next round.

Make such changes in a copy of the rule file, because the tests pin the bundled file's fingerprint.
`tiptap-actors init catacombs` writes a copy, and `--rules catacombs.toml` plays it.

Nothing here runs in real time. The rules put each effect on a *clock*, and the game ticks a clock
when its moment comes: "turn_start" as an actor's turn begins, "attack" after it attacks, the
default clock as its turn ends, and "battle" for everyone when the party leaves a floor.
"""

import argparse
import json
from pathlib import Path

from tiptap_actors import Roster, Rules, Tick
from tiptap_actors.examples import RULE_FILES
from tiptap_actors.examples.catacombs_campaign import load_campaign, moves_of

HEROES, MONSTERS = 1, 2  # The two teams.
CAPACITY = 64  # The campaign allows a party of 32, and 32 monsters on a floor.
RENAMED: dict[str, str | None] = {}  # Add a pair whenever a patch renames or removes a name.


class Quit(Exception):
    """The player wants to stop."""


class Game:
    """One run through the catacombs.

    `floor` counts from 1, and is 0 before the start. `order` has the actors who have yet to act in
    this round, fastest first. Whenever the player is asked for a move, and so in every save, the
    turn of `order[0]` has begun and is not finished.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.campaign = load_campaign(rules)
        self.roster = Roster(rules, CAPACITY)
        self.floor = 0
        self.order: list[int] = []

    def start(self) -> None:
        """Begin a new game: spawn the party, and enter the first floor."""
        for kind in self.campaign.party:
            self.roster.spawn(HEROES, kind)
        self.enter_next_floor()

    def save(self, path: Path) -> None:
        saved = {"roster": self.roster.snapshot().hex(), "floor": self.floor, "order": self.order}
        # Write another file and then rename it, so that a crash cannot spoil the last save.
        unfinished = path.with_name(f"{path.name}.new")
        unfinished.write_text(json.dumps(saved))
        unfinished.replace(path)

    def load(self, path: Path) -> None:
        """Continue from a save, migrating its roster if the rules have changed since."""
        saved = json.loads(path.read_text())
        self.roster.restore(bytes.fromhex(saved["roster"]), migrate=True, renamed=RENAMED)
        self.floor = saved["floor"]
        self.order = saved["order"]

    def actors_of(self, team: int) -> list[int]:
        return [actor for actor in self.roster if self.roster.team(actor) == team]

    def living(self, team: int) -> list[int]:
        return [actor for actor in self.actors_of(team) if self.roster.is_alive(actor)]

    def name(self, actor: int) -> str:
        """Return the actor's kind, with a number if there are others of that kind."""
        kind = self.roster.kind(actor)
        same_kind = [other for other in self.roster if self.roster.kind(other) == kind]
        if len(same_kind) == 1:
            return kind
        return f"{kind} {same_kind.index(actor) + 1}"

    # Floors and turns

    def play(self) -> None:
        """Play until the party has won or fallen. Raise Quit if the player stops before that."""
        while self.living(HEROES):
            if self.living(MONSTERS):
                self.finish_turn()
            elif self.floor < len(self.campaign.floors):
                self.leave_floor()
                self.enter_next_floor()
            else:
                print("\nThe catacombs are cleared. You win!")
                return
        print(f"\nThe party has fallen on floor {self.floor}.")

    def enter_next_floor(self) -> None:
        """Spawn the next floor's monsters, and begin a new round."""
        for kind in self.campaign.floors[self.floor]:
            self.roster.spawn(MONSTERS, kind)
        self.floor += 1
        print(f"\n=== Floor {self.floor} ===")
        self.order = []
        self.begin_turn()

    def leave_floor(self) -> None:
        """Remove the dead monsters, tick the clock "battle", and let the living heroes rest."""
        for monster in self.actors_of(MONSTERS):
            self.roster.despawn(monster)
        self.report(self.roster.tick(clock="battle"))
        for hero in self.living(HEROES):
            self.heal(hero, self.campaign.rest)

    def begin_turn(self) -> None:
        """Begin the next actor's turn, starting a new round if everyone has acted."""
        if not self.order:
            self.order = sorted(self.roster, key=lambda actor: -self.roster.stat(actor, "speed"))
        self.report(self.roster.tick(self.order[0], clock="turn_start"))

    def finish_turn(self) -> None:
        """Let the current actor move if it can, and begin the next turn if the fight goes on."""
        actor = self.order[0]
        if self.roster.remaining(actor, "stunned"):
            print(f"The {self.name(actor)} loses a turn.")
        elif self.roster.is_alive(actor):
            if self.roster.team(actor) == HEROES:
                move, target = self.ask_player(actor)
            else:
                move, target = self.choose_for_monster(actor)
            self.use_move(actor, move, target)

        self.report(self.roster.tick(actor))
        del self.order[0]
        if self.living(HEROES) and self.living(MONSTERS):
            self.begin_turn()

    # Moves

    def ready_moves(self, actor: int) -> list[str]:
        """Return the moves that the actor knows and whose cooldowns are not running."""
        ready = []
        for move in moves_of(self.rules, self.roster.kind(actor)):
            cooldown = self.campaign.moves[move].cooldown
            if cooldown is None or not self.roster.remaining(actor, cooldown):
                ready.append(move)
        return ready

    def targets(self, actor: int, move: str) -> list[int]:
        """Return the actors at whom this actor may aim the move."""
        aim = self.campaign.moves[move].aim
        own_team = self.roster.team(actor)
        if aim == "self":
            return [actor]
        if aim == "ally":
            return self.living(own_team)
        return self.living(MONSTERS if own_team == HEROES else HEROES)

    def choose_for_monster(self, monster: int) -> tuple[str, int]:
        """Return the monster's first ready move, and the target that has most health."""
        move = self.ready_moves(monster)[0]
        targets = self.targets(monster, move)
        return move, max(targets, key=lambda target: self.roster.level(target, "health"))

    def use_move(self, actor: int, move: str, target: int) -> None:
        """Start the move's cooldown, and then apply whatever damage, healing and effect it has."""
        roster = self.roster
        rule = self.campaign.moves[move]
        print(f"The {self.name(actor)} uses {move}.")

        if rule.cooldown:
            roster.apply(actor, actor, rule.cooldown)
        if rule.damage:
            amount = roster.stat(actor, "power") * rule.damage // 100
            hit = roster.hit(actor, target, amount)
            self.report_damage(target, hit.dealt, hit.killed)
            self.report(roster.tick(actor, clock="attack"))
        if rule.heal:
            self.heal(target, rule.heal)
        if rule.effect and roster.is_alive(target):
            has_landed = roster.apply(actor, target, rule.effect, stacks=rule.stacks)
            print(f"  The {self.name(target)} is {rule.effect if has_landed else 'unaffected'}.")

    def heal(self, actor: int, amount: int) -> None:
        regained = self.roster.refill(actor, "health", amount)
        print(f"  The {self.name(actor)} regains {regained}.")

    # The terminal

    def ask_player(self, hero: int) -> tuple[str, int]:
        """Show everyone's status, and return the move and the target that the player picks."""
        print()
        for actor in self.living(HEROES) + self.living(MONSTERS):
            print(self.status_line(actor))

        moves = self.ready_moves(hero)
        move = moves[ask(f"The {self.name(hero)}'s move", moves)]

        targets = self.targets(hero, move)
        if len(targets) == 1:
            return move, targets[0]
        target_names = [self.name(target) for target in targets]
        return move, targets[ask("At whom", target_names)]

    def status_line(self, actor: int) -> str:
        """Return the actor's health and effects, each with its stacks or else its time left."""
        roster = self.roster
        health = f"{roster.level(actor, 'health')}/{roster.maximum(actor, 'health')}"
        statuses = []
        for effect in roster.effects(actor):
            stacks = roster.stacks(actor, effect)
            count = stacks if stacks > 1 else roster.remaining(actor, effect)
            statuses.append(f"{effect.replace('_', ' ')} {count}")
        return f"  {self.name(actor):<12}{health:>7}  {', '.join(statuses)}".rstrip()

    def report(self, tick: Tick) -> None:
        """Print the pulses of a tick, such as poison's, and the statuses that ended in it."""
        for pulse in tick.pulses:
            print(f"The {self.name(pulse.target)} is {pulse.effect}.")
            rules = self.rules.resolved(self.roster.kind(pulse.target))
            pulse_rule = rules["effects"][pulse.effect]["pulse"]
            if "refill" in pulse_rule:
                print(f"  The {self.name(pulse.target)} regains {pulse.amount}.")
            elif "hit" in pulse_rule or "drain" in pulse_rule:
                self.report_damage(pulse.target, pulse.amount, pulse.killed)
        for actor, effect in tick.ended:
            if not effect.endswith("_cooldown"):
                print(f"  The {self.name(actor)} is no longer {effect}.")

    def report_damage(self, target: int, amount: int, killed: bool) -> None:
        print(f"  The {self.name(target)} takes {amount}{' and dies' if killed else ''}.")


def ask(question: str, options: list[str]) -> int:
    """Return the position of the option that the player picks, or raise Quit."""
    numbers = [str(number) for number in range(1, len(options) + 1)]
    menu = "  ".join(f"[{number}] {option}" for number, option in enumerate(options, 1))
    while True:
        try:
            answer = input(f"{question}?  {menu}  [q] quit > ").strip().lower()
        except (EOFError, KeyboardInterrupt):
            raise Quit from None
        if answer == "q":
            raise Quit
        if answer in numbers:
            return numbers.index(answer)
        print(f"Type a number from 1 to {len(options)}, or q.")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Lead a party through the catacombs.")
    parser.add_argument("--rules", default=RULE_FILES["catacombs"], help="a rule file of your own")
    parser.add_argument(
        "--save", type=Path, default="catacombs.json", help="where q saves (%(default)s)"
    )
    options = parser.parse_args(argv)
    if not options.save.parent.is_dir():  # Check this first, so that no game is lost at the end.
        parser.error(f"there is no folder {options.save.parent} to save in")

    try:
        game = Game(Rules.load(options.rules))
    except (OSError, ValueError) as error:
        parser.error(str(error))

    if options.save.exists():
        try:
            game.load(options.save)
        except (LookupError, TypeError):
            parser.error(f"cannot continue from {options.save}: it is not a save of this game")
        except (OSError, ValueError) as error:
            parser.error(f"cannot continue from {options.save}: {error}")
        print(f"Continuing on floor {game.floor}.")
    else:
        game.start()

    try:
        game.play()
    except Quit:
        game.save(options.save)
        print(f"\nSaved in {options.save}.")
    else:
        options.save.unlink(missing_ok=True)  # The run is over, so the next is a new game.


if __name__ == "__main__":
    main()
