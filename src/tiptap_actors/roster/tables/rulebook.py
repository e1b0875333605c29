"""This module turns rules into the kernel's tables, once for all the rosters that share them."""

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
from tiptap_actors.roster.memory.layout import Layout, of_each_kind, resources_where, slot_of
from tiptap_actors.roster.saves.character_format import CharacterFormat
from tiptap_actors.roster.tables import effects as effect_tables
from tiptap_actors.roster.tables.hit_plans import Plans
from tiptap_actors.roster.tables.regen import Drifts
from tiptap_actors.roster.tables.vocabulary import Vocabulary
from tiptap_actors.rules.model import UNCHANGED, Model, Resource
from tiptap_actors.rules.rules import Rules, model_of


class Rulebook:
    """All that rosters work out from one `Rules`."""

    def __init__(self, rules: Rules) -> None:
        self.model = model = model_of(rules)
        self._layout = Layout.of(model, rules.fingerprint, 1)
        self._limits: dict[str, NDArray[Any]] = {}
        self._buffed = {each[0] for note in self._layout.all_notes().values() for each in note.max}
        drifts = Drifts(model, self._layout)
        self._varying = tuple(name for name in rules.resources if self._maximum_varies(name))
        self._paces = tuple(drifts.columns)
        self.arrays = _arrays(model, self.placed(1), drifts)
        self.tables = _kernel.Tables(self.arrays)
        self.vocabulary = Vocabulary(model)
        self.explain = functools.lru_cache(maxsize=4096)(Explainer(model).explain)

    @functools.cached_property
    def characters(self) -> CharacterFormat:
        return CharacterFormat(schema.placed(self._layout), self.model)

    def layout(self, capacity: int) -> Layout:
        return msgspec.structs.replace(self._layout, capacity=capacity)

    def placed(self, capacity: int) -> Placement:
        """Where the columns of a roster lie, the derived ones included."""
        return schema.placed(self.layout(capacity), self._varying, self._paces)

    def limits(self, column: Column) -> NDArray[Any]:
        """The most that each of a column's slots may hold, to compare with its rows."""
        if column.name not in self._limits and column.most:
            most = [[column.most(self.model, slot)] for slot in column.slots(self._layout)]
            self._limits[column.name] = np.array(most, column.type_in(self._layout))
        return self._limits[column.name]

    def _maximum_varies(self, name: str) -> bool:
        """Whether it needs a column. By kind alone it does only for a tick's sake."""
        rules = of_each_kind(self.model, name)
        drifts = any(rule.regen or rule.decay for rule in rules)
        return (
            name in self._layout.maximums
            or name in self._buffed
            or (drifts and len({rule.max for rule in rules}) > 1)
        )


_books: "weakref.WeakKeyDictionary[Rules, Rulebook]" = weakref.WeakKeyDictionary()


def rulebook_of(rules: Rules) -> Rulebook:
    if (book := _books.get(rules)) is None:
        book = _books[rules] = Rulebook(rules)
    return book


