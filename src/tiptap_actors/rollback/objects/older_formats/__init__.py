"""Open the snapshots and verify the replays that earlier releases stored.

A stored game must go on opening as it did in the release that wrote it. So the rules here repeat
those of earlier releases, even where today's are better, and must not be improved. Nothing in
today's format passes through this package.

Today's snapshots of objects are version 4. The older versions tell less about each object:

- Version 3 has a *mark* for each original, which finds it in a game that started exactly alike. It
  has no *origins*, which say where an original started and whether play had changed it. So it had
  to guess which globals are constants.
- Version 2, which release 0.2 wrote, has no marks either. Nor does it have the pixels or contents
  of assets, or any record of the attributes that each class's `__init__` set. It stored scenery
  whole, like any other object.

An older snapshot differs only in how its entries are matched with the game's objects, and in how
its assets are found. The package `restore` does all the rest, and defines the terms that are used
here.

The modules, in reading order:

- `planning` recognises an older snapshot, matches its entries, and returns its restore plan.
- `names` repeats the guesses by which both versions named constants and assets.
- `originals` works out the marks that version 3 would have given the running game's originals.
- `assets` finds the assets of both versions.
- `version_2` makes up for all that version 2 lacks.
- `checksums` counts a game as release 0.2 did, so that its replays still verify.
"""
