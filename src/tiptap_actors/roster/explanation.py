"""An `Explanation` says why a hit would do what it does.

The kernel works the hit out without changing anything (`_kernel/explaining.py`), and returns only
numbers. This module gives those numbers their names.
"""

from fractions import Fraction
from typing import NamedTuple

from tiptap_actors._kernel import constants
from tiptap_actors.roster.hit import Hit
from tiptap_actors.roster.tables.vocabulary import RELATIONS
from tiptap_actors.rules.model import Damage, Model

# The values of `stopped_by`, as the kernel numbers them
_REASONS = None, "amount", "stale", "down", "protected", "source", "relation", "kind", "effect"
# For the other reasons, the text is "blocked".
_REASON_TEXTS = {
    "amount": "there is no damage",
    "stale": "the target is gone",
    "down": "the target is down",
    "protected": "the target is protected",
    "source": "the source is down or gone",
}
_NUMBERS_PER_FACTOR = 3


class Explanation(NamedTuple):
    """What a hit would do and why, from `roster.explain`. `str()` gives a line for a combat log.

    hit          The Hit that the call would return.
    stopped_by   None if the hit lands. Otherwise the first reason that applies: "amount", "stale",
                 "down", "protected", "source", "relation", "kind" or "effect".
    factors      A `(name, Fraction)` for each multiplier that counts and is not 1, with 0 for one
                 that blocks. The names are of the relation, the kind, the target's effects, the
                 source's, and what resists. It is empty if the hit stopped before "relation".
    absorbed_by  A `(resource, amount)` for each layer that took any damage.
    flat         What flat armour took off.
    amount       The amount that `explain` was given.
    damage_type  The name of the damage type that it was given.
    damage       The product of the amount and the factors, rounded and held within its limits.
    life         The name of the life resource.
    """

    hit: Hit
    stopped_by: str | None
    factors: tuple[tuple[str, Fraction], ...]
    absorbed_by: tuple[tuple[str, int], ...]
    flat: int
    amount: int
    damage_type: str
    damage: int
    life: str

    def __str__(self) -> str:
        product = str(self.amount)
        if self.damage_type != "default":
            product += f" {self.damage_type}"
        for name, factor in self.factors:
            product += f" x {factor} ({name})"
        if self.stopped_by:
            return f"{product}; {_REASON_TEXTS.get(self.stopped_by, 'blocked')}"
        if self.factors or self.damage != self.amount:
            product += f" = {self.damage}"

        parts = [product]
        for resource, amount in self.absorbed_by:
            parts.append(f"{resource} took {amount}")
        if self.flat:
            parts.append(f"flat armour took {self.flat}")
        parts.append(f"{self.life} lost {self.hit.dealt - self.hit.absorbed}")
        if self.hit.killed:
            parts.append("killed")
        return "; ".join(parts)


class Explainer:
    """Makes explanations under one set of rules."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def explain(
        self,
        amount: int,
        damage_type: int,
        reason: int,
        kind: int = 0,
        factors: tuple[int, ...] = (),
        outcome: tuple[int, int, int, int] = (0, 0, 0, 0),
        losses: tuple[int, ...] = (0, 0),
    ) -> Explanation:
        """Return the explanation of the numbers that `_kernel.explain` gave.

        The kernel leaves out the later arguments if the hit stopped before it got to them. `kind`
        is the target's. `losses` has the damage, what flat armour took, and what each layer took.
        """
        rule = self.model.kinds[kind].damage[damage_type]
        dealt, absorbed, overkill, killed = outcome
        damage, flat, *layer_losses = losses
        # A hit that was stopped has no losses of layers, so the two lengths may differ.
        layers = zip(rule.absorb, layer_losses, strict=False)
        return Explanation(
            hit=Hit(dealt, absorbed, overkill, bool(killed)),
            stopped_by=_REASONS[reason],
            factors=self._name_factors(factors, kind, rule),
            absorbed_by=tuple((layer.resource, loss) for layer, loss in layers if loss),
            flat=flat,
            amount=amount,
            damage_type=self.model.damage_type_names[damage_type],
            damage=damage,
            life=self.model.resource_names[constants.LIFE],
        )

    def _name_factors(
        self, factors: tuple[int, ...], kind: int, rule: Damage
    ) -> tuple[tuple[str, Fraction], ...]:
        """Return each factor that is not 1, with the name of what it comes from.

        `factors` has a numerator, a denominator and an origin for each. The first origin is a
        relation, and each later one is an effect's number, FROM_KIND or FROM_RESIST.
        """
        named = []
        for start in range(0, len(factors), _NUMBERS_PER_FACTOR):
            numerator, denominator, origin = factors[start : start + _NUMBERS_PER_FACTOR]
            is_blocked = denominator == 0
            if numerator == denominator and not is_blocked:
                continue

            if start == 0:
                name = RELATIONS[origin]
            elif origin == constants.FROM_KIND:
                name = self.model.kind_names[kind]
            elif origin == constants.FROM_RESIST and rule.resist:
                name = rule.resist.stat or rule.resist.resource or ""
            else:
                name = self.model.effect_names[origin]
            named.append((name, Fraction(0) if is_blocked else Fraction(numerator, denominator)))
        return tuple(named)
