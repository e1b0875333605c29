"""Find what changed between two rule files, and what that means for saves, for `diff`.

`find_changes` compares the *resolved* rules, which are dictionaries shaped like the rule file with
the defaults filled in. So two files that say the same thing in different ways have no changes.

`describe_adjustments` and `describe_refusals` predict, from the rules alone, what
`roster/saves/migration.py` would do with a save made under the old rules. They restate its
decisions and do not run it, so a change to migration needs a matching change here.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tiptap_actors import Rules
from tiptap_actors.roster.saves import renaming
from tiptap_actors.roster.saves.migration import changes_tick_rate
from tiptap_actors.rules import writing
from tiptap_actors.rules.model import Effect, Model
from tiptap_actors.rules.rules import model_of
from tiptap_actors.rules.values import KeyPath, format_path

_DEFAULT_KIND = 0  # The number of the kind "default", whose rules are the top level of the file.

# For each sort of name, which saves a migration refuses if such a name has gone from the rules.
_SAVES_THAT_USE = {
    "resources": "every save, for the resource",
    "kinds": "an actor of the kind",
    "effects": "an actor with the running effect",
    "stats": "an actor with its own base of the stat",
}


class Change(NamedTuple):
    """A dotted key, with its value in the old rules and in the new. None means it is absent."""

    key: str
    left: object
    right: object


# The values that differ


def find_changes(old: Model, new: Model) -> Iterator[Change]:
    """Yield the changes to the top level, then to the effects, then to each kind by name.

    A kind inherits from the top level. Its change is left out if the top level has the same one.
    """
    top_level_changes = list(
        _compare(_resolve_kind(old, _DEFAULT_KIND), _resolve_kind(new, _DEFAULT_KIND))
    )
    for path, left, right in top_level_changes:
        yield Change(format_path(path), left, right)

    for path, left, right in _compare(_resolve_effects(old), _resolve_effects(new)):
        yield Change(format_path(("effects", *path)), left, right)

    old_numbers = {name: number for number, name in enumerate(old.kind_names)}
    new_numbers = {name: number for number, name in enumerate(new.kind_names)}
    other_kinds = (old_numbers.keys() | new_numbers.keys()) - {"default"}
    for kind in sorted(other_kinds):
        if kind not in old_numbers:
            yield Change(format_path(("kinds", kind)), None, "present")
        elif kind not in new_numbers:
            yield Change(format_path(("kinds", kind)), "present", None)
        else:
            old_kind = _resolve_kind(old, old_numbers[kind])
            new_kind = _resolve_kind(new, new_numbers[kind])
            for path, left, right in _compare(old_kind, new_kind):
                if (path, left, right) not in top_level_changes:
                    yield Change(format_path(("kinds", kind, *path)), left, right)


def _resolve_kind(model: Model, kind_number: int) -> dict[str, Any]:
    """Return a kind's resolved rules, with a list of its immunities in place of the effects.

    `writing` omits some keys at their defaults. Those are put back, so that a change shows as
    from 16 to 32, for example, and not from absent to 32.
    """
    defaults = {"bits": 16, "clocks": [], "taken": 1, "stats": {}, "game": {}}
    immunities = list(model.kinds[kind_number].immune)
    return defaults | writing.write_kind(model, kind_number) | {"immune": immunities}


def _resolve_effects(model: Model) -> dict[str, Any]:
    """Return each effect's resolved rules by name, with the defaults of two keys put back.

    Any other key that `writing` omits at its default shows in a change as absent.
    """
    defaults = {"stats": {}, "expires": "all"}
    return {
        name: defaults | writing.write_effect(effect, model)
        for name, effect in _effects_by_name(model).items()
    }


def _compare(left: Any, right: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, object, object]]:
    """Yield the path of keys and both values wherever two nested dictionaries differ."""
    if isinstance(left, dict) and isinstance(right, dict):
        for key in left | right:
            yield from _compare(left.get(key), right.get(key), (*path, key))
    elif left is None or right is None:
        yield path, _abbreviate_table(left), _abbreviate_table(right)
    elif repr(left) != repr(right):  # 1 and 1.0 are equal, but a game can tell them apart.
        yield path, left, right


def _abbreviate_table(value: object) -> object:
    """Return "present" for a whole table, which would not fit in a cell, or else the value."""
    return "present" if isinstance(value, dict) else value


def _effects_by_name(model: Model) -> dict[str, Effect]:
    return dict(zip(model.effect_names, model.effects, strict=True))


# What a migration would do


def find_removed_names(old_rules: Rules, new_rules: Rules) -> dict[str, list[str]]:
    """Return the old names that the new rules lack, by sort, such as "resources" or "kinds".

    A migration's `renamed` must account for those that a save uses.
    """
    removed = {}
    for sort in renaming.SORTS:
        new_names = set(getattr(new_rules, sort))
        removed[sort] = [name for name in getattr(old_rules, sort) if name not in new_names]
    return removed


def describe_refusals(old_rules: Rules, new_rules: Rules) -> Iterator[str]:
    """Yield a phrase for each sort of save that a migration would refuse."""
    old = model_of(old_rules)
    new = model_of(new_rules)

    for sort, names in find_removed_names(old_rules, new_rules).items():
        for name in names:
            yield f"{_SAVES_THAT_USE[sort]} {name!r}, unless it is in renamed"

    old_effects = _effects_by_name(old)
    for name, effect in _effects_by_name(new).items():
        if name in old_effects and effect.needs_amount() and not old_effects[name].needs_amount():
            yield (
                f'an actor with the running effect {name!r}, which now takes an "amount"; keep the '
                "effect as it was, and give the new effect a new name"
            )

    if new.limit < old.limit:
        yield f"a level, an amount or a time above {new.limit}"

    if old.ticks_per_second and new.ticks_per_second and changes_tick_rate(old, new):
        old_max_seconds = old.limit // old.ticks_per_second
        new_max_seconds = new.limit // new.ticks_per_second
        if new_max_seconds < old_max_seconds:
            yield (
                f"a timer of more than {new_max_seconds} seconds, which does not fit in {new.bits} "
                f"bits at {new.ticks_per_second} ticks a second"
            )

    old_life = old.resource_names[0]
    new_life = new.resource_names[0]
    if new_life != old_life and new_life in old.resource_names:
        yield f"an actor whom the move of life to {new_life!r} would kill or revive"


def describe_adjustments(old_rules: Rules, new_rules: Rules) -> Iterator[str]:
    """Yield a phrase for each thing that a migration would change in a save that it accepts.

    Only what is new or keeps its name is covered, since `diff` is not told of any renames.
    """
    old = model_of(old_rules)
    new = model_of(new_rules)

    old_resources = dict(zip(old.resource_names, old.kinds[_DEFAULT_KIND].resources, strict=True))
    new_resources = dict(zip(new.resource_names, new.kinds[_DEFAULT_KIND].resources, strict=True))
    for name, resource in new_resources.items():
        if name not in old_resources:
            yield f"start {name!r} at each kind's spawn level, unless it is a renamed resource"
        elif old_resources[name].per_actor_max and not resource.per_actor_max:
            yield f"drop own maximums of {name!r}"

    if changes_tick_rate(old, new):
        rates = f"{old.ticks_per_second} to {new.ticks_per_second}"
        exception = ", but no count on a clock" if old.clock_names or new.clock_names else ""
        yield f"scale every timer from {rates} ticks a second{exception}"

    yield from _describe_effect_adjustments(old, new)

    old_attacker_count = old.attackers.count if old.attackers else 0
    new_attacker_count = new.attackers.count if new.attackers else 0
    if new_attacker_count < old_attacker_count:
        yield f"cut each list of attackers to {new_attacker_count}"


def _describe_effect_adjustments(old: Model, new: Model) -> Iterator[str]:
    """Yield what a migration would do to running instances of the effects that both rules have."""
    old_effects = _effects_by_name(old)
    for name, after in _effects_by_name(new).items():
        if name not in old_effects:
            continue
        before = old_effects[name]

        if after.pulse:
            if not before.pulse or before.pulse.action != after.pulse.action:
                yield f"start the pulse of {name!r} afresh"
            elif before.pulse.amount != after.pulse.amount and not after.needs_amount():
                yield f"change a running {name!r} of {before.pulse.amount} to {after.pulse.amount}"

        lasts_forever = after.ticks == new.limit
        if after.clock != before.clock and not lasts_forever:
            yield f"cut the count of {name!r} to {after.ticks}, since it has moved to another clock"
        if after.instances < before.instances:
            yield f"keep the {after.instances} of each actor's {name!r} with most time left"
        if after.max_stacks < before.max_stacks:
            yield f"cut the stacks of {name!r} to {after.max_stacks}"
        if before.keep and not after.keep:
            yield f"end {name!r} on those who are down"
        if before.maximums(old.resource_names) != after.maximums(new.resource_names):
            yield f"lower levels wherever {name!r} now adds less to a maximum"
