"""Every call on an actor, and random arguments for it.

The tables give each call's parameters as *sorts*, such as "actor" or "ticks". To have the property
tests make a new call, add it to `RPG_CHANGES` or `RPG_READS`, and to the reference.
"""

import functools

import numpy as np
from roster.support.random_rpg import WIDER
from roster.support.random_rules import AMOUNTS, TICKS
from roster.support.reference.effects import has_sources, scales
from roster.support.reference.rulebook import named

from tiptap_actors import WORLD

# What each call takes. In a batch, lower case is a scalar or a column, and a capital is a scalar.
CHANGES = {
    "hit": "actor actor damage damage_type team_or_none",
    "apply": "actor actor Effect length_or_none amount_or_none team_or_none",
    "remove": "actor Effect",
    "drain": "actor Resource amount",
    "refill": "actor Resource amount amount_or_none",
    "spend": "actor Resource amount",
    "set_level": "actor Resource amount",
    "set_maximum": "actor Own maximum_or_none",
    "set_team": "actor team",
    "set_kind": "actor kind",
    "reset": "actor team_or_none kind_or_none",
    "begin_respawn": "actor ticks",
    "protect": "actor ticks",
    **dict.fromkeys(("kill", "revive", "unprotect", "despawn"), "actor"),
}
READS = {
    "relation": "actor actor team_or_none",
    **dict.fromkeys(("level", "maximum"), "actor Resource"),
    **dict.fromkeys(("remaining", "stacks"), "actor Effect"),
    **dict.fromkeys(("is_alive", "team", "countdown", "protection"), "actor"),
}
CALLS = {name: parameters.split() for name, parameters in (CHANGES | READS).items()}
RPG_CHANGES = CHANGES | {
    "apply": CHANGES["apply"] + " stacks",
    "remove": "actor Effect actor_or_none stacks_or_none",
    "set_stat": "actor Stat base_or_none",
    "set_remaining": "actor Effect ticks",
}
RPG_READS = READS | {
    "base_maximum": "actor Resource",
    "stat": "actor Stat",
    "base_stat": "actor Stat",
}
RPG_CALLS = {name: parameters.split() for name, parameters in (RPG_CHANGES | RPG_READS).items()}
FIGHTING = ("hit", "hit", "hit", "apply", "apply", "apply", "drain", "refill", "unprotect")


_resolved = functools.lru_cache(maxsize=4)(lambda rules: rules.resolved())


class Arguments:
    """Picks valid arguments under `rules`. Ids are mostly from `actors`, and some are `stale`."""

    def __init__(self, random, rules, actors, stale=(), calls=CALLS):
        self.random, self.ids = random, [*actors] * 4 + [*stale, WORLD]
        self.calls, self.rules, self.resolved = calls, rules, _resolved(rules)
        resources = self.resolved["resources"]
        own = [name for name, rule in resources.items() if rule["per_actor_max"]]
        self.options = {"Own": own, "team": (0, 1, 1, 2, 2, 255), "ticks": TICKS}
        self.options["length"] = (1, 2, 4, 9, 65534, 65535)
        for what in ("Resource", "Effect", "Stat", "kind", "damage_type"):
            names = getattr(rules, what.lower() + "s")
            numbers = [at for at, name in enumerate(names) if "filler" not in name]
            self.options[what] = [*(names[at] for at in numbers), *numbers]
        self.options["stacks"] = (1, 1, 1, 2, 3, 255)
        self.options["base"] = (0, -1, -2, 5, 40, -40, 100, 2**31 - 1, -(2**31))

    def possible(self, names):
        """Return those of the calls for which these rules have every sort of argument."""
        return [name for name in names if all(self.options.get(w, True) for w in self.calls[name])]

    def value(self, what):
        """Return a random argument of one sort, which may be larger under 32-bit rules."""
        value = self._narrow_value(what)
        is_wide = self.rules.limit > 65535 and what in ("amount", "maximum", "ticks", "length")
        return WIDER.get(value, value) if is_wide else value

    def _narrow_value(self, what):
        """Return a random argument of one sort, as for 16-bit rules."""
        random = self.random
        if what.endswith("_or_none"):
            return random.pick((None, self.value(what.removesuffix("_or_none"))))
        if what == "actor":
            return random.pick(self.ids)
        if what in self.options:
            return random.pick(self.options[what])
        if what == "damage" and random.below(12) == 0:
            return random.pick((65536, 2**31 - 1, random.below(2**31)))
        rare = random.pick((random.pick(AMOUNTS), random.below(65536)))
        amount = random.pick((rare, random.below(50), random.below(12)))
        return max(amount, 1) if what == "maximum" else amount

    def column(self, what, length):
        """Return a random argument of a batch: a scalar, or a list or array of this length."""
        if what[0].isupper() or self.random.below(3) == 0:
            return self.value(what)
        values = [self.value(what) for _ in range(length)]
        numeric = all(isinstance(value, int) for value in values)
        return np.array(values, np.int64) if numeric and self.random.below(2) else values

    def single(self, name):
        """Return random arguments for a single call."""
        return self.allowed(name, [self.value(what) for what in self.calls[name]])

    def batch(self, name, length):
        """Return random arguments for a batch of this length."""
        return self.allowed(name, [self.column(what, length) for what in self.calls[name]])

    def allowed(self, name, given):
        """Return the arguments, with an amount or a source only where the effect can take one."""
        if name == "apply":
            rule = self.resolved["effects"][named(self.rules.effects, given[2])]
            if scales(rule) and not isinstance(given[4], np.ndarray):
                many = isinstance(given[4], list)
                given[4] = [7 if n is None else n for n in given[4]] if many else given[4] or 7
            elif not (rule["pulse"] or scales(rule)):
                given[4] = None
        elif name == "remove" and len(given) > 2:
            rule = self.resolved["effects"][named(self.rules.effects, given[1])]
            given[2] = given[2] if has_sources(rule) else None
        return given
