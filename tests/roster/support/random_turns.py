"""Adds clocks and stacks that run out one at a time to random rules, and patches them."""

from roster.support.random_combat import some
from roster.support.random_rpg import patched_rpg, random_rpg_rules

CLOCKS = ("attack", "turn_start")
RIVALS = (3, 7, "amount", "-20%", "-35%")  # of which two in one group are likely to be compared


def _put_on_clock(pick, effect):
    """Put the effect on any clock or on none. On a clock it can have no time in seconds."""
    effect.pop("clock", None)
    effect |= some(pick, 2, clock=CLOCKS)
    if "clock" in effect and str(effect["ticks"]).endswith("s"):
        effect["ticks"] = 4
    if "clock" in effect and str(effect.get("pulse", {}).get("every_ticks")).endswith("s"):
        effect["pulse"]["every_ticks"] = 2


def _write_steps_as_rates(file):
    """Turn regen and decay by `every_ticks` into rates, which `tick(actors)` requires."""
    for section in (file, *file["kinds"].values()):
        for resource in section.get("resources", {}).values():
            for rate_rule in filter(None, map(resource.get, ("regen", "decay"))):
                if "every_ticks" in rate_rule:
                    rate_rule["rate"] = f"{rate_rule.pop('amount')}/{rate_rule.pop('every_ticks')}"


def random_turn_rules(pick):
    """Return a random RPG file with clocks, groups and expiring stacks added."""
    while len((file := random_rpg_rules(pick))["effects"]) < 2:
        pass
    file["clocks"] = list(CLOCKS)
    if file.get("bits") == 32 and pick((True, False)):  # which always has room for its carry
        file["resources"]["renown"] = {"max": 9999, "spawn": 0, "regen": {"rate": "99991/100003"}}
    if pick((True, True, True, False)):
        _write_steps_as_rates(file)
    for effect in file["effects"].values():
        effect |= some(pick, 2, expires=["stack"], max_stacks=(3, 5), ticks=(1, 2))
        effect |= some(pick, 2, group=["a"], hostile=[False])
        effect["stats"] |= some(pick, 2, **dict.fromkeys(file["stats"], RIVALS))
        _put_on_clock(pick, effect)
    return file


def patched_turns(pick, file):
    """Return what `patched_rpg` does, with some effects moved between clocks too."""
    new, renamed = patched_rpg(pick, file)
    for effect in new["effects"].values():
        if pick((True, False, False)):
            _put_on_clock(pick, effect)
    return new, renamed
