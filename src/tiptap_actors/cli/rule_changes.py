"""Given two rule files, `diff` lists the values that differ, and what a migration would do."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tiptap_actors import Roster, Rules, SnapshotError
from tiptap_actors.rules import writing
from tiptap_actors.rules.model import Model
from tiptap_actors.rules.rules import model_of
from tiptap_actors.rules.values import Path, dotted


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
    defaults = {"bits": 16, "taken": 1, "stats": {}, "game": {}}
    return defaults | writing.of_kind(model, kind) | {"immune": list(model.kinds[kind].immune)}


def _effects(model: Model) -> dict[str, Any]:
    pairs = zip(model.effect_names, model.effects, strict=True)
    return {name: {"stats": {}} | writing.of_effect(effect, model) for name, effect in pairs}


def _between(left: Any, right: Any, path: Path) -> Iterator[tuple[Path, object, object]]:
    if isinstance(left, dict) and isinstance(right, dict):
        for key in left | right:
            yield from _between(left.get(key), right.get(key), (*path, key))
    elif left is None or right is None:  # a whole table would not fit in a cell
        left, right = ("present" if isinstance(each, dict) else each for each in (left, right))
        yield path, left, right
    elif repr(left) != repr(right):  # the game can tell 1 from 1.0
        yield path, left, right


def refusals(old: Rules, new: Rules) -> Iterator[str]:
    """Why a save might not open. Where it can, this asks a real migration."""
    saved = Roster(old, 1)
    saved.spawn()
    try:
        Roster(new, 1).restore(saved.snapshot(), migrate=True)
    except SnapshotError as error:
        if not str(error).startswith("life was"):  # which depends on the actor; see below
            yield f"every save, because {error}"
    for kind in sorted(set(old.kinds) - set(new.kinds)):
        yield f"an actor of kind {kind!r}, unless renamed gives it another"
    if new.limit < old.limit:
        yield f"a level, an amount or a time above {new.limit}"
    if old.resources[0] != new.resources[0] and new.resources[0] in old.resources:
        yield f"an actor whom the move of life to {new.resources[0]!r} would kill or revive"


def adjustments(old_rules: Rules, new_rules: Rules) -> Iterator[str]:
    """What a migration would do to saved actors, with nothing renamed."""
    old, new = model_of(old_rules), model_of(new_rules)
    for sort, was, now in (
        ("the level of", old.resource_names, new.resource_names),
        ("the running effect", old.effect_names, new.effect_names),
        ("own bases of", old.stat_names, new.stat_names),
    ):
        yield from (f"drop {sort} {name!r}" for name in sorted(set(was) - set(now)))
    before = dict(zip(old.resource_names, old.kinds[0].resources, strict=True))
    for name, rule in zip(new.resource_names, new.kinds[0].resources, strict=True):
        if name not in before:
            yield f"start {name!r} at each kind's spawn level"
        elif before[name].per_actor_max and not rule.per_actor_max:
            yield f"drop own maximums of {name!r}"
    if old.ticks_per_second and new.ticks_per_second not in (None, old.ticks_per_second):
        rates = f"{old.ticks_per_second} to {new.ticks_per_second}"
        yield f"scale every timer from {rates} ticks a second"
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
        if now.instances < was.instances:
            yield f"keep the {now.instances} of each actor's {name!r} with most time left"
        if now.max_stacks < was.max_stacks:
            yield f"cut the stacks of {name!r} to {now.max_stacks}"
        if was.keep and not now.keep:
            yield f"end {name!r} on those who are down"
        if name in effects and was.maximums(old.resource_names) != now.maximums(new.resource_names):
            yield f"lower levels wherever {name!r} now adds less to a maximum"
