from tiptap_actors.rollback.objects.introspection.classes import (
    functions_of as functions_of,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.naming import is_nested as is_nested  # MOVED
from tiptap_actors.rollback.objects.introspection.naming import module_of as module_of  # MOVED
from tiptap_actors.rollback.objects.introspection.naming import name_of as name_of  # MOVED
from tiptap_actors.rollback.objects.introspection.own_modules import (
    is_the_games as is_the_games,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.own_modules import (
    is_the_games_module as is_the_games_module,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.registry import (
    UNKNOWN_REMEDY as UNKNOWN_REMEDY,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.registry import NestedCode as NestedCode  # MOVED
from tiptap_actors.rollback.objects.introspection.registry import (
    TypeRegistry as TypeRegistry,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.registry import (
    UnknownName as UnknownName,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.registry import at_home as at_home  # MOVED
