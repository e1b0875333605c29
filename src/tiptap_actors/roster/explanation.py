"""An `Explanation` says why a hit would do what it does. This module names the kernel's numbers."""

from fractions import Fraction
from typing import NamedTuple

from tiptap_actors._kernel import constants
from tiptap_actors.roster.hit import Hit
from tiptap_actors.roster.tables.vocabulary import RELATIONS
from tiptap_actors.rules.model import Model

# As the kernel numbers them
_REASONS = None, "amount", "stale", "down", "protected", "source", "relation", "kind", "effect"
_WORDS = {
    "amount": "there is no damage",
    "stale": "the target is gone",
    "down": "the target is down",
    "protected": "the target is protected",
    "source": "the source is down or gone",
}


class Explanation(NamedTuple):
    """What `roster.explain` gives. `str()` makes it a line for a combat log.

    hit          The Hit that the call would return.
    stopped_by   None, or the first that applies of "amount", "stale", "down", "protected",
                 "source", "relation", "kind" and "effect".
    factors      A `(name, Fraction)` for each multiplier that counts and is not 1, with 0 for one
                 that blocks. The names are of the relation, the kind, the target's effects, the
                 source's, and what resists. It is empty if the hit stopped before "relation".
    absorbed_by  A `(resource, amount)` for each layer that took any.
    flat         What flat armour took off.
    amount       The argument, as is `damage_type`.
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
        typed = "" if self.damage_type == "default" else f" {self.damage_type}"
        text = f"{self.amount}{typed}" + "".join(f" x {n} ({name})" for name, n in self.factors)
        if self.stopped_by:
            return f"{text}; {_WORDS.get(self.stopped_by, 'blocked')}"
        parts = [f"{text} = {self.damage}" if self.factors or self.damage != self.amount else text]
        parts += [f"{resource} took {amount}" for resource, amount in self.absorbed_by]
        parts += [f"flat armour took {self.flat}"] if self.flat else []
        parts.append(f"{self.life} lost {self.hit.dealt - self.hit.absorbed}")
        return "; ".join([*parts, "killed"] if self.hit.killed else parts)


class Explainer:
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
        """`factors` has a numerator, a denominator and an origin for each, the relation's first.

        `losses` has the damage, what flat armour took, and what each layer took.
        """
        model = self.model
        rule = model.kinds[kind].damage[damage_type]
        others = {constants.FROM_KIND: model.kind_names[kind]}
        if rule.resist:
            others[constants.FROM_RESIST] = rule.resist.stat or rule.resist.resource or ""
        named = []
        for at in range(0, len(factors), 3):
            numerator, denominator, origin = factors[at : at + 3]
            if numerator != denominator or not denominator:
                names = model.effect_names if at else RELATIONS
                name = others[origin] if origin < 0 else names[origin]
                named.append((name, Fraction(numerator, denominator or 1)))
        damage, flat, *absorbed = losses
        layers = zip(rule.absorb, absorbed, strict=False)
        return Explanation(
            hit=Hit(*outcome[:3], bool(outcome[3])),
            stopped_by=_REASONS[reason],
            factors=tuple(named),
            absorbed_by=tuple((layer.resource, took) for layer, took in layers if took),
            flat=flat,
            amount=amount,
            damage_type=model.damage_type_names[damage_type],
            damage=damage,
            life=model.resource_names[0],
        )
