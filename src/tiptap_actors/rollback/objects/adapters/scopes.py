"""This adapter is for a module or a class that is given to a State. Only its data rolls back."""

import inspect
from types import ModuleType

from tiptap_actors.rollback.objects.adapters.base import Adapter, Handle


class ScopeAdapter(Adapter[Handle]):
    def __init__(self, scope: ModuleType | type) -> None:
        self.not_data = {
            name for name, value in vars(scope).items() if not _is_data(scope, name, value)
        }

    def keeps(self, attribute: str) -> bool:
        return attribute not in self.not_data and not attribute.startswith(("__", "_abc_"))


def _is_data(scope: ModuleType | type, name: str, value: object) -> bool:
    """Not a definition, an import or a type hint. `mode = chase` is data."""
    package = type(value).__module__
    if package in ("typing", "__future__"):
        return False
    if inspect.isroutine(value) or inspect.isclass(value):
        home = getattr(scope, "__module__", scope.__name__)
        return getattr(value, "__name__", name) != name and getattr(value, "__module__", "") == home
    is_hint = package == "types" and type(value).__name__ in ("GenericAlias", "UnionType")
    return not (is_hint or inspect.ismodule(value) or hasattr(type(value), "__get__"))
