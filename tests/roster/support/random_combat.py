"""Adds effects, rates, resistance, attackers and alliances to random rules, and patches them."""

import copy

from roster.support.random_rules import AMOUNTS, SCALES, random_rules

EFFECTS = ("burn", "haste", "poison", "quad", "shell", "ward")
LENGTHS = (1, 2, 3, 5, 8, 13, "0.4s", "750ms", 300, 65534, "forever")
RHYTHMS = (1, 1, 2, 3, "0.2s", 7, 65535)
RATES = (1, "1/2", "2/3", "7/3", "19/800", "2.5/s", "45/s", 0, "1/65535", "65535/65534", 65535)
FACTORS = (*SCALES, "3/2", "2/3", 2, "1/2", "65521/65519", "65519/65521", "blocked")
ADDITIONS = (5, 30, 100, -5, -30, -100, 0, 65535, -65535)


def some(pick, one_in, **options):
    """Return a table that has each key once in `one_in` times, with one of that key's options."""
    return {key: pick(each) for key, each in options.items() if pick(range(one_in)) == 0}


def random_effect(pick, file, others):
    """Return a random effect's table for the rule file. It may cure some of `others`."""
    types, resources = list(file["damage"]), list(file["resources"])

    def factors():
        return pick((pick(FACTORS), some(pick, 2, **dict.fromkeys(types, FACTORS))))

    action = pick(("hit", "hit", "refill", "drain"))
    pulse = {"every_ticks": pick(RHYTHMS), action: pick((1, 3, 10, 40, pick(AMOUNTS)))}
    pulse |= some(
        pick, 2, **({"damage_type": types} if action == "hit" else {"resource": resources})
    )
    return (
        {"ticks": pick(LENGTHS)}
        | some(pick, 2, pulse=[pulse], max=[some(pick, 2, **dict.fromkeys(resources, ADDITIONS))])
        | some(pick, 2, again=("refresh", "extend", "restart", "ignore"), max_stacks=(2, 3, 255))
        | some(pick, 3, dealt=[factors()], taken=[factors()], keep=[True], fill=[True])
        | some(pick, 4, hostile=(True, False), cures=[[name for name in others if pick((0, 1))]])
    )


def _add_hit_keys(pick, damage, resources):
    """Add some of the optional keys to the table of a damage type."""
    damage |= some(
        pick,
        4,
        flat=[{"amount": pick((1, 5, 65535)), "leak": pick((0, 1, 3, 65535))}],
        floor=(0, 1, 1, 20, 65535),
        resist=(False, *[{"resource": pick(resources), "half_at": pick((1, 7, 100, 65535))}] * 3),
        ignores_protection=(True, True, False),
        needs_living_source=(True, True, False),
    )


def random_combat_rules(pick):
    """Return a random rule file with the keys of combat.

    Each family of keys is sometimes absent, since the kernel may have a path without it.
    """
    file = random_rules(pick) | {"ticks_per_second": pick((10, 20))}
    rates, hits = pick((True, True, False)), pick((True, True, False))
    for section in (file, *file["kinds"].values()):
        for resource in section.get("resources", {}).values():
            for key in ("regen", "decay"):
                if rates and resource.get(key) and pick((True, False)):
                    del resource[key]["amount"]
                    resource[key].pop("every_ticks", None)
                    resource[key]["rate"] = pick(RATES)
        for damage in section.get("damage", {}).values() if hits else ():
            _add_hit_keys(pick, damage, list(file["resources"]))
    names = EFFECTS[: pick((0, 1, 2, 3, 4, 6, 6))]
    file["effects"] = {
        name: random_effect(pick, file, [other for other in names if other != name])
        for name in names
    }
    for kind in file["kinds"].values():
        kind["effects"] = some(pick, 5, **dict.fromkeys(names, (False,)))
    if pick((True, True, False)):
        file["attackers"] = {"count": pick((1, 2, 3, 16)), "ticks": pick((1, 2, 9, "1s", 65535))}
    if pick((True, False)):
        file["teams"] = {"allied": pick(([], [[1, 2]], [[255, 1], [2, 255]]))}
    return file


def patched(pick, file):
    """Return the file after a patch to its effects and attackers, and the `renamed` for that."""
    file, old = copy.deepcopy(file), list(file.get("effects", {}))
    # A new name sorts first or last, so that numbers move.
    fates = {name: pick(("", "", "", "", "a", "z")) + name for name in old if pick(range(4))}
    fates = {name: name if new in old else new for name, new in fates.items()}
    effects = {}
    for name, new in fates.items():
        effect = effects[new] = file["effects"][name]
        for key in effect.keys() & {"cures", "replaces"}:
            effect[key] = [fates[each] for each in effect[key] if each in fates]
        effect |= some(pick, 3, max_stacks=(1, 2, 255), ticks=(1, 9, "forever"))
        if "pulse" in effect:
            effect["pulse"] |= some(pick, 3, every_ticks=(1, 2, 9))
    for kind in file["kinds"].values():
        kind["effects"] = {
            fates[each]: n for each, n in kind.get("effects", {}).items() if each in fates
        }
    file["ticks_per_second"] = file.get("ticks_per_second", 10)
    if (added := pick(EFFECTS)) not in old:
        effects[added] = random_effect(pick, file, list(effects))
    file["effects"] = effects
    if pick((True, False, False)):
        file["attackers"] = {"count": pick((1, 2, 16)), "ticks": pick((2, 65535))}
    elif pick((True, False, False, False)):
        file.pop("attackers", None)
    dropped = {name: None for name in old if name not in fates}
    return file, dropped | {name: new for name, new in fates.items() if name != new}
