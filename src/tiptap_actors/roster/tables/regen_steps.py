"""Regen and decay with `every_ticks` keep time by the roster's clock, and not by the actor's.

So a call that runs ticks apart from that clock could give an actor every step or none. Such a call
refuses those rules with the message made here, which shows the `rate` to write in their place.
"""

from collections.abc import Iterable
from fractions import Fraction

from tiptap_actors.rules.model import Model
from tiptap_actors.rules.values import dotted

_SECONDS_IN = {"s": 1, "min": 60, "h": 3600, "d": 86400}


def refuse_long_steps(model: Model, kinds: Iterable[int], longest: int, call: str) -> None:
    """Raise ValueError if one of these kinds has regen or decay in steps of over `longest` ticks.

    `call` begins the message, and names what cannot be used under such rules.
    """
    for kind in kinds:
        for number, rule in enumerate(model.kinds[kind].resources):
            for key in ("regen", "decay"):
                step = getattr(rule, key)
                if not step or not step.amount or step.every_ticks <= longest:
                    continue
                path: tuple[str, ...] = ("resources", model.resource_names[number], key)
                if step != getattr(model.kinds[0].resources[number], key):
                    path = ("kinds", model.kind_names[kind], *path)
                rate = _spell_rate(Fraction(step.amount, step.every_ticks), model.ticks_per_second)
                raise ValueError(
                    f"{call} cannot keep count of {dotted(path)}, which comes in steps of "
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
