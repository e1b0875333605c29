"""This adapter is for esper, which keeps its worlds in its module. A game gives that to the State.

The current world is the module's globals, which are saved as its attributes. Each world that esper
can switch to is a tuple in `_context_map`, and those are the adapter's items.

esper's queries fill caches, also when a game only draws, and the caches hold the order of sets. So
they are left out of the state, and emptied after each step.
"""

from collections.abc import Sequence
from types import ModuleType

from tiptap_actors.rollback.objects.adapters.base import Engine, Items, as_pairs
from tiptap_actors.rollback.objects.adapters.functions import ScopeAdapter

_CACHES = "_get_component_cache", "_get_components_cache"
_NOT_STATE = frozenset({*_CACHES, "_cache_dirty", "process_times", "_context_map"})

# A world's tuple has four fields about entities, the two caches, some fields about processors,
# the processors' timings, and the event handlers. The caches and the timings are not saved.
_FIRST_CACHE = 4
_AFTER_CACHES = 6
_TIMINGS = -2
_HANDLERS = -1


class EsperAdapter(ScopeAdapter[ModuleType]):
    """For the module `esper`. Its items are each world's name and the saved fields of its tuple."""

    style = "dict"

    def items(self, live: ModuleType) -> Sequence[object]:
        items: list[object] = []
        for name, world in live._context_map.items():
            entities = world[:_FIRST_CACHE]
            processors = world[_AFTER_CACHES:_TIMINGS]
            items += name, (*entities, *processors, world[_HANDLERS])
        return items

    def fill(self, live: ModuleType, items: Items) -> None:
        live._context_map.clear()
        for name, saved in as_pairs(items):
            entities = saved[:_FIRST_CACHE]
            processors = saved[_FIRST_CACHE:_HANDLERS]
            # The empty dictionaries are new caches and new timings.
            live._context_map[name] = *entities, {}, {}, *processors, {}, saved[_HANDLERS]
        self.tidy(live)

    def tidy(self, live: ModuleType) -> None:
        """Empty the caches of the current world and of all the others."""
        for name in _CACHES:
            getattr(live, name).clear()
        for world in live._context_map.values():
            for cache in world[_FIRST_CACHE:_AFTER_CACHES]:
                cache.clear()
        vars(live)["_cache_dirty"] = False

    def keeps(self, attribute: str) -> bool:
        return attribute not in _NOT_STATE and super().keeps(attribute)


def _module_adapter(module: ModuleType) -> EsperAdapter | None:
    """Return an adapter if the module is esper, which is recognised by its globals."""
    is_esper = all(name in vars(module) for name in (*_CACHES, "_context_map"))
    return EsperAdapter(module) if is_esper else None


ENGINE = Engine(module_adapter=_module_adapter)
