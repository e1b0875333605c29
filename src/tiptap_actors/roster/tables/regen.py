"""This module turns the rules of regen and decay into the kernel's tables."""

from typing import NamedTuple

from tiptap_actors._kernel import constants
from tiptap_actors._kernel.records import Drift
from tiptap_actors.roster.memory.layout import Layout, of_each_kind, slot_of
from tiptap_actors.rules.model import Decay, Model, Regen

_DIRECTIONS = "regen", "decay"  # as constants.REGEN and constants.DECAY


class _Pace(NamedTuple):
    period: int = 1
    amount: int = 0
    numerator: int = 0
    complement: int = 1


class Drifts:
    def __init__(self, model: Model, layout: Layout) -> None:
        self.drifts: list[Drift] = []
        self.periods: list[int] = []
        self.columns: dict[str, tuple[int, ...]] = {}
        """Each field of a pace that needs a column, with its value for each kind."""
        for resource in model.resource_names:
            for direction in _DIRECTIONS:
                paces = [_pace(getattr(r, direction)) for r in of_each_kind(model, resource)]
                self._add(f"{resource}.{direction}", paces, layout.rates())

    def _add(self, name: str, paces: list[_Pace], rates: tuple[str, ...]) -> None:
        periods = sorted({pace.period for pace in paces if pace.amount or pace.numerator})
        period_slot = pace_slot = constants.NONE
        if len(periods) > 1:
            period_slot = self._add_columns(name, paces, "period")
        if len(set(paces)) > 1:
            fraction = ("numerator", "complement") if name in rates else ()
            pace_slot = self._add_columns(name, paces, "amount", *fraction)  # as constants.PACE_*
        self.drifts.append(
            Drift(
                periods_start=len(self.periods),
                periods_stop=len(self.periods) + len(periods),
                carry_slot=slot_of(name, rates),
                period_slot=period_slot,
                pace_slot=pace_slot,
                amount=paces[0].amount,
                numerator=paces[0].numerator,
                complement=paces[0].complement,
            )
        )
        self.periods += periods

    def _add_columns(self, name: str, paces: list[_Pace], *fields: str) -> int:
        """Returns the slot of the first."""
        for field in fields:
            self.columns[f"{name}.{field}"] = tuple(getattr(pace, field) for pace in paces)
        return len(self.columns) - len(fields)


def _pace(drift: Regen | Decay | None) -> _Pace:
    if drift is None:
        return _Pace()
    if drift.rate is None:
        return _Pace(drift.every_ticks, drift.amount)
    points, ticks = drift.rate
    amount, numerator = divmod(points, ticks)
    return _Pace(1, amount, numerator, ticks - numerator)
