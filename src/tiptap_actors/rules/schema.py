"""This module lists the keys of a rule file, and the check for each.

`_file` builds one check for a whole file, out of the checks of its sections. `values` says what a
check is. Each table is checked before any merging, so an error gives the path that was typed. What
depends on several values, such as a missing key or an unknown name, is left to `merging`.
"""

import functools
import re
from collections.abc import Mapping
from typing import Any

from tiptap_actors.rules import game, model
from tiptap_actors.rules.model import MAX_EFFECTS, MAX_ROSTER_RESOURCES, MAX_STATS, Layer
from tiptap_actors.rules.shapes import (
    exclusive_keys,
    list_of,
    off_or,
    table,
    table_of_names,
    table_or,
)
from tiptap_actors.rules.times import Units, rate, tick_count
from tiptap_actors.rules.values import (
    Check,
    KeyPath,
    Table,
    bad_value,
    check_bool,
    check_name,
    exact_number,
    one_of,
    ratio,
    require_key,
    whole_number,
)

_MAX_TICKS_PER_SECOND = 65535
_MAX_TEAM = 255

_TICKS_PER_SECOND = whole_number(1, _MAX_TICKS_PER_SECOND)
_ROUNDING = one_of("down", "up")
_STAT_VALUE = whole_number(model.MIN_STAT, model.MAX_STAT)
_FACTOR = off_or("blocked", ratio(model.MAX_RATIO_TERM, ', or "blocked"'))
# A `dealt` or a `taken` is a factor for each of some damage types, or one factor for them all.
_FACTORS = table_or(table_of_names(_FACTOR, model.MAX_DAMAGE_TYPES, uncounted="default"), _FACTOR)


def check_file(file: object) -> Table:
    """Return a file's tables with every value in the model's form. Keys may still be missing.

    Raises RulesError for the first value that is not allowed.
    """
    # Two keys decide how the others are read, so they are checked first.
    top_level = file if isinstance(file, Mapping) else {}
    ticks_per_second = None
    if "ticks_per_second" in top_level:
        ticks_per_second = _TICKS_PER_SECOND(top_level["ticks_per_second"], ("ticks_per_second",))
    bits = _check_bits(top_level.get("bits", model.DEFAULT_BITS), ("bits",))

    check = _file(Units(ticks_per_second, model.LIMITS[bits]))
    checked: Table = check(file, ())
    return checked


# The top level and the kinds


@functools.lru_cache(maxsize=8)
def _file(units: Units) -> Check:
    """Return the check of a whole file whose numbers and times are read in these units.

    The check depends only on the units, so it is cached, and files with equal units share it.
    """
    keys_of_any_kind = {  # the top level is itself the kind "default"
        "resources": table_of_names(_resource(units), MAX_ROSTER_RESOURCES),
        "respawn": _respawn(units),
        "stats": table_of_names(_stat(), MAX_STATS),
        "taken": _FACTORS,
        "group": check_name,
        "game": game.check_table,
    }
    kind = table(
        **keys_of_any_kind,
        damage=_damage_types(units, check_like=_refuse_like_in_kind),
        effects=table_of_names(_check_can_have_effect, MAX_EFFECTS),
        extends=check_name,
    )
    clocks = f'a list of up to {model.MAX_CLOCKS} names, such as ["turn_start", "attack"]'
    return table(
        life=check_name,
        bits=_check_bits,
        ticks_per_second=_TICKS_PER_SECOND,
        clocks=list_of(check_name, model.MAX_CLOCKS, clocks),
        **keys_of_any_kind,
        damage=_damage_types(units, check_like=check_name),
        kinds=table_of_names(kind, model.MAX_KINDS),
        # False makes every kind immune. `Rules.resolved` writes a kind's immunity in that form.
        effects=table_of_names(off_or(False, _effect(units)), MAX_EFFECTS),
        attackers=table(count=whole_number(1, model.MAX_ATTACKERS), ticks=tick_count(units, 1)),
        teams=table(allied=_alliances()),
    )


def _check_bits(value: object, path: KeyPath) -> int:
    """Check the key `bits`, which is the width of levels, amounts and tick counts."""
    bits = exact_number(value)
    if bits is None or bits not in model.LIMITS:
        raise bad_value(path, value, "it must be 16 or 32")
    return int(bits)


def _check_can_have_effect(value: object, path: KeyPath) -> bool:
    """Check a kind's `effects.NAME`, which says whether the kind can have that effect."""
    if not isinstance(value, bool):
        advice = "a kind can only set an effect to false, which makes it immune, or to true"
        raise bad_value(path, value, advice)
    return value


