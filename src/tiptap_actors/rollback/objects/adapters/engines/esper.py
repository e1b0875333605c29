"""esper keeps its worlds in its module, so a game gives that to the State.

Its queries fill caches, also when a game only draws, and those hold the order of sets. So they are
left out of the state and emptied after each step.
"""

from collections.abc import Sequence
from itertools import chain
from types import ModuleType

from tiptap_actors.rollback.objects.adapters.base import Items, paired
from tiptap_actors.rollback.objects.adapters.engines.engine import Engine
from tiptap_actors.rollback.objects.adapters.scopes import ScopeAdapter

_CACHES = "_get_component_cache", "_get_components_cache"
_NOT_STATE = frozenset({*_CACHES, "_cache_dirty", "process_times", "_context_map"})


class EsperAdapter(ScopeAdapter[ModuleType]):
    style = "dict"

    def items(self, live: ModuleType) -> Sequence[object]:
        """Each world that it can switch to, without its two caches and its timings."""
        worlds = live._context_map.items()
        return list(
            chain(*((name, (*world[:4], *world[6:-2], world[-1])) for name, world in worlds))
        )

    def fill(self, live: ModuleType, items: Items) -> None:
        live._context_map.clear()
        for name, world in paired(items):
            live._context_map[name] = *world[:4], {}, {}, *world[4:-1], {}, world[-1]
        self.tidy(live)

    def tidy(self, live: ModuleType) -> None:
        for name in _CACHES:
            getattr(live, name).clear()
        for world in live._context_map.values():
            world[4].clear()
            world[5].clear()
        vars(live)["_cache_dirty"] = False

    def keeps(self, attribute: str) -> bool:
        return attribute not in _NOT_STATE and super().keeps(attribute)


def _module_adapter(module: ModuleType) -> EsperAdapter | None:
    return EsperAdapter(module) if {*_CACHES, "_context_map"} <= set(vars(module)) else None


ENGINE = Engine(module_adapter=_module_adapter)
