"""This is what an engine's module tells the rest of rollback."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import ModuleType

from tiptap_actors.rollback.objects.adapters.base import AnyAdapter


@dataclass(frozen=True)
class Engine:
    """Types are given by package and name, such as "pygame.Rect", and cover their subclasses."""

    adapters: Mapping[str, AnyAdapter] = field(default_factory=dict)
    local: frozenset[str] = frozenset()
    """Types that are skipped. One that also has an adapter may still be a part, as a window may."""
    always_known: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By module, the classes that a snapshot may hold before the game has had one."""
    prepare: Callable[[], None] = lambda: None
    """Runs whenever a state with objects is made, whether or not the game uses this engine."""
    named_assets: Callable[[], Mapping[str, object]] = dict
    """Gives the assets that the engine itself holds now, by name."""
    module_adapter: Callable[[ModuleType], AnyAdapter | None] = lambda module: None
    """For an engine that keeps its state in a module, the adapter if this is that module."""
