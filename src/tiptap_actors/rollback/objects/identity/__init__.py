"""Record what another launch of the game needs in order to recognise each saved object.

The package `format` stores what a game's objects hold. That is not enough to open a save, because
code outside the game's objects points at some of them. Take this game:

    GOBLIN = Breed("goblin", health=5)
    game = Game(hero=Hero(x=randrange(100)), mobs=[Mob(GOBLIN), Mob(GOBLIN)])
    hero = game.hero
    state = State(game=game)

After a restore, `hero` must still be `game.hero`, and `mob.breed is GOBLIN` must still be true. So
the saved hero must be written into this launch's hero, and the saved breed must be this launch's
`GOBLIN`. Ids mean nothing in another process, so this package describes objects in ways that do.
The package `restore` uses those descriptions, and `docs/objects.md` gives the resulting rules.

Sorts of object
---------------
- A *part* here is any object that was given to the State by name: a root such as `game`, or an
  object that is saved separately, such as a roster.
- The *start* is the game as it was when its State was made.
- An *original* is an object that the game held at the start: above, the hero, the list, both mobs
  and the breed. A mob that is spawned later is not one. An original's *number* is its entry number
  in a snapshot of the start.
- An original is *state* once play has changed it or anything that it holds. The hero is state as
  soon as he moves. Sprite groups and their sprites are always state, since a group that a class or
  a global holds would otherwise pass for a constant.
- The *surroundings* are all that the game's globals, class attributes and default arguments hold.
- A *constant* is an object in the surroundings that is not state, such as `GOBLIN`. A restore finds
  it again and never writes to it.
- An *asset* is kept by reference and never rolled back, as an image is. *Scenery* is the members
  of the collections in `assets=`.

Ways to recognise an object
---------------------------
- A *name* is a way to reach an asset or a constant from outside the game, such as `levels:GOBLIN`.
  It is *declared* if it comes from `assets=`, a part or an engine, and otherwise *inferred*.
- A *mark* is a hash of an original's path and of all that it reached at the start. It finds an
  original that starts exactly alike in both launches, as the mobs do.
- An *address* is a hash of where an original started, such as `game.hero`. It finds the hero, whose
  random `x` gives him another mark in each launch.
- A *kind* is a hash of an original's class and of its words, such as `Mob` with the breed `GOBLIN`.
  It keeps a saved goblin from being written over an orc.
- An *origin* is the stored record of an original's addresses, its kind, and whether it is state.
- An original's *variables* are the globals and locals that held it at the start, such as `hero`.
  A *leftover* variable holds one of many alike objects by chance, as that of a finished loop does.
- A *content hash* tells an asset from others of its class. For an image, it covers the pixels.
- An asset's *clues* are its content hash, the hash of its first path, a hash of the values that
  the instance which holds it started with, and its pixels if needed.

A *digest* is a hash of what one object itself holds. Comparing an original's digest with the one
from the start shows whether play has changed it.

A snapshot is a *save* if `State.snapshot` took it, and must then open in any launch. A timeline's
snapshot opens only in a game that started alike, so it holds less.

The modules, in reading order
-----------------------------
    snapshot_writer  Puts a whole snapshot together from all the rest.
    surroundings     Searches and records the game's globals, class attributes and defaults.
    names            Turns that record into names.
    originals        Keeps track of the live originals, also across several States.
    start            What is recorded at the start, and what is later worked out from it.
    changed_by_play  Finds which originals are state, by their digests.
    marks            Computes marks.
    addresses        Computes addresses and kinds.
    variables        Notes which variables held which originals.
    asset_hashes     Computes content hashes, and digests of pixels.
    asset_clues      Decides which clues a snapshot holds for each asset.
    given_assets     Records what was in `assets=`, so that a restore can see if it differs.
    lost_attributes  Refuses a save that would lose an attribute of a value, such as a `Decimal`.

This package imports from `format`, and `format` never imports from it.
"""