def _arrays(model: Model, placement: Placement, drifts: Drifts) -> dict[str, NDArray[Any]]:
    layout, names, sets = placement.layout, model.resource_names, effect_tables.EffectSets(model)
    varying = tuple(placement.slot_numbers["maximums"])
    plans, modifiers = Plans(model, layout, sets), effect_tables.modifiers(model, sets)
    open_plans = plans.plans[constants.FIRST_OPEN_PLAN :]
    changed_by = [sets.where(by_effect.any(axis=1)) for by_effect in modifiers]
    healed = sets.where(effect.healed != UNCHANGED for effect in model.effects)
    totals = records.Totals(
        resources=len(names),
        kinds=len(model.kinds),
        damage_types=len(model.damage_type_names),
        effects=len(model.effects),
        effect_words=sets.words,
        effect_bits=schema.effect_bits(layout),
        plans=len(plans.plans),
        limit=model.limit,
        most_factors=2 * len(model.effects) + 2,  # dealt and taken, the kind's, and resist
        delays=len(layout.delays),
        carries=len(layout.rates()),
        paces=len(drifts.columns),
        attackers=layout.attackers,
        attacker_ticks=model.attackers.ticks if model.attackers else 0,
        has_alliances=layout.alliances,
        has_varying_maximums=bool(varying),
        has_only_plain_hits=all(plan.is_plain for plan in open_plans),
        has_nearly_plain_hits=sets.words == 1
        and all(plan.is_plain_but_for_effects for plan in open_plans),
        has_hits_through_protection=any(plan.ignores_protection for plan in open_plans),
        has_hits_that_read_sources=any(
            plan.needs_living_source or plan.dealt for plan in open_plans
        ),
        has_manual_respawns=any(kind.respawn.ticks is None for kind in model.kinds),
        has_rivals=bool(modifiers[..., records.Modifier._fields.index("rivals")].any()),
        remainders=len(placement.slot_numbers["remainders"]),
        has_wide_carries=layout.wide_carries,
        has_steps_by_elapsed=any(period > 1 for period in drifts.periods),
        all_effects=sets.named(model.effect_names),
        ended_by_death=sets.where(not effect.keep for effect in model.effects),
        healed=healed,
        healed_start=plans.healed_start,
    )
    paused_by_use = resources_where(model, lambda r: r.regen and r.regen.delay_after == "use")
    ends = [sets.where(effect.ends_with == name for effect in model.effects) for name in names]
    immune = functools.cache(sets.named)
    resources = [
        records.ResourceRule(
            keep=model.kinds[0].resources[at].keep,
            reacts_to_use=name in layout.decay_rates or name in paused_by_use or bool(ends[at]),
            delay_slot=slot_of(name, layout.delays),
            own_maximum_slot=slot_of(name, layout.maximums),
            maximum_slot=slot_of(name, varying),
            changed_by=changed_by[at],
            ends=ends[at],
            is_healed=at == constants.LIFE and healed != constants.NO_EFFECTS,
        )
        for at, name in enumerate(names)
    ]
    kinds = [
        records.KindRule(
            respawn_ticks=kind.respawn.ticks or 0,
            protection_ticks=kind.respawn.protection_ticks,
            immune=immune(kind.immune),
        )
        for kind in model.kinds
    ]
    effects = effect_tables.effect_rules(model, placement, sets)
    stats = [
        (*kind.stats[at], changed_by[len(names) + at])
        for at in range(len(model.stat_names))
        for kind in model.kinds
    ]
    bounds = [_bounds(rule) for name in names for rule in of_each_kind(model, name)]
    return {
        "totals": _packed(records.Totals, [totals]),
        "resources": _packed(records.ResourceRule, resources),
        "kinds": _packed(records.KindRule, kinds),
        "effects": _packed(records.EffectRule, effects),
        "bounds": _packed(records.Bounds, bounds),
        "drifts": _packed(records.Drift, drifts.drifts),
        "periods": np.array(drifts.periods, np.int32),
        "paces": np.array(list(drifts.columns.values()), np.int32).ravel("F"),
        "stats": _packed(records.StatRule, stats),
        "modifiers": modifiers.reshape(-1).view(_struct(records.Modifier)),
        "sets": sets.array(),
        "plan_numbers": np.array(plans.numbers, np.int32),
        "plans": _packed(records.Plan, plans.plans),
        "layers": _packed(records.LayerRule, plans.layers),
        "pauses": _packed(records.Pause, plans.pauses),
        "factors": _packed(records.Factor, plans.factors),
    }


def _struct(record: type) -> "np.dtype[Any]":
    """The layout of the C struct that the build makes of a record."""
    return np.dtype([(name, np.int64) for name in record.__annotations__])


def _packed(record: type, values: Sequence[tuple[int, ...]]) -> NDArray[Any]:
    count = len(values) * len(record.__annotations__)
    return np.fromiter(chain.from_iterable(values), np.int64, count).view(_struct(record))


def _bounds(rule: Resource) -> records.Bounds:
    regen = rule.regen
    return records.Bounds(
        maximum=rule.max,
        spawn=constants.NONE if rule.spawn is None else rule.spawn,
        delay_after_use=regen.delay_ticks
        if regen and regen.delay_after == "use"
        else constants.NONE,
    )
