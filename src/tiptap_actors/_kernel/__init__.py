"""The kernel holds every game rule, written once, and every loop that applies one to many rows.

The kernel trusts its callers: compiled, it indexes raw memory, so they check each argument first.
Loops over a caller's array also mask what they read, since another thread can change the array
after it was checked.

A condition that varies from row to row is often multiplied in, not branched on. A wrong guess by
the processor costs more than a whole hit.

The build joins these files, in this order, into one extension that takes this file's place. So a
name is unique across them, and each imports only from those above it.
"""

# ruff: noqa: F403, I001
from tiptap_actors._kernel.bits import *
from tiptap_actors._kernel.records import *
from tiptap_actors._kernel.arithmetic import *
from tiptap_actors._kernel.buffers import *
from tiptap_actors._kernel.rows import *
from tiptap_actors._kernel.ids import *
from tiptap_actors._kernel.teams import *
from tiptap_actors._kernel.maximums import *
from tiptap_actors._kernel.holders import *
from tiptap_actors._kernel.attackers import *
from tiptap_actors._kernel.lives import *
from tiptap_actors._kernel.levels import *
from tiptap_actors._kernel.spawning import *
from tiptap_actors._kernel.hits import *
from tiptap_actors._kernel.effects import *
from tiptap_actors._kernel.pulses import *
from tiptap_actors._kernel.drift import *
from tiptap_actors._kernel.ticks import *
from tiptap_actors._kernel.copies import *
from tiptap_actors._kernel.batches import *
from tiptap_actors._kernel.batch_hits import *
from tiptap_actors._kernel.reading import *
