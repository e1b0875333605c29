"""This module turns the rules of regen and decay into the kernel's tables."""

from typing import NamedTuple

from tiptap_actors._kernel import bits
from tiptap_actors._kernel.records import Drift
from tiptap_actors.roster.layout import Layout, of_each_kind
from tiptap_actors.rules.model import Decay, Model, Regen

_DIRECTIONS = "regen", "decay"  # as bits.REGEN and bits.DECAY


class _Pace(NamedTuple):
    """One kind's drift, in the order of the columns `paces`."""

    period: int = 1
    amount: int = 0
    numerator: int = 0
    denominator: int = 1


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
        start, differs = len(self.periods), len(set(paces)) > 1
        self.periods += sorted({pace.period for pace in paces if pace.amount or pace.numerator})
        self.drifts.append(
            Drift(
                periods_start=start,
                periods_stop=len(self.periods),
                carry_slot=rates.index(name) if name in rates else bits.NONE,
                pace_slot=len(self.columns) if differs else bits.NONE,
                amount=paces[0].amount,
                numerator=paces[0].numerator,
                denominator=paces[0].denominator,
            )
        )
        if differs:
            for field in _Pace._fields if name in rates else _Pace._fields[: bits.PACE_NUMERATOR]:
                self.columns[f"{name}.{field}"] = tuple(getattr(pace, field) for pace in paces)


def _pace(drift: Regen | Decay | None) -> _Pace:
    if drift is None:
        return _Pace()
    if drift.rate is None:
        return _Pace(drift.every_ticks, drift.amount)
    numerator, denominator = drift.rate
    return _Pace(1, *divmod(numerator, denominator), denominator)
