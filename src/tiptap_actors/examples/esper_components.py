"""`Resources` and `Respawn` as esper components, just as they are.

The library's counters are ordinary objects that need no roster, so an entity can hold them
directly. One processor shoots with `damage`, and another brings the dead back.

Needs `pip install esper`. Run it with `python -m tiptap_actors.examples.esper_components`.
"""

from dataclasses import dataclass

import esper

from tiptap_actors import SLOT_HEALTH, Resources, Respawn, Team, damage

SLOT_AMMO = 1  # `Resources` has numbered slots, and health is in the first.
FULL_HEALTH = 100
FULL_AMMO = 6
RESPAWN_TICKS = 3


@dataclass
class Fighter:
    """The component that says who an entity is."""

    name: str
    team: Team


@dataclass
class Gun:
    """The component of a fighter who shoots at the entity `target`, for `amount` of damage."""

    target: int
    amount: int


def spawn(name: str, team: Team) -> int:
    """Create a fighter with full health and ammunition but no gun, and return its entity."""
    return esper.create_entity(Fighter(name, team), Resources(FULL_HEALTH, FULL_AMMO), Respawn())


class Shooting(esper.Processor):
    """Every living fighter with a gun and a round fires once a tick."""

    def process(self, tick: int) -> None:
        shooters = esper.get_components(Fighter, Gun, Resources, Respawn)
        # esper promises no order, and order decides who gets a kill. Peers must agree on it.
        in_entity_order = sorted(shooters, key=lambda pair: pair[0])
        for _, (shooter, gun, resources, respawn) in in_entity_order:
            if not respawn.alive:
                continue
            has_fired = resources.spend(SLOT_AMMO, 1)
            if not has_fired:
                continue

            victim = esper.component_for_entity(gun.target, Fighter)
            victim_resources = esper.component_for_entity(gun.target, Resources)
            _, killed = damage(victim_resources, SLOT_HEALTH, gun.amount, shooter.team, victim.team)
            if killed:
                esper.component_for_entity(gun.target, Respawn).begin(RESPAWN_TICKS)
                print(f"tick {tick}: {shooter.name} kills {victim.name}")


class Respawning(esper.Processor):
    """Every dead fighter counts down, and comes back with full health and ammunition."""

    def process(self, tick: int) -> None:
        for _, (fighter, resources, respawn) in esper.get_components(Fighter, Resources, Respawn):
            if respawn.tick():
                resources[SLOT_HEALTH] = FULL_HEALTH
                resources[SLOT_AMMO] = FULL_AMMO
                print(f"tick {tick}: {fighter.name} is back")


def add_processors() -> None:
    # Respawning goes first, or a countdown would lose a tick in the tick it began.
    esper.add_processor(Respawning(), priority=1)
    esper.add_processor(Shooting())


def main() -> None:
    add_processors()
    ada = spawn("Ada", team=1)
    ben = spawn("Ben", team=1)
    cy = spawn("Cy", team=2)
    esper.add_component(ada, Gun(target=cy, amount=40))
    esper.add_component(ben, Gun(target=ada, amount=40))  # Ada is an ally, so this wastes ammo.
    esper.add_component(cy, Gun(target=ben, amount=30))

    for tick in range(8):
        esper.process(tick)

    for entity in (ada, ben, cy):
        name = esper.component_for_entity(entity, Fighter).name
        print(name, esper.component_for_entity(entity, Resources))


if __name__ == "__main__":
    main()