def _alliances() -> Check:
    """Return the check of `teams.allied`, which gives each pair with its lower team first."""
    description = "a pair of different teams, such as [1, 2]"
    check_teams = list_of(whole_number(1, _MAX_TEAM), 2, description)

    def check_pair(value: object, path: KeyPath) -> tuple[int, ...]:
        teams = set(check_teams(value, path))
        if len(teams) != 2:
            raise bad_value(path, value, f"it must be {description}")
        return tuple(sorted(teams))

    max_pairs = _MAX_TEAM * (_MAX_TEAM - 1)  # every pair, in both orders
    return list_of(check_pair, max_pairs, "a list of pairs, such as [[1, 2]]")


# Resources, respawning and stats


def _amount(units: Units, low: int = 0) -> Check:
    """Return the check of a level or an amount, which goes up to the rules' limit."""
    return whole_number(low, units.limit, limit=units.limit)


def _resource(units: Units) -> Check:
    """Return the check of one `[resources.NAME]`."""
    return table(
        max=_amount(units),
        spawn=_amount(units),
        keep=check_bool,
        per_actor_max=check_bool,
        regen=_regen_or_decay(
            units, delay_ticks=tick_count(units, 0), delay_after=one_of("hit", "use")
        ),
        decay=_regen_or_decay(units),
    )


def _regen_or_decay(units: Units, **further_keys: Check) -> Check:
    """Return the check of a `regen` or a `decay`: false, a rate, or an amount every few ticks."""
    keys = table(
        " or false",
        amount=_amount(units),
        every_ticks=tick_count(units, 1),
        rate=rate(units),
        **further_keys,
    )
    return off_or(False, exclusive_keys(keys, ("rate",), ("amount", "every_ticks")))


def _respawn(units: Units) -> Check:
    """Return the check of `[respawn]`."""
    return table(
        ticks=off_or("manual", tick_count(units, 0, ', or "manual"')),
        protection_ticks=tick_count(units, 0),
    )


def _stat() -> Check:
    """Return the check of one `stats.NAME`. A plain number is short for `{ base = NUMBER }`."""

    def check_base_alone(value: object, path: KeyPath) -> Table:
        return {"base": _STAT_VALUE(value, path)}

    return table_or(table(base=_STAT_VALUE, min=_STAT_VALUE, max=_STAT_VALUE), check_base_alone)


# Damage types


def _damage_types(units: Units, check_like: Check) -> Check:
    """Return the check of `[damage]`. Only `like` differs between the top level and a kind."""
    amount = _amount(units)
    relation_keys = table(
        ', such as { scale = "1/2" }, or "blocked"',
        scale=ratio(model.MAX_RATIO_TERM),
        round=_ROUNDING,
        min=amount,
    )
    relation = off_or("blocked", relation_keys)
    resist_keys = table(
        ', such as { resource = "armor", half_at = 100 }, or false',
        resource=check_name,
        stat=check_name,
        half_at=_amount(units, low=1),
    )
    flat_keys = table(amount=amount, stat=check_name, leak=amount)

    damage_type = table(
        absorb=_layers(units),
        flat=table_or(exclusive_keys(flat_keys, ("stat",), ("amount",)), amount),
        enemy=relation,
        ally=relation,
        self=relation,
        floor=amount,
        resist=off_or(False, exclusive_keys(resist_keys, ("stat",), ("resource",))),
        ignores_protection=check_bool,
        needs_living_source=check_bool,
        like=check_like,
    )
    return table_of_names(damage_type, model.MAX_DAMAGE_TYPES, uncounted="default")


def _refuse_like_in_kind(value: object, path: KeyPath) -> None:
    raise bad_value(path, value, "a kind cannot change it; set it in the top level's [damage]")


def _layers(units: Units) -> Check:
    """Return the check of `absorb`, which lists the resources that take damage before life does.

    The check gives finished `Layer` records. It can fill in their defaults already, because a list
    replaces an inherited list whole, and is never merged with it.
    """
    layer = table(resource=check_name, share=ratio(high=1), round=_ROUNDING, leak=_amount(units))
    description = 'a list with at most one layer a resource, such as [{ resource = "shield" }]'
    check_list = list_of(layer, MAX_ROSTER_RESOURCES, description)

    def check(value: object, path: KeyPath) -> tuple[Layer, ...]:
        layers: list[Layer] = []
        for position, keys in enumerate(check_list(value, path)):
            require_key(keys, (*path, position), "resource", "a layer needs a resource")
            resource = keys["resource"]
            if any(earlier.resource == resource for earlier in layers):
                advice = "a resource can be a layer only once"
                raise bad_value((*path, position, "resource"), resource, advice)
            layers.append(Layer(**keys))
        return tuple(layers)

    return check


