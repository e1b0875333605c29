"""`Resources` and `Respawn` as esper components, just as they are.

Needs `pip install esper`. Run it with `python -m tiptap_actors.examples.esper_components`.
"""

from dataclasses import dataclass

import esper

from tiptap_actors import SLOT_HEALTH, Resources, Respawn, Team, damage

SLOT_AMMO = 1
FULL_HEALTH, FULL_AMMO = 100, 6
RESPAWN_TICKS = 3


@dataclass
class Fighter:
    name: str
    team: Team


@dataclass
class Gun:
    target: int  # an entity
    amount: int


def spawn(name: str, team: Team) -> int:
    return esper.create_entity(Fighter(name, team), Resources(FULL_HEALTH, FULL_AMMO), Respawn())


class Shooting(esper.Processor):
    """Every living fighter with a gun and a round fires once a tick."""

    def process(self, tick: int) -> None:
        shooters = esper.get_components(Fighter, Gun, Resources, Respawn)
        # esper promises no order, and order decides who gets a kill. Peers must agree on it.
        for _, (shooter, gun, resources, respawn) in sorted(shooters, key=lambda pair: pair[0]):
            if not (respawn.alive and resources.spend(SLOT_AMMO, 1)):
                continue
            victim = esper.component_for_entity(gun.target, Fighter)
            levels = esper.component_for_entity(gun.target, Resources)
            _, killed = damage(levels, SLOT_HEALTH, gun.amount, shooter.team, victim.team)
            if killed:
                esper.component_for_entity(gun.target, Respawn).begin(RESPAWN_TICKS)
                print(f"tick {tick}: {shooter.name} kills {victim.name}")


class Respawning(esper.Processor):
    def process(self, tick: int) -> None:
        for _, (fighter, resources, respawn) in esper.get_components(Fighter, Resources, Respawn):
            if respawn.tick():
                resources[SLOT_HEALTH], resources[SLOT_AMMO] = FULL_HEALTH, FULL_AMMO
                print(f"tick {tick}: {fighter.name} is back")


def add_processors() -> None:
    # Respawning goes first, or a countdown would lose a tick in the tick it began.
    esper.add_processor(Respawning(), priority=1)
    esper.add_processor(Shooting())


def main() -> None:
    add_processors()
    ada, ben, cy = spawn("Ada", team=1), spawn("Ben", team=1), spawn("Cy", team=2)
    esper.add_component(ada, Gun(target=cy, amount=40))
    esper.add_component(ben, Gun(target=ada, amount=40))  # an ally, so it only wastes ammo
    esper.add_component(cy, Gun(target=ben, amount=30))
    for tick in range(8):
        esper.process(tick)
    for entity in (ada, ben, cy):
        name = esper.component_for_entity(entity, Fighter).name
        print(name, esper.component_for_entity(entity, Resources))


if __name__ == "__main__":
    main()
