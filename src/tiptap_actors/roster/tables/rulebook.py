"""A `Rulebook` holds all that follows from one `Rules`, for all the rosters that share them.

Its main part is the kernel's tables. This module builds the simpler records itself, and gathers the
others from `hit_plans`, `effects` and `regen`. `_kernel/records.py` explains their fields.
"""

import functools
import weakref
from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tiptap_actors import _kernel
from tiptap_actors._kernel import constants, records
from tiptap_actors.roster.explanation import Explainer
from tiptap_actors.roster.memory import schema
from tiptap_actors.roster.memory.columns import Column, Placement
from tiptap_actors.roster.memory.layout import Layout, resources_where, rules_by_kind, slot_number
from tiptap_actors.roster.saves.character_format import CharacterFormat
from tiptap_actors.roster.tables.effects import EffectSets, effect_records, modifier_table
from tiptap_actors.roster.tables.hit_plans import HitPlans
from tiptap_actors.roster.tables.regen import RegenTables
from tiptap_actors.roster.tables.vocabulary import Vocabulary
from tiptap_actors.rules.model import UNCHANGED, Model, Resource
from tiptap_actors.rules.rules import Rules, model_of


class Rulebook:
    """All that rosters work out from one `Rules`. Get one from `rulebook_of`.

    model       The resolved rules.
    arrays      The kernel's tables as NumPy arrays, by name.
    tables      The kernel's view of those arrays.
    vocabulary  What the arguments of calls may be.
    explain     `Explainer.explain`, with a cache.
    """

    def __init__(self, rules: Rules) -> None:
        self.model = model_of(rules)
        self._layout = Layout.from_rules(self.model, rules.fingerprint, capacity=1)
        self._limits: dict[str, NDArray[Any]] = {}

        regen = RegenTables(self.model, self._layout)
        self._maximum_slots = _resources_with_maximum_columns(self.model, self._layout)
        self._rate_slots = tuple(regen.rate_columns)

        self.arrays = _TableBuilder(self.model, self.placement(1), regen).build()
        self.tables = _kernel.Tables(self.arrays)
        self.vocabulary = Vocabulary(self.model)
        # A game explains the same few hits over and over. The cache's size affects only speed.
        self.explain = functools.lru_cache(maxsize=4096)(Explainer(self.model).explain)

    @functools.cached_property
    def character_format(self) -> CharacterFormat:
        return CharacterFormat(schema.placement_of(self._layout), self.model)

    def layout(self, capacity: int) -> Layout:
        """Return the layout of a roster of this capacity."""
        return msgspec.structs.replace(self._layout, capacity=capacity)

    def placement(self, capacity: int) -> Placement:
        """Return where the columns lie in a roster of this capacity, the derived ones included."""
        return schema.placement_of(self.layout(capacity), self._maximum_slots, self._rate_slots)

    def limits(self, column: Column) -> NDArray[Any]:
        """Return the `most` of each of a column's slots, shaped to broadcast over its rows."""
        if column.name not in self._limits and column.most:
            limits = [[column.most(self.model, slot)] for slot in column.slots(self._layout)]
            self._limits[column.name] = np.array(limits, column.type_in(self._layout))
        return self._limits[column.name]


_books: "weakref.WeakKeyDictionary[Rules, Rulebook]" = weakref.WeakKeyDictionary()


def rulebook_of(rules: Rules) -> Rulebook:
    """Return the rules' book, which is built on first use and kept for as long as the rules."""
    book = _books.get(rules)
    if book is None:
        book = Rulebook(rules)
        _books[rules] = book
    return book


def _resources_with_maximum_columns(model: Model, layout: Layout) -> tuple[str, ...]:
    """Return the resources for which each row keeps its maximum, in the column `maximums`.

    A maximum needs that if `set_maximum` or an effect can change it. If it differs only by kind,
    it needs that only for regen or decay, whose loops are too tight to look up each row's kind.
    """
    changed_by_effects = {
        resource for note in layout.all_notes().values() for resource, _, _, _ in note.max
    }
    resources = []
    for name in model.resource_names:
        rules = rules_by_kind(model, name)
        differs_by_actor = name in layout.maximums or name in changed_by_effects
        differs_by_kind = len({rule.max for rule in rules}) > 1
        has_regen_or_decay = any(rule.regen or rule.decay for rule in rules)
        if differs_by_actor or (differs_by_kind and has_regen_or_decay):
            resources.append(name)
    return tuple(resources)


