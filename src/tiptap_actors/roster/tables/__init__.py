"""This package turns a game's rules into the flat tables that the kernel reads.

The package `rules` resolves a rule file into a `Model`, which is nested and uses names. The kernel
cannot afford that. It reads arrays of *records*, which are structs of integers declared in
`_kernel/records.py`. In a record, a name has become a number, a column's slot has become its
position, and a list has become a range in another table. NONE stands for whatever is absent.

The tables are built once for each `Rules`, and all its rosters share them. A `Rulebook` holds them,
with everything else that follows from the rules alone.

The modules, in reading order:

    rulebook    `Rulebook`, and the records of totals, resources, kinds and stats.
    hit_plans   The hit plans, each of which has all that one sort of hit reads.
    effects     The records of effects, of what they do to maximums and stats, and of sets of them.
    regen       The records of regen and decay, and the refusal of steps that a call cannot count.
    vocabulary  The names and ranges that a roster's calls accept as arguments.
"""
