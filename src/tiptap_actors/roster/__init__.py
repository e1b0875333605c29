"""A roster holds many actors under one set of rules, with single calls, batches and snapshots.

The game's rules are not in this package. They are in `_kernel`, which works on raw memory and
trusts its callers. This package is everything around that. It owns the memory, turns a `Rules` into
the kernel's tables, checks every argument, and turns the kernel's numbers into results.

Each actor lies in a *row*. Its *id* is the row's number together with the row's *generation*, which
rises at each spawn. After a despawn the id is *stale*, and never reaches the row's next actor.

An actor has a *level* of each resource. The first resource is *life*, and an actor is dead while
its life is 0. An effect may have a *pulse*, which comes every few ticks. A pulse's *action* is to
hit, refill or drain. A pulse with no action (in the code, "report") changes nothing, and is only
reported to the game. An effect counts plain ticks, unless its rule puts it on a *clock*, such as
"round". It then counts only the calls of `tick` that name that clock.

A *single call* acts on one actor, and a *batch* acts on an array of them. Both take the same three
steps. For example, `roster.hit(red, blue, 20, "fire")` does this:

1. It turns each argument into a checked integer. "fire" becomes the number of that damage type.
2. It calls `_kernel.hit` with those integers and the roster's `Rows`, which is the kernel's view of
   the memory and the tables. The kernel changes the levels, and returns a packed outcome.
3. It unpacks that outcome as a `Hit`.

The modules, in reading order:

    roster          `Roster`, with the single calls.
    hit             `Hit`, `Pulse` and `Instance`, the small values that calls return.
    results         Unpacks the kernel's outcomes as a `Hit`, or for a batch as `Hits`.
    ticking         Runs a tick for some actors, and reports a tick as a `Tick` or a `BatchTick`.
    logs            A `BatchTick`'s pulses and endings, as arrays.
    explanation     `Explanation`, the result of `roster.explain`.
    batch           `Batch`, with the batch form of each call.
    arguments       Checks a batch's arguments, and gives them one shape.
    batch_queries   What the batch forms that only read have in common.
    cloning         `take` and `put`, which copy actors between rows.
    stored_results  Takes results apart and makes them again, so that rollback can store them.
    numba_access    Begins and ends each call of a Numba function that is given a roster.
    memory/         The table of columns, and the block of memory that holds them.
    tables/         The kernel's tables, built from the rules.
    saves/          Snapshots, characters, migration and offline ticks.

Users' pickles name `roster`, `hit`, `results`, `ticking`, `logs`, `explanation` and `cloning`, with
the classes and functions that each `__reduce__` returns. Those must stay where they are.

A module with a .pxd beside it is compiled. Such modules often bind an imported object to a private
name, as in `_Hit = Hit`. The .pxd makes that name a C variable, which saves a look-up on each use.
"""
