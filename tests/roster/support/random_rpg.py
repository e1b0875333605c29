"""Adds stats, inheritance, instances, groups and 32 bits to random rules, and patches them."""

from roster.support.random_combat import FACTORS, patched, random_combat_rules, some
from roster.support.reference.effects import action_of, scales

MOST = 2**31 - 1
WIDER = {256: 65536, 32767: 1_000_003, 32768: 2**30, 65534: MOST - 1, 65535: MOST}
VALUE_KEYS = {"max", "spawn", "amount", "leak", "min", "flat", "floor", "half_at", "rate"}
VALUE_KEYS |= {"hit", "refill", "drain", "ticks", "delay_ticks", "protection_ticks", "every_ticks"}
STATS = (0, 3, -20, 100, MOST, -MOST - 1, {"base": 50, "min": -5, "max": 120})
PERCENTS = ("+30%", "-30%", "+7%", "-150%", "+65535%", "+0%")
FINE_RATES = ("50000/70001", "1/65536", f"{MOST - 1}/{MOST}", f"{MOST}/{MOST - 1}")
GROUPS = ("a", "a", "b")


def widened(table, is_value=False):
    """Return a copy of a table with the larger numbers of `WIDER`, for 32-bit rules."""

    def each(key, value):
        if isinstance(value, dict):
            return widened(value, key == "max")
        if isinstance(value, list):
            return [widened(item) if isinstance(item, dict) else item for item in value]
        if type(value) is int and (is_value or key in VALUE_KEYS):
            return WIDER.get(abs(value), abs(value)) * (-1 if value < 0 else 1)
        return value

    return {key: each(key, value) for key, value in table.items()}


def _add_effect_keys(pick, effect, file, others):
    effect |= some(pick, 2, instances=(2, 3, 16), group=GROUPS, fill=(True, "share"))
    effect |= some(pick, 3, healed=FACTORS, max_per_stack=[True], ends_with=list(file["resources"]))
    effect |= some(pick, 5, replaces=[others[:2]], pulse=[{"every_ticks": pick((1, 2))}])
    by_amount = ("amount", "-amount")
    changes = (5, -4, MOST, -MOST - 1, *PERCENTS, *by_amount)
    effect["stats"] = some(pick, 3, **dict.fromkeys(file["stats"], changes))
    changes = (*PERCENTS, *(() if "instances" in effect else by_amount * 2))
    effect["max"] = effect.get("max", {}) | some(
        pick, 4, **dict.fromkeys(file["resources"], changes)
    )
    if "instances" in effect and pick((True, False, False)):
        effect["per"] = "application"
        effect.pop("again", None)


def _add_fine_rates(pick, file):
    """Replace some rates with ones whose denominators need wide carries."""
    for section in (file, *file["kinds"].values()):
        for resource in section.get("resources", {}).values():
            for rate_rule in filter(None, map(resource.get, ("regen", "decay"))):
                if "rate" in rate_rule:
                    rate_rule |= some(pick, 2, rate=FINE_RATES)


def random_rpg_rules(pick):
    """Return a random combat file with stats, inheritance and more keys of effects added."""
    file = random_combat_rules(pick)
    if pick((True, False)):
        file = widened(file) | {"bits": 32}
    elif pick((True, False, False)):
        file["bits"] = 32  # with numbers that would fit in 16, so that a patch can go back
    if file.get("bits") == 32 and pick((True, False)):
        _add_fine_rates(pick, file)
    stats = file["stats"] = {name: pick(STATS) for name in ("armor", "luck")[: pick((0, 1, 2, 2))]}
    types, kinds = list(file["damage"]), list(file["kinds"])
    for at, name in enumerate(types[1:], 1):
        file["damage"][name] |= some(pick, 2, like=types[:at])
    for at, name in enumerate(kinds):
        kind, by_type = file["kinds"][name], some(pick, 2, **dict.fromkeys(types, FACTORS))
        kind |= some(pick, 2, extends=["default", *kinds[:at] * 3], group=GROUPS)
        kind |= some(pick, 2, taken=(pick(FACTORS), by_type, by_type))
        kind["stats"] = some(pick, 2, **dict.fromkeys(stats, (7, -300, {"max": 130})))
        kind["effects"] |= some(pick, 6, **dict.fromkeys(file["effects"], (True,)))
    for section in (file, *file["kinds"].values()) if stats else ():
        for damage in section.get("damage", {}).values():
            resist = {"stat": pick(list(stats)), "half_at": pick((1, 100, 65535))}
            damage |= some(pick, 3, resist=[resist], flat=[{"stat": pick(list(stats))}])
    for name, effect in file["effects"].items():
        _add_effect_keys(pick, effect, file, [other for other in file["effects"] if other != name])
    return file


def crowded(file, kinds, effects):
    """Return the file with fillers added, up to so many kinds and effects.

    The fillers sort between the real names, so that those get far-apart numbers.
    """
    fillers = {
        f"{'cgqz'[n % 4]} filler {n}": {"ticks": 1} for n in range(effects - len(file["effects"]))
    }
    more = {f"{'cs'[n % 2]} filler {n}": {} for n in range(kinds - len(file["kinds"]))}
    return file | {"effects": file["effects"] | fillers, "kinds": file["kinds"] | more}


def patched_rpg(pick, file):
    """Return what `patched` does, with instances, pulses, width and tick rate changed too."""
    fillers = {name: each for name, each in file["effects"].items() if "filler" in name}
    real = {name: each for name, each in file["effects"].items() if name not in fillers}
    new, renamed = patched(pick, file | {"effects": real})
    for effect in new["effects"].values():
        if "instances" in effect:
            effect["instances"] = pick((1, 2, effect["instances"]))
            if effect["instances"] == 1:
                del effect["instances"]
                effect.pop("per", None)
        if (pulse := effect.get("pulse")) and not scales(effect) and pick((True, False)):
            action = pick((action_of(pulse), action_of(pulse), "drain")) or "refill"
            effect["pulse"] = {"every_ticks": pulse["every_ticks"], action: pick((1, 3, 25))}
    new["effects"] |= dict(list(fillers.items())[: 1024 - len(new["effects"])])
    renamed |= dict.fromkeys(fillers.keys() - new["effects"].keys())
    return new | some(pick, 2, ticks_per_second=(10, 20, 25), bits=(16, 32)), renamed
