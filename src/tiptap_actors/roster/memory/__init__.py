"""This package lays out a roster's memory, and owns it.

All of a roster's state lies in one array of bytes, its *block*. The block is made of *columns*.
Most columns have a value for each *row*, and a row is free or holds one actor. A column is repeated
for each of its *slots*: the column `levels` has a slot for each resource, and `effect_ticks` has
one for each instance of each effect. So `levels[1][7]` is the level of the second resource in row
7. A *cell* is one such value. A column for which the rules have no use has no slots, and no memory.

The *saved* columns come first, and are byte for byte the *body* of a snapshot. After them come the
*derived* columns, which the kernel keeps for speed and can rebuild from the saved ones.

Some columns have short names for what they hold. A row's *tag* packs its team, its generation and
whether it is spawned. A *carry* is the fraction of a point that regen or decay has not yet paid. An
*instance* is one running copy of an effect, with its own time left. An instance may have several
*stacks*, whose amounts add up to a total. It stores their mean, rounded down, as its *amount*, and
the rest of the total as its *remainder*.

Three things decide where a value lies:

    the table in `schema`  Every column that a roster can have.
    a `Layout`             The capacity, and the names for which these rules need slots.
    a `Placement`          The offsets in the block that follow from those two.

The modules, in reading order:

    schema   The table of columns.
    layout   `Layout`, which is also the header of a snapshot, in all its versions.
    columns  `Column`, `Placement`, and `Columns`, which views a block as NumPy arrays.
    storage  Owns the block, and copies, compares and hashes it for rollback.
    fields   Unpacks the columns that hold several values, for `diff` and `inspect`.
    in_use   Keeps track of the views and timelines that depend on a roster's block.
"""
