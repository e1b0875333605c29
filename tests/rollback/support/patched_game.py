"""A game for property tests, which starts at random and which a patch may have changed.

`launch` runs it as a new module. Its party, its shared things and its variables are chosen by a
seed, and each of the `PATCHES` changes its code as a game's author might.
"""

from rollback.support.programs import program

PATCHES = {
    "renamed class": ("Unit", "Fighter"),
    "renamed attribute": ("gold", "coins"),
    "renamed member": ("ANGYR", "ANGRY"),
    "inserted flag": ('"SWIM FLY"', '"CLIMB SWIM FLY"'),
    "new attribute": ("# new attribute", "self.armor = 2"),
    "new default": ("# new default", "armor = 2"),
    "new list": ("# new list", "self.diary = []"),
    "new start": ("FIRST_HP = 9", "FIRST_HP = 12"),
    "letter case": ("leader", "LEADER"),
    "new constant": ("# new constant", 'BREEDS["bat"] = Breed(7)'),
}
RENAMED = {"Unit": "Fighter", "Unit.gold": "coins", "Mood.ANGYR": "ANGRY"}

SOURCE = """
    import enum, functools, random
    from tiptap_actors.rollback import Objects, State

    FIRST_HP = 9
    Mood = enum.Enum("Mood", "CALM ANGYR", module=__name__)
    Skill = enum.Flag("Skill", "SWIM FLY", module=__name__)

    class Breed:
        def __init__(self, bite):
            self.bite, self.drops = bite, [bite]

    BREEDS = {"imp": Breed(1), "elf": Breed(1), "orc": Breed(3)}
    # new constant
    tile = functools.cache(Breed)

    class Unit:
        # new default
        def __init__(self, role, dice):
            self.role, self.sprite, self.hp, self.gold = role, role, FIRST_HP, dice.randrange(99)
            self.at, self.bag, self.foe = [dice.randrange(99)], [], None
            self.breed = BREEDS[dice.choice(["imp", "elf", "orc"])]
            self.mood, self.skills = Mood.CALM, Skill.SWIM
            # new attribute

        def __rollback_loaded__(self):
            self.sprite = self.role

    class Game:
        def __init__(self, seed):
            self.dice = dice = random.Random(seed)
            self.hero = Unit("hero", dice)
            roles = dice.choices(["knight", "archer"], k=2 + dice.randrange(3))
            self.units = [self.hero, *(Unit(role, dice) for role in roles)]
            dice.shuffle(self.units)
            self.map = [tile(dice.randrange(4)) for _ in range(4)]
            # new list

        def step(self):
            dice = self.dice
            unit, other = dice.choices(self.units, k=2)
            self.hero.at[0] += 1
            match dice.randrange(8):
                case 0:
                    self.units.append(Unit("knight", dice))
                    self.units[-1].hp = 5
                case 1 if unit is not self.hero:
                    self.units.remove(unit)
                case 2:
                    self.map[dice.randrange(4)] = tile(dice.randrange(4))
                case 3:
                    unit.foe, unit.mood = other, Mood.ANGYR
                case 4:
                    unit.bag = other.bag
                case 5:
                    unit.bag.append(dice.choice(self.map).bite)
                case 6:
                    unit.skills ^= Skill.FLY
                case 7 if unit.foe:
                    unit.foe.hp -= unit.breed.bite
                    unit.gold += 1

    game = Game(SEED)
    leader, party = game.hero, game.units
    state = State(game=Objects(game, skip=["sprite"]))

    def shared():
        return repr([vars(breed) for breed in (*BREEDS.values(), *map(tile, range(4)))])

    def describe(unit):
        breed = next(name for name, breed in BREEDS.items() if breed is unit.breed)
        skills = Skill.SWIM in unit.skills, Skill.FLY in unit.skills, len(unit.skills)
        return unit.role, unit.sprite, unit.hp, unit.gold, unit.at, unit.bag, breed, skills

    def play(ticks):
        seen = []
        for _ in range(ticks):
            game.step()
            moods = [unit.mood.value for unit in party]
            ground = [each.bite for each in game.map]
            seen.append(repr([describe(leader), list(map(describe, party)), moods, ground]))
        return seen
"""


def launch(monkeypatch, seed, patches=()):
    """Run the game as a new module, with the named `PATCHES` applied, and return the module."""
    source = SOURCE
    for patch in patches:
        source = source.replace(*PATCHES[patch])
    return program(monkeypatch, source, "saga", SEED=seed)
