from tiptap_actors.rollback.objects.introspection.own_modules import (
    calling_module as calling_module,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.own_modules import (
    is_own_module as is_own_module,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.own_modules import (
    is_own_namespace as is_own_namespace,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.own_modules import (
    local_variables as local_variables,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.own_modules import (
    own_modules as own_modules,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.own_modules import (
    packages_of as packages_of,  # MOVED
)
