"""Given two rule files, `diff` lists the values that differ, and what a migration would do."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tiptap_actors import Rules
from tiptap_actors.roster.saves import renaming
from tiptap_actors.roster.saves.migration import changes_tick_rate
from tiptap_actors.rules import writing
from tiptap_actors.rules.model import Model
from tiptap_actors.rules.rules import model_of
from tiptap_actors.rules.values import Path, dotted

_SAVES_THAT_USE = {
    "resources": "every save, for the resource",
    "kinds": "an actor of the kind",
    "effects": "an actor with the running effect",
    "stats": "an actor with its own base of the stat",
}


class Change(NamedTuple):
    """A value of None is absent."""

    key: str
    left: object
    right: object


def changes(old: Model, new: Model) -> Iterator[Change]:
    """A kind's change is left out where it is just the top level's."""
    shared = list(_between(_of_kind(old, 0), _of_kind(new, 0), ()))
    for path, left, right in (*shared, *_between(_effects(old), _effects(new), ("effects",))):
        yield Change(dotted(path), left, right)
    was, now = ({name: at for at, name in enumerate(each.kind_names)} for each in (old, new))
    for kind in sorted((was.keys() | now.keys()) - {"default"}):
        if kind not in was or kind not in now:
            yield Change(
                dotted(("kinds", kind)), *("present" if kind in k else None for k in (was, now))
            )
            continue
        for change in _between(_of_kind(old, was[kind]), _of_kind(new, now[kind]), ()):
            if change not in shared:
                yield Change(dotted(("kinds", kind, *change[0])), *change[1:])


def _of_kind(model: Model, kind: int) -> dict[str, Any]:
    defaults = {"bits": 16, "clocks": [], "taken": 1, "stats": {}, "game": {}}
    return defaults | writing.of_kind(model, kind) | {"immune": list(model.kinds[kind].immune)}


def _effects(model: Model) -> dict[str, Any]:
    pairs = zip(model.effect_names, model.effects, strict=True)
    defaults = {"stats": {}, "expires": "all"}
    return {name: defaults | writing.of_effect(effect, model) for name, effect in pairs}


def _between(left: Any, right: Any, path: Path) -> Iterator[tuple[Path, object, object]]:
    if isinstance(left, dict) and isinstance(right, dict):
        for key in left | right:
            yield from _between(left.get(key), right.get(key), (*path, key))
    elif left is None or right is None:  # a whole table would not fit in a cell
        left, right = ("present" if isinstance(each, dict) else each for each in (left, right))
        yield path, left, right
    elif repr(left) != repr(right):  # the game can tell 1 from 1.0
        yield path, left, right


def names_to_rename(old: Rules, new: Rules) -> dict[str, list[str]]:
    """Return, by sort, the old names that the new rules lack. `renamed` must account for them."""
    gone = {}
    for sort in renaming.SORTS:
        known = set(getattr(new, sort))
        gone[sort] = [name for name in getattr(old, sort) if name not in known]
    return gone


def refusals(old_rules: Rules, new_rules: Rules) -> Iterator[str]:
    """Yield each sort of save that a migration would refuse."""
    old = model_of(old_rules)
    new = model_of(new_rules)
    for sort, names in names_to_rename(old_rules, new_rules).items():
        for name in names:
            yield f"{_SAVES_THAT_USE[sort]} {name!r}, unless it is in renamed"
    old_effects = dict(zip(old.effect_names, old.effects, strict=True))
    for name, effect in zip(new.effect_names, new.effects, strict=True):
        if effect.needs_amount() and name in old_effects and not old_effects[name].needs_amount():
            yield (
                f'an actor with the running effect {name!r}, which now takes an "amount"; keep the '
                "effect as it was, and give the new effect a new name"
            )
    if new.limit < old.limit:
        yield f"a level, an amount or a time above {new.limit}"
    if old.ticks_per_second and new.ticks_per_second and changes_tick_rate(old, new):
        most_seconds = new.limit // new.ticks_per_second
        if most_seconds < old.limit // old.ticks_per_second:
            yield (
                f"a timer of more than {most_seconds} seconds, which does not fit in {new.bits} "
                f"bits at {new.ticks_per_second} ticks a second"
            )
    life = new.resource_names[0]
    if life != old.resource_names[0] and life in old.resource_names:
        yield f"an actor whom the move of life to {life!r} would kill or revive"


def adjustments(old_rules: Rules, new_rules: Rules) -> Iterator[str]:
    """Yield what a migration would do to the things that keep their names, and to new ones."""
    old = model_of(old_rules)
    new = model_of(new_rules)
    before = dict(zip(old.resource_names, old.kinds[0].resources, strict=True))
    for name, rule in zip(new.resource_names, new.kinds[0].resources, strict=True):
        if name not in before:
            yield f"start {name!r} at each kind's spawn level, unless it is a renamed resource"
        elif before[name].per_actor_max and not rule.per_actor_max:
            yield f"drop own maximums of {name!r}"
    if changes_tick_rate(old, new):
        rates = f"{old.ticks_per_second} to {new.ticks_per_second}"
        exception = ", but no count on a clock" if old.clock_names or new.clock_names else ""
        yield f"scale every timer from {rates} ticks a second{exception}"
    yield from _of_effects(old, new)
    if old.attackers and (not new.attackers or new.attackers.count < old.attackers.count):
        yield f"cut each list of attackers to {new.attackers.count if new.attackers else 0}"


def _of_effects(old: Model, new: Model) -> Iterator[str]:
    effects = dict(zip(old.effect_names, old.effects, strict=True))
    for name, now in zip(new.effect_names, new.effects, strict=True):
        was = effects.get(name, now)
        if now.pulse and (not was.pulse or was.pulse.action != now.pulse.action):
            yield f"start the pulse of {name!r} afresh"
        elif (
            now.pulse
            and was.pulse
            and now.pulse.amount != was.pulse.amount
            and not now.needs_amount()
        ):
            yield f"change a running {name!r} of {was.pulse.amount} to {now.pulse.amount}"
        if now.clock != was.clock and now.ticks != new.limit:
            yield f"cut the count of {name!r} to {now.ticks}, since it has moved to another clock"
        if now.instances < was.instances:
            yield f"keep the {now.instances} of each actor's {name!r} with most time left"
        if now.max_stacks < was.max_stacks:
            yield f"cut the stacks of {name!r} to {now.max_stacks}"
        if was.keep and not now.keep:
            yield f"end {name!r} on those who are down"
        if name in effects and was.maximums(old.resource_names) != now.maximums(new.resource_names):
            yield f"lower levels wherever {name!r} now adds less to a maximum"
