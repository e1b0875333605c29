"""A seeded match under golden/every_key.toml. Run as a module, it prints its checksums."""

from roster.support.games import GOLDEN
from roster.support.lcg import Lcg

from tiptap_actors import WORLD, Roster, Rules

CAPACITY = 12


def play(call, batch, ticks):
    """Yields after each tick. `call` and `batch` take a method's name and its arguments."""
    random = Lcg(2024)
    actors = [call("spawn", n % 3, n % 3) for n in range(CAPACITY - 2)]
    for _ in range(ticks):
        actor, other, resource = random.pick(actors), random.pick(actors), random.below(4)
        call("hit", other, actor, random.below(90), random.pick(("default", "fire")))
        sources, targets = random.picks([WORLD, *actors], 3), random.picks(actors, 3)
        batch("hit", sources, targets, random.picks(range(60), 3), random.below(2))
        name, *arguments = random.pick(
            [
                ("drain", resource, random.below(50)),
                ("spend", resource, random.below(30)),
                ("refill", resource, random.below(99), random.pick((None, 200))),
                ("set_level", resource, random.below(400)),
                ("set_maximum", random.pick(("hull", "shield")), 1 + random.below(200)),
                ("set_team", random.below(4)),
                ("set_kind", random.below(3)),
                ("protect", random.below(6)),
                ("begin_respawn", random.below(6)),
                *[(name,) for name in ("kill", "revive", "unprotect", "despawn")],
            ]
        )
        call(name, other, *arguments)
        if name == "despawn":
            actors[actors.index(other)] = call("spawn", random.below(4), random.below(3))
        call("tick")
        yield


def checksums():
    """One for each thousand ticks."""
    roster = Roster(Rules.load(GOLDEN / "every_key.toml"), CAPACITY)
    match = play(
        lambda name, *arguments: getattr(roster, name)(*arguments),
        lambda name, *arguments: getattr(roster.batch, name)(*arguments),
        5000,
    )
    return [f"{roster.checksum():016x}" for _ in match if roster.elapsed % 1000 == 0]


if __name__ == "__main__":
    print(*checksums())
