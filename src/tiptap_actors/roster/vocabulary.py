"""A `Vocabulary` has the names and numbers that a roster's calls accept under a game's rules."""

import numpy as np

from tiptap_actors import _arguments
from tiptap_actors.rules.model import Model

RELATIONS = "enemy", "ally", "self"  # as the kernel numbers them


class Vocabulary:
    def __init__(self, model: Model) -> None:
        self.resources = _arguments.Choice(model.resource_names)
        self.kinds = _arguments.Choice(model.kind_names)
        self.kinds_or_none = _arguments.ChoiceOrNone(model.kind_names)
        self.damage_types = _arguments.Choice(model.damage_type_names)
        self.effects = _arguments.Choice(model.effect_names)
        self.kind_names = np.array(model.kind_names, np.str_)
        self.effect_names = np.array(model.effect_names, np.str_)
        self.has_own_maximums = tuple([rule.per_actor_max for rule in model.kinds[0].resources])

    def require_own_maximums(self, resource: int) -> None:
        if not self.has_own_maximums[resource]:
            name = self.resources.names[resource]
            raise ValueError(
                f"resource is {name!r}; set_maximum needs one with per_actor_max = true"
            )
