from tiptap_actors.rollback.objects.capture.refusals import (
    held_only_weakly as held_only_weakly,  # MOVED
)
from tiptap_actors.rollback.objects.capture.refusals import targets_of as targets_of  # MOVED