# Effects

# U+2212 is Unicode's minus sign, which text that was pasted from a document may have.
_PERCENTAGE = re.compile(r"\s*(?P<sign>[+\u2212-]?)\s*(?P<digits>\d{1,30})\s*%\s*")


def _effect(units: Units) -> Check:
    """Return the check of one `[effects.NAME]`. One with a `clock` takes no times in seconds."""
    check_in_plain_ticks = _effect_keys(units)
    check_on_clock = _effect_keys(units._replace(is_on_clock=True))

    def check(value: object, path: KeyPath) -> Any:
        if isinstance(value, Mapping) and "clock" in value:
            return check_on_clock(value, path)
        return check_in_plain_ticks(value, path)

    return check


def _effect_keys(units: Units) -> Check:
    """Return the check of an effect's table, whose times are read in these units."""
    pulse = table(
        ", such as { every_ticks = 30, hit = 4 }, or false",
        every_ticks=tick_count(units, 1),
        hit=_amount(units),
        refill=_amount(units),
        drain=_amount(units),
        damage_type=check_name,
        resource=check_name,
    )
    maximums = table_of_names(_modifier(-units.limit, units.limit), MAX_ROSTER_RESOURCES)
    # `table_or` gives this check only what is not a table, so it always raises, with this example.
    refuse_with_example = table(", like { health = 50 }")
    effect_names = list_of(check_name, MAX_EFFECTS, 'a list of effects, such as ["poison"]')
    return table(
        ticks=off_or("forever", tick_count(units, 1, ', or "forever"', has_forever=True)),
        again=one_of("refresh", "extend", "restart", "ignore"),
        max_stacks=whole_number(1, model.MAX_STACKS),
        keep=check_bool,
        hostile=check_bool,
        pulse=off_or(False, pulse),
        dealt=_FACTORS,
        taken=_FACTORS,
        max=table_or(maximums, refuse_with_example),
        fill=_check_fill,
        cures=effect_names,
        max_per_stack=check_bool,
        stats=table_of_names(_modifier(model.MIN_STAT, model.MAX_STAT), MAX_STATS),
        instances=whole_number(1, model.MAX_INSTANCES),
        per=one_of("source", "application"),
        healed=_FACTOR,
        group=check_name,
        replaces=effect_names,
        ends_with=check_name,
        clock=check_name,
        expires=one_of("all", "stack"),
    )


def _modifier(low: int, high: int) -> Check:
    """Return the check of an effect's change to a maximum or a stat: 5, "+30%" or "amount".

    The check gives a table with the one field of `Modifier` that the value sets.
    """
    alternatives = ', a percentage such as "+30%", or "amount"'
    check_number = whole_number(low, high, alternatives, limit=high)

    def check(value: object, path: KeyPath) -> Table:
        if isinstance(value, str) and value in ("amount", "+amount", "-amount"):
            return {"per_amount": -1 if value == "-amount" else 1}
        if isinstance(value, str) and "%" in value:
            return {"percent": _parse_percentage(value, path)}
        return {"add": check_number(value, path)}

    return check


def _parse_percentage(text: str, path: KeyPath) -> int:
    """Return 30 for "+30%", and -30 for "-30%". Raises RulesError for text of any other form.

    The sign is required because "30%" could mean either "add 30%" or, as a ratio does elsewhere in
    a file, "multiply by 0.3".
    """
    match = _PERCENTAGE.fullmatch(text)
    if not match or not match["sign"] or int(match["digits"]) > model.MAX_PERCENT:
        advice = f"a percentage is a whole number of up to {model.MAX_PERCENT} with its sign"
        raise bad_value(path, text, f'{advice}: "+30%" adds 30, and "-30%" takes 30 away')
    size = int(match["digits"])
    return size if match["sign"] == "+" else -size


def _check_fill(value: object, path: KeyPath) -> bool | str:
    """Check an effect's `fill`, which is a bool or the word "share"."""
    if not isinstance(value, str):
        return check_bool(value, path)
    if value != "share":
        raise bad_value(path, value, 'it must be true, false or "share"')
    return "share"
