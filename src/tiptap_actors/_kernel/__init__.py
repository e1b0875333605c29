"""The kernel holds every game rule, written once, and every loop that applies one to many rows.

`roster` checks the arguments of a call, and passes plain integers to one function here. That
function reads the game's rules from `Tables`, and changes the roster's state in `Rows`. The same
source runs in three ways: compiled by Cython, compiled by Numba, and as plain Python.

Terms:

- A *row* is one actor's place in the roster, and a *column* has one number, or *cell*, for each
  row. Several columns of one sort, such as the levels of three resources, are numbered by *slot*.
- An *actor*, as a parameter, is an id. An id is *stale* once its actor has been despawned.
  `team_of` takes an id, and `team_at` takes a row that is known to be good.
- A *value* is a level, an amount or a number of ticks. It has 16 or 32 bits, as the rules say.
  `rows.limit` is the largest, and as an effect's length it means forever.
- A *level* is how much of a resource an actor has. *Life* is the resource whose emptying kills.
  A resource or an effect is *kept* if the rules say that it outlasts death.
- A *kind* is a sort of actor, such as a tank, with rules of its own.
- A hit's *relation* says what its source is to its target: ENEMY, ALLY or SELF. A damage type
  either blocks a relation or gives it a *scale*, which is a ratio that multiplies the hit.
- A *saved* column is part of a snapshot. A *derived* column is worked out from the saved ones.
- A *word* is a 64-bit integer. A *group* of rows is 64 rows, and a *page* is 4,096 rows. The groups
  in `factors` and `stats` are another thing: the `group` that a rule file gives to effects.
- A *plain* hit, drain or spend needs few rules, and takes a quicker path; see `hits` and `levels`.
  The *plain tick* is another thing: a tick that names no clock; see `pulses`.
- Other terms are defined at the top of their own files: *tag* and *generation* in `ids`,
  *instance* in `instances`, *carry* and *delay* in `regen`, and *pulse* and *clock* in `pulses`.
- NONE is -1, and stands for "no row", "no column" or an argument left at None. So `row >= 0` asks
  whether a row was found.

Four habits run through the code:

- It trusts its callers. Compiled, it indexes raw memory, so they check each argument first. A loop
  over a caller's array also masks what it reads, since another thread can change the array.
- Rules use no Python objects, so that a long loop can run without the GIL.
- It avoids a branch whose way varies from row to row, because a misprediction costs more than a
  whole hit. Instead it multiplies by the condition, as 0 or 1. To *list without a branch*, a loop
  writes every candidate at the end of the list, and adds the condition to the list's length.
- It passes flags as literals, such as `True` for `plain`. The function is inlined, so the compiler
  makes a copy for each call, and drops from it whatever the literal rules out.

The files, in reading order:

    Foundations
      constants, records   the named numbers, and the records that hold a game's rules
      arithmetic           sums that stop at their limits, ratios, and sets as bits
      buffers, rows        a batch's arguments and a tick's reports; `Tables` and `Rows`
      threads              keeping other threads out while the GIL is released
      ids, teams           from ids to rows; who is whose enemy
    The state of effects
      effect_sets          which effects a row has
      instances            the cells of each running copy of an effect
      stacks, remainders   adding and taking stacks, with an exact total
      holders              ending effects, and which rows have each
    An actor's numbers
      stats, maximums      what effects make of a stat or a maximum
      regen                regen and decay
      levels               drain, spend, refill and set_level
      attackers            who lately damaged an actor
      deaths, spawning     death, return and protection; taking and freeing rows
    Combat
      hits                 the one path of damage, and the best place to start
      factors, products    listing a hit's multipliers, and multiplying them exactly
      outcomes             packing what a hit did
      explaining           a dry run of a hit
      effects              applying and removing effects
    Time
      ticks, pulses        one tick for everyone, and the effects' part in it
      turns                one tick for only some actors
    Many actors at once
      batches, batch_hits  the batch form of each call
      queries              reading one actor or many
      copies               take and put, and working out the derived columns

Each file's .pxd gives the C types of its functions, and of any locals that Cython would not infer
rightly. `join_kernel.py` joins the files, in the order of the imports below, into one extension
that takes this file's place. So a name must be unique across the files, and each file imports only
from those that come before it in the imports. The join also copies each function that handles
values, once for each width.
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
