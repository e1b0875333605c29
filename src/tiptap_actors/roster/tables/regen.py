"""This module turns the rules of regen and decay into the kernel's tables.

A rule gives either *steps*, such as 3 points every 20 ticks, or a `rate`, such as 7/2 points a
tick. The kernel treats both as a `_Rate`: whole points and a fraction, paid once in each period.

Each resource has one record for its regen, and one for its decay. If all kinds have the same rate,
the record holds it. Otherwise each row keeps a copy of its kind's rate in a derived column, because
the kernel's loop could not be vectorised if it looked up kinds.

Steps keep time by the roster's `elapsed`, and not by the actor. So a call that runs ticks apart
from `elapsed` could give an actor every step or none. Such a call uses `refuse_long_steps`.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from tiptap_actors._kernel import constants
from tiptap_actors._kernel.records import RegenRule
from tiptap_actors.roster.memory.layout import Layout, rules_by_kind, slot_number
from tiptap_actors.rules.model import Decay, Model, Regen
from tiptap_actors.rules.values import format_path

_DIRECTIONS = "regen", "decay"  # in the order of constants.REGEN and constants.DECAY
_SECONDS_IN = {"s": 1, "min": 60, "h": 3600, "d": 86400}


class _Rate(NamedTuple):
    """`amount + numerator / (numerator + complement)` points, once in every `period` ticks.

    The *complement* is the fraction's denominator minus its numerator. `_kernel/regen.py` explains
    why the kernel takes that in place of the denominator.
    """

    period: int = 1
    amount: int = 0
    numerator: int = 0
    complement: int = 1


def _rate_of(rule: Regen | Decay | None) -> _Rate:
    """Return a rule of regen or decay as a `_Rate`. With no rule, the rate is 0."""
    if rule is None:
        return _Rate()
    if rule.rate is None:
        return _Rate(period=rule.every_ticks, amount=rule.amount)
    amount, numerator = divmod(rule.rate.numerator, rule.rate.denominator)
    return _Rate(amount=amount, numerator=numerator, complement=rule.rate.denominator - numerator)


class RegenTables:
    """The kernel's tables of regen and decay.

    records       For each resource, the record of its regen and then that of its decay.
    periods       The distinct periods of each record's kinds. A record has a range of this list.
    rate_columns  Each slot of the derived column of rates, such as "mana.regen.amount", with its
                  value for each kind.
    """

    def __init__(self, model: Model, layout: Layout) -> None:
        self.records: list[RegenRule] = []
        self.periods: list[int] = []
        self.rate_columns: dict[str, tuple[int, ...]] = {}

        carry_slots = layout.carry_slots()
        for resource in model.resource_names:
            rules = rules_by_kind(model, resource)
            for direction in _DIRECTIONS:
                name = f"{resource}.{direction}"
                rates = [_rate_of(getattr(rule, direction)) for rule in rules]
                self._add_record(name, rates, slot_number(name, carry_slots))

    def _add_record(self, name: str, rates: list[_Rate], carry_slot: int) -> None:
        """Add the record of one resource's regen or decay, given its rate for each kind."""
        periods = sorted({rate.period for rate in rates if rate.amount or rate.numerator})
        period_slot = constants.NONE
        if len(periods) > 1:
            period_slot = self._add_rate_columns(name, rates, ["period"])

        rate_slot = constants.NONE
        if len(set(rates)) > 1:
            fields = ["amount"]  # in the order of the kernel's constants, from RATE_AMOUNT on
            if carry_slot != constants.NONE:
                fields += ["numerator", "complement"]
            rate_slot = self._add_rate_columns(name, rates, fields)

        self.records.append(
            RegenRule(
                periods_start=len(self.periods),
                periods_stop=len(self.periods) + len(periods),
                carry_slot=carry_slot,
                period_slot=period_slot,
                rate_slot=rate_slot,
                amount=rates[0].amount,
                numerator=rates[0].numerator,
                complement=rates[0].complement,
            )
        )
        self.periods += periods

    def _add_rate_columns(self, name: str, rates: list[_Rate], fields: list[str]) -> int:
        """Add a slot for each of these fields of `_Rate`, and return the number of the first."""
        first_slot = len(self.rate_columns)
        for field in fields:
            self.rate_columns[f"{name}.{field}"] = tuple(getattr(rate, field) for rate in rates)
        return first_slot


def refuse_long_steps(model: Model, kinds: Iterable[int], longest: int, call: str) -> None:
    """Raise ValueError if one of these kinds has regen or decay in steps of over `longest` ticks.

    The message begins with `call`, which names what cannot be used under such rules. It shows the
    `rate` to write in place of the steps.
    """
    for kind in kinds:
        for resource, rule in enumerate(model.kinds[kind].resources):
            for direction in _DIRECTIONS:
                step = getattr(rule, direction)
                if step and step.amount and step.every_ticks > longest:
                    raise _long_steps_error(model, kind, resource, direction, call)


def _long_steps_error(
    model: Model, kind: int, resource: int, direction: str, call: str
) -> ValueError:
    """Return the error of `refuse_long_steps` for one rule, with its path in the rule file."""
    step = getattr(model.kinds[kind].resources[resource], direction)
    default_step = getattr(model.kinds[0].resources[resource], direction)
    path: tuple[str, ...] = ("resources", model.resource_names[resource], direction)
    if step != default_step:  # the rule file has it under the kind
        path = ("kinds", model.kind_names[kind], *path)

    rate = _spell_rate(Fraction(step.amount, step.every_ticks), model.ticks_per_second)
    return ValueError(
        f"{call} cannot keep count of {format_path(path)}, which comes in steps of "
        f'{step.every_ticks} ticks; write rate = "{rate}" there, in place of amount '
        "and every_ticks"
    )


def _spell_rate(points_a_tick: Fraction, ticks_per_second: int | None) -> str:
    """Return the rate as whole points in the shortest unit of time, or else as points a tick."""
    if ticks_per_second:
        for unit, seconds in _SECONDS_IN.items():
            points = points_a_tick * ticks_per_second * seconds
            if points.denominator == 1:
                return f"{points}/{unit}"
    return str(points_a_tick)
