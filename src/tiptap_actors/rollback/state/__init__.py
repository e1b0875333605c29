"""A `State` holds everything in a game that rolls back, under one set of names.

`State(actors=roster, dice=rng, game=game)` gives the roster and the generator a part each. What has
no part of its own, as `game` here, is a *root*. All the roots, with all the ordinary objects that
they reach, share a single part, because they may refer to each other. That one is the *objects
part*, and the others are *plain parts*.

The objects part's value is a *capture*, which has a *node* for each object. `rollback.objects`
explains those.

A game uses `State`. The rest of rollback works on its `PartList`, which `parts_of` gives.

There are two sorts of snapshot, in one format. `State.snapshot` gives one that any launch of the
game can restore. A *timeline's snapshot* begins a replay, or lets a player join a match. It needs
to hold less, because it is only for a game that started in the same way.

The modules, in reading order:

- `state` has `State`, which sorts its arguments into parts and roots, and `Checkpoint`.
- `part_list` does to all the parts at once what `Part` does to one.
- `restoring` opens a snapshot into all the parts, or into none.
- `diff` names the values on which two snapshots disagree.
- `profile` tells which parts and objects take the time.
- `gradual` spreads the work of a snapshot that has many images over several frames.
- `reach` finds what a step can reach, whether it is saved or not.
"""