class _TableBuilder:
    """Builds the kernel's tables. Its attributes are what several of the tables refer to."""

    def __init__(self, model: Model, placement: Placement, regen: RegenTables) -> None:
        self.model = model
        self.placement = placement
        self.layout = placement.layout
        self.regen = regen
        self.sets = EffectSets(model)
        self.hit_plans = HitPlans(model, self.layout, self.sets)
        self.modifiers = modifier_table(model, self.sets)

        # For each resource's maximum, and for each stat, the set of the effects that change it
        changed_by = [self.sets.where(by_effect.any(axis=1)) for by_effect in self.modifiers]
        self.maximum_changed_by = changed_by[: len(model.resource_names)]
        self.stat_changed_by = changed_by[len(model.resource_names) :]
        # The set of the effects that multiply a refill of life
        self.healed = self.sets.where(effect.healed != UNCHANGED for effect in model.effects)

    def build(self) -> dict[str, NDArray[Any]]:
        """Return every table, under the name by which `_kernel.Tables` takes it."""
        rates_by_slot = np.array(list(self.regen.rate_columns.values()), np.int32)
        return {
            "totals": _pack(records.Totals, [self._totals()]),
            "resources": _pack(records.ResourceRule, self._resources()),
            "kinds": _pack(records.KindRule, self._kinds()),
            "effects": _pack(
                records.EffectRule, effect_records(self.model, self.placement, self.sets)
            ),
            "bounds": _pack(records.Bounds, self._bounds()),
            "regen_rules": _pack(records.RegenRule, self.regen.records),
            "periods": np.array(self.regen.periods, np.int32),
            "kind_rates": rates_by_slot.T.ravel(),  # by kind, and then by slot
            "stats": _pack(records.StatRule, self._stats()),
            "modifiers": self.modifiers.reshape(-1).view(_struct_dtype(records.Modifier)),
            # The records above add sets as they are built, so this must come after them.
            "sets": self.sets.to_array(),
            "plan_numbers": np.array(self.hit_plans.plan_numbers, np.int32),
            "plans": _pack(records.HitPlan, self.hit_plans.plans),
            "layers": _pack(records.LayerRule, self.hit_plans.layers),
            "pauses": _pack(records.Pause, self.hit_plans.pauses),
            "factors": _pack(records.Factor, self.hit_plans.factors),
        }

    def _totals(self) -> records.Totals:
        """Return the sizes of the tables, and the flags by which the kernel picks its loops."""
        model = self.model
        layout = self.layout
        open_plans = self.hit_plans.plans[constants.FIRST_OPEN_PLAN :]
        are_plain_but_for_effects = all(plan.is_plain_but_for_effects for plan in open_plans)
        reads_sources = any(plan.needs_living_source or plan.dealt for plan in open_plans)
        rivals = self.modifiers[..., records.Modifier._fields.index("rivals")]

        return records.Totals(
            resources=len(model.resource_names),
            kinds=len(model.kinds),
            damage_types=len(model.damage_type_names),
            effects=len(model.effects),
            effect_words=self.sets.words_per_set,
            effect_bits=schema.effect_bits(layout),
            plans=len(self.hit_plans.plans),
            limit=model.limit,
            # Each effect's `dealt` and `taken`, the kind's `taken`, and `resist`
            most_factors=2 * len(model.effects) + 2,
            delays=len(layout.delays),
            carries=len(layout.carry_slots()),
            kind_rates=len(self.regen.rate_columns),
            attackers=layout.attackers,
            attacker_ticks=model.attackers.ticks if model.attackers else 0,
            has_alliances=layout.alliances,
            has_varying_maximums=bool(self.placement.slot_numbers["maximums"]),
            has_only_plain_hits=all(plan.is_plain for plan in open_plans),
            has_nearly_plain_hits=are_plain_but_for_effects and self.sets.words_per_set == 1,
            has_hits_through_protection=any(plan.ignores_protection for plan in open_plans),
            has_hits_that_read_sources=reads_sources,
            has_manual_respawns=any(kind.respawn.ticks is None for kind in model.kinds),
            has_rivals=bool(rivals.any()),
            remainders=len(self.placement.slot_numbers["remainders"]),
            has_wide_carries=layout.wide_carries,
            has_steps_by_elapsed=any(period > 1 for period in self.regen.periods),
            all_effects=self.sets.of_names(model.effect_names),
            ended_by_death=self.sets.where(not effect.keep for effect in model.effects),
            healed=self.healed,
            healed_start=self.hit_plans.healed_start,
        )

    def _resources(self) -> list[records.ResourceRule]:
        """Return a record for each resource, with those of its rules that all kinds share.

        The rules that differ by kind are in the records of `_bounds` and of `RegenTables`.
        """
        model = self.model
        layout = self.layout
        delayed_by_use = resources_where(model, _is_delayed_by_use)
        maximum_slots = self.placement.slot_numbers["maximums"]

        resources = []
        for number, name in enumerate(model.resource_names):
            ends = self.sets.where(effect.ends_with == name for effect in model.effects)
            ends_effects = ends != constants.NO_EFFECTS
            # A *use* is a drain or a spend. It may drop the carry of a decay, start a regen delay,
            # or empty the resource and so end an effect.
            reacts_to_use = name in layout.decay_rates or name in delayed_by_use or ends_effects
            resources.append(
                records.ResourceRule(
                    keep=model.kinds[0].resources[number].keep,  # no kind can change `keep`
                    reacts_to_use=reacts_to_use,
                    delay_slot=slot_number(name, layout.delays),
                    own_maximum_slot=slot_number(name, layout.maximums),
                    maximum_slot=maximum_slots.get(name, constants.NONE),
                    changed_by=self.maximum_changed_by[number],
                    ends=ends,
                    is_healed=number == constants.LIFE and self.healed != constants.NO_EFFECTS,
                )
            )
        return resources

    def _kinds(self) -> list[records.KindRule]:
        """Return a record for each kind, of how it respawns and what it is immune to."""
        set_of_names = functools.cache(self.sets.of_names)  # many kinds share their immunities
        return [
            records.KindRule(
                respawn_ticks=kind.respawn.ticks or 0,
                protection_ticks=kind.respawn.protection_ticks,
                immune=set_of_names(kind.immune),
            )
            for kind in self.model.kinds
        ]

    def _bounds(self) -> list[records.Bounds]:
        """Return a record for each resource and, within that, for each kind."""
        return [
            _bounds_of(rule)
            for name in self.model.resource_names
            for rule in rules_by_kind(self.model, name)
        ]

    def _stats(self) -> list[tuple[int, ...]]:
        """Return the fields of a `StatRule` for each stat and, within that, for each kind."""
        stats: list[tuple[int, ...]] = []
        for number, changed_by in enumerate(self.stat_changed_by):
            for kind in self.model.kinds:
                stat = kind.stats[number]
                stats.append((stat.base, stat.min, stat.max, changed_by))
        return stats


def _is_delayed_by_use(rule: Resource) -> bool:
    return rule.regen is not None and rule.regen.delay_after == "use"


def _bounds_of(rule: Resource) -> records.Bounds:
    """Return the record of one resource for one kind."""
    delay_after_use = constants.NONE
    if rule.regen and rule.regen.delay_after == "use":
        delay_after_use = rule.regen.delay_ticks
    return records.Bounds(
        maximum=rule.max,
        spawn=constants.NONE if rule.spawn is None else rule.spawn,
        delay_after_use=delay_after_use,
    )


def _struct_dtype(record_type: type) -> "np.dtype[Any]":
    """Return the NumPy type of the C struct that the build makes of a type of record."""
    return np.dtype([(name, np.int64) for name in record_type.__annotations__])


def _pack(record_type: type, values: Sequence[tuple[int, ...]]) -> NDArray[Any]:
    """Return records of one type as an array of C structs."""
    count = len(values) * len(record_type.__annotations__)
    numbers = np.fromiter(chain.from_iterable(values), np.int64, count)
    return numbers.view(_struct_dtype(record_type))
