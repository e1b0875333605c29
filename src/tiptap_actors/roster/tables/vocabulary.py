"""A `Vocabulary` has the names and numbers that a roster's calls accept under a game's rules."""

import functools

import numpy as np

from tiptap_actors import _arguments
from tiptap_actors.errors import RulesError
from tiptap_actors.roster.tables.regen_steps import refuse_long_steps
from tiptap_actors.rules import times
from tiptap_actors.rules.model import Model

RELATIONS = "enemy", "ally", "self"  # as the kernel numbers them


@functools.lru_cache(maxsize=256)
def _ticks_in(time: str, units: times.Units, low: int) -> int:
    try:
        return times.ticks_in_call(time, units, low)
    except RulesError as error:
        raise (ValueError if times.TIME.fullmatch(time) else TypeError)(str(error)) from None


class Vocabulary:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.resources = _arguments.Choice(model.resource_names)
        self.kinds = _arguments.Choice(model.kind_names)
        self.kinds_or_none = _arguments.ChoiceOrNone(model.kind_names)
        self.damage_types = _arguments.Choice(model.damage_type_names)
        self.effects = _arguments.Choice(model.effect_names)
        self.stats = _arguments.Choice(model.stat_names)
        self.clocks = _arguments.Choice(model.clock_names)
        self.amounts = _arguments.Values(0, model.limit)
        self.amounts_or_none = _arguments.ValuesOrNone(0, model.limit)
        self.positive_or_none = _arguments.ValuesOrNone(1, model.limit)
        self.needs_amount = tuple([effect.needs_amount() for effect in model.effects])
        self.any_needs_amount = any(self.needs_amount)
        self.takes_amount = tuple([bool(e.pulse or e.needs_amount()) for e in model.effects])
        self.has_sources = tuple([bool(e.pulse or e.instances > 1) for e in model.effects])
        self.units = tuple([times.units_of(effect, model) for effect in model.effects])
        self.kind_names = np.array(model.kind_names, np.str_)
        self.effect_names = np.array(model.effect_names, np.str_)
        self.has_own_maximums = tuple([rule.per_actor_max for rule in model.kinds[0].resources])

    def require_own_maximums(self, resource: int) -> None:
        if not self.has_own_maximums[resource]:
            name = self.resources.names[resource]
            raise ValueError(
                f"resource is {name!r}; set_maximum needs one with per_actor_max = true"
            )

    def check_amount(self, effect: int, is_given: bool, may_be_unused: bool) -> None:
        if is_given and not (may_be_unused or self.takes_amount[effect]):
            name = self.effects.names[effect]
            raise ValueError(
                f'amount is given, but {name!r} has no pulse and no "amount" to use it'
            )
        if not is_given and self.needs_amount[effect]:
            name = self.effects.names[effect]
            raise ValueError(f'amount is missing; {name!r} needs one, since its rule has "amount"')

    def require_sources(self, effect: int) -> None:
        if not self.has_sources[effect]:
            name = self.effects.names[effect]
            raise ValueError(
                f"source is given, but {name!r} has none; that takes a pulse or several instances"
            )

    def refuse_steps_by_elapsed(self) -> None:
        """Raise ValueError if some regen or decay keeps time by the roster's `elapsed`."""
        refuse_long_steps(self.model, range(len(self.model.kinds)), 1, "tick(actors)")

    def ticks_in(self, time: str, effect: int, low: int) -> int:
        """Return the ticks in a time such as "800ms", read as in the effect's own rule."""
        return _ticks_in(time, self.units[effect], low)
