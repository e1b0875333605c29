from tiptap_actors.rollback.objects.introspection.fingerprints import (
    Fingerprint as Fingerprint,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.fingerprints import (
    code_within as code_within,  # MOVED
)
from tiptap_actors.rollback.objects.introspection.fingerprints import (
    fingerprint_of as fingerprint_of,  # MOVED
)
