"""`sync_test` finds the causes of desyncs on one machine, without a network.

It first runs the inputs straight through, as for a player with no lag, and keeps every state. That
run is the *baseline*. Then it runs them again with every rollback that lag could cause. If the
state holds all that the step changes, each state comes out as in the baseline.

The baseline has to run before any rollback. Suppose that a game has a timer that is not saved, and
that the steps on wrong inputs keep resetting it. If those steps were mixed in from the start, the
timer would fire in no run, and so all the runs would agree.

Keeping every state takes memory, so long inputs are tested a *stretch* of ticks at a time.

If the game gives its `draw`, that is called on each state between the two runs. So what drawing
changes is never blamed on the step, and a step that reads what drawing has left behind goes another
way afterwards.

Some faults change no checksum, such as a step that paints on an image. A *watcher* looks for one
sort of those. To find a new sort, subclass `Watcher` and list it in `sync_test._make_watchers`.
Then describe it in the list below, in the docstring of `sync_test`, and in docs/desyncs.md.

A row in the table of `unsafe_calls` is less work, but finds only the calls that the game's own code
makes. A change that a library makes for the game, as `os.environ.update` does, needs a watcher.

The modules, in reading order:

- `sync_test` checks the arguments, and runs each stretch.
- `baseline` keeps the baseline's states, and compares the live game with them.
- `watcher` defines the interface of the watchers that follow.
- `part_watcher` finds a step that replaces a part.
- `enum_watcher` finds a step that changes a member of an enum.
- `scenery_watcher` finds a step that changes *scenery*, the members of collections in `assets=`.
- `image_watcher` finds a step that paints on an image.
- `globals_watcher` finds a step that changes a global or a class attribute.
- `unsafe_calls` lists the functions that a step must not call, and finds calls of them.
- `summaries` tells what has changed outside the state. `sync_test` uses it for the hint that goes
  with an error, and `enum_watcher` uses it to find its faults.
"""
