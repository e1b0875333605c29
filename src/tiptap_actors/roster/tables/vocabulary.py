"""A `Vocabulary` has the names and numbers that a roster's calls accept under a game's rules.

Single calls and batches check their arguments with the same vocabulary, so they raise the same
errors. The ranges that do not depend on the rules, such as that of teams, are in `_arguments`.

The error for an unknown name, such as a misspelt damage type, is raised by `_arguments.Choice`, and
ends with the text of `_names.describe_choices`. `_numba/arguments.py` words the same error for a
literal name in a Numba function.
"""

import functools

import numpy as np

from tiptap_actors import _arguments
from tiptap_actors.errors import RulesError
from tiptap_actors.roster.tables.regen import refuse_long_steps
from tiptap_actors.rules import times
from tiptap_actors.rules.model import Model

RELATIONS = "enemy", "ally", "self"  # as the kernel numbers them


@functools.lru_cache(maxsize=256)
def _parse_time(time: str, units: times.Units, least: int) -> int:
    """Return the ticks in a time.

    Raises TypeError if the text is no time at all, and ValueError if it is a time that will not do.
    """
    try:
        return times.ticks_in_call(time, units, least)
    except RulesError as error:
        error_type = ValueError if times.TIME.fullmatch(time) else TypeError
        raise error_type(str(error)) from None


class Vocabulary:
    """Checks the arguments of calls against one set of rules.

    Each `Choice` or `Values` here has a method `number`, which returns an argument as the kernel's
    integer, or raises. The methods below take such integers, and check what else a call needs.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

        # Arguments that are a name, or the position of one
        self.resources = _arguments.Choice(model.resource_names)
        self.kinds = _arguments.Choice(model.kind_names)
        self.kinds_or_none = _arguments.ChoiceOrNone(model.kind_names)
        self.damage_types = _arguments.Choice(model.damage_type_names)
        self.effects = _arguments.Choice(model.effect_names)
        self.stats = _arguments.Choice(model.stat_names)
        self.clocks = _arguments.Choice(model.clock_names)

        # Arguments that are a level, an amount or a count of ticks
        self.amounts = _arguments.Values(0, model.limit)
        self.amounts_or_none = _arguments.ValuesOrNone(0, model.limit)
        self.positive_or_none = _arguments.ValuesOrNone(1, model.limit)

        # By effect: whether `apply` must be given an amount, whether it may be, whether the effect
        # remembers its source, and the units in which its times are read
        effects = model.effects
        self.needs_amount = tuple([effect.needs_amount() for effect in effects])
        self.takes_amount = tuple(
            [bool(effect.pulse) or effect.needs_amount() for effect in effects]
        )
        self.has_sources = tuple([bool(effect.pulse) or effect.instances > 1 for effect in effects])
        self.units = tuple([times.units_of(effect, model) for effect in effects])
        self.any_needs_amount = any(self.needs_amount)

        # By resource. No kind can change `per_actor_max`.
        self.has_own_maximums = tuple([rule.per_actor_max for rule in model.kinds[0].resources])

        # For the results of batches
        self.kind_names = np.array(model.kind_names, np.str_)
        self.effect_names = np.array(model.effect_names, np.str_)

    def require_own_maximums(self, resource: int) -> None:
        """Raise ValueError unless `set_maximum` may be used on the resource."""
        if not self.has_own_maximums[resource]:
            name = self.resources.names[resource]
            raise ValueError(
                f"resource is {name!r}; set_maximum needs one with per_actor_max = true"
            )

    def check_amount(self, effect: int, is_given: bool, may_be_unused: bool) -> None:
        """Raise ValueError if `apply` lacks an amount that the effect needs, or has a useless one.

        A batch of several effects sets `may_be_unused`, since only some may have a use for amounts.
        """
        if is_given and not (may_be_unused or self.takes_amount[effect]):
            name = self.effects.names[effect]
            raise ValueError(
                f'amount is given, but {name!r} has no pulse and no "amount" to use it'
            )
        if not is_given and self.needs_amount[effect]:
            name = self.effects.names[effect]
            raise ValueError(f'amount is missing; {name!r} needs one, since its rule has "amount"')

    def require_sources(self, effect: int) -> None:
        """Raise ValueError unless the effect remembers its sources, as `remove(source=)` needs."""
        if not self.has_sources[effect]:
            name = self.effects.names[effect]
            raise ValueError(
                f"source is given, but {name!r} has none; that takes a pulse or several instances"
            )

    def refuse_steps_by_elapsed(self) -> None:
        """Raise ValueError if some regen or decay keeps time by the roster's `elapsed`."""
        every_kind = range(len(self.model.kinds))
        refuse_long_steps(self.model, every_kind, longest=1, call="tick(actors)")

    def ticks_in(self, time: str, effect: int, least: int) -> int:
        """Return the ticks in a time such as "800ms", read as in the effect's own rule."""
        return _parse_time(time, self.units[effect], least)
