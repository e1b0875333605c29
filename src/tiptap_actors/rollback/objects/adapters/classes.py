from tiptap_actors.rollback.objects.introspection.classes import (
    assigned_by_methods as assigned_by_methods,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.classes import defaults_of as defaults_of  # MOVED
from tiptap_actors.rollback.objects.introspection.classes import (
    initialised_by as initialised_by,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.classes import lost_member as lost_member  # MOVED
from tiptap_actors.rollback.objects.introspection.classes import slots_of as slots_of  # MOVED
