"""The kernel holds every game rule, written once, and every loop that applies one to many rows.

The kernel trusts its callers: compiled, it indexes raw memory, so they check each argument first.
Loops over a caller's array also mask what they read, since another thread can change the array
after it was checked. A long loop runs without the GIL, so rules use no Python objects.

A condition that varies from row to row is often multiplied in, not branched on. A wrong guess by
the processor costs more than a whole hit.

Levels, amounts and tick counts are called *values*. They have 16 or 32 bits, as the rules say.
`rows.limit` is the largest, and as an effect's length it means forever. The build compiles each
function that handles values once for each width, from the same source.

The build joins these files, in this order, into one extension that takes this file's place. So a
name is unique across them, and each imports only from those above it.
"""

# ruff: noqa: F403, I001
from tiptap_actors._kernel.constants import *
from tiptap_actors._kernel.records import *
from tiptap_actors._kernel.arithmetic import *
from tiptap_actors._kernel.buffers import *
from tiptap_actors._kernel.rows import *
from tiptap_actors._kernel.threads import *
from tiptap_actors._kernel.ids import *
from tiptap_actors._kernel.teams import *
from tiptap_actors._kernel.effect_sets import *
from tiptap_actors._kernel.remainders import *
from tiptap_actors._kernel.instances import *
from tiptap_actors._kernel.stacks import *
from tiptap_actors._kernel.stats import *
from tiptap_actors._kernel.regen import *
from tiptap_actors._kernel.maximums import *
from tiptap_actors._kernel.holders import *
from tiptap_actors._kernel.attackers import *
from tiptap_actors._kernel.deaths import *
from tiptap_actors._kernel.products import *
from tiptap_actors._kernel.factors import *
from tiptap_actors._kernel.levels import *
from tiptap_actors._kernel.spawning import *
from tiptap_actors._kernel.outcomes import *
from tiptap_actors._kernel.hits import *
from tiptap_actors._kernel.effects import *
from tiptap_actors._kernel.pulses import *
from tiptap_actors._kernel.ticks import *
from tiptap_actors._kernel.turns import *
from tiptap_actors._kernel.copies import *
from tiptap_actors._kernel.batches import *
from tiptap_actors._kernel.batch_hits import *
from tiptap_actors._kernel.queries import *
from tiptap_actors._kernel.explaining import *
