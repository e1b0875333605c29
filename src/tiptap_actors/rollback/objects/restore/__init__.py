"""Restore a snapshot's objects into a running game, and change nothing but that game.

Pickle would make every object new. That breaks a game that keeps `hero = game.hero` in a variable,
or that tests `mob.breed is GOBLIN`. So a restore decides, for each saved object, whether the
running game already has it. The snapshot may come from another launch, so ids are of no use.

Terms
-----
- An *entry* is one saved object or immutable value. The snapshot is a `Graph` of entries, which
  link to each other by their *entry numbers*. A *token* is a plain value or such a link, a `Ref`.
- The mutable objects come first in a graph. From the number `first_value` on, the entries are
  *values*, such as frozen sets, enum members, functions and instances of frozen dataclasses.
- An entry has *attributes*, and *items* for all else that it holds, such as a list's members or a
  rectangle's numbers. Its *shape* has its class, the names of its attributes, and *labels* for any
  items that have names. The shape's *style*, such as "list" or "asset", says what the items are.
- A graph's *index* has all that is not in its entries, such as their names. `format.entries.Index`
  explains each field. Its *class notes* say such things as which attributes each `__init__` set.
- A *root* is an object that was given to the `State`, such as `game` in `State(game=game)`.
- The *start* is the game as it was when its `State` was made.
- An *original* is an object that the game held at the start. The originals of the running game
  have *original numbers*, which have nothing to do with a snapshot's entry numbers.
- An original's *mark* is a hash of its path and of all that it reached at the start.
- An original is *state* if play has changed it, or anything that it holds, in the saved game or in
  the running one. Sprite groups and their sprites are always state.
- A *name* is a way to reach an object from outside the game, such as `GOBLIN` or `Mob.IMAGE`.
- A *scope* is a module or a class, as a holder of variables. The game's *surroundings* are its
  scopes, its other parts and its `assets=`, which is where names come from.
- A *leftover* variable is a global that a loop left behind, as `for mob in game.mobs` does. It may
  hold another object in the next launch, so a restore does not rely on it.
- A *constant* is an object that has a name and is not state. A restore never changes one.
- An *asset* is something that does not roll back, such as an image. *Scenery* is the members of
  the collections in `assets=`.
- A *part* is something that the `State` saves by its own means, such as a roster or an array.
- A *catalog* has one root's options, such as `skip`, and gives the facts about each class under
  them. The game's *registry* has the classes and functions that a restore is allowed to make.
- A *capture* is the in-memory copy of a game's objects. It has a `Node` for each object, with the
  object itself in `node.live` and the facts about its class in `node.info`. If `info.is_local`,
  the whole class is skipped. That has nothing to do with local variables. `node.handle` is what the
  class's adapter reads and writes, which is usually the object itself.
- A *live* object is one in the running game, and *here* means in the running game.
- *Today's* code is that of the running game, which may have been patched since the save. A
  *migration* is a restore with `migrate=True`.
- A restore has `is_replay` if the snapshot is a timeline's, and not a save. Such a snapshot begins
  a replay, or an online match.

One restore
-----------
Here is a small game, whose hero starts at a random place:

    GOBLIN = Breed(health=5)
    game = Game(hero=Hero(x=random.randrange(100)), mobs=[])
    hero = game.hero
    state = State(game=game)

In one launch the hero walks, a `Mob(breed=GOBLIN, image=MOB_IMAGE)` joins `game.mobs`, and the
player saves. The snapshot has six entries: the game, the hero, the list, the mob, the breed and the
image. In a later launch the player calls `state.restore(data)`.

First `restore_planning.plan_restore`, beside this package, makes a *restore plan*. That changes
nothing in the game, so it is free to refuse the snapshot.

1. The saved names of classes and attributes become today's, if `renamed` has any. `Mob` is looked
   up in the game's modules, since this launch has had no mob yet.
2. Each entry is *matched* with an object of the running game, if it can be.
   - The game is a root, so it is known by its name in the `State`. It will be written in place.
   - The list started empty in both launches, at the same path. An original that started exactly
     alike is written in place.
   - The hero started at another `x`. But the variable `hero` held him in both launches, and play
     changed him, so he is state. He is written in place too, and `hero` stays valid.
   - The breed is the constant `GOBLIN`. Today's `GOBLIN` is equal to the saved one, so it is reused
     as it is. If it differed, the restore would refuse, and a migration would make a copy.
   - The mob was made during play, and matches nothing.
3. The restore plan gives each entry its object. The image is found by its name, `MOB_IMAGE`. The
   mob gets a blank `Mob`, without a call of `__init__`. The saved attributes of each entry are
   checked against those that its class has today.

Then a `Restore` carries the restore plan out.

4. The saved attributes and items are written into the game, the hero, the list and the new mob.
   If that fails, `ObjectsPart` puts everything back from the capture that it took before.
5. The `__rollback_loaded__` hooks run.
6. A `RestoreWarning` tells of whatever could not be put right, such as a variable that still points
   at an object that has been replaced by a new one.

The modules, in reading order
-----------------------------
- `live_game` answers the questions that the other modules ask about the running game.
- `known_classes` finds today's class or function for each saved name (step 1).
- `renaming` applies `renamed`, and renumbers flags (step 1).
- `matches` applies the rules of matching in order, and records the results (step 2).
- `counterparts` has the rules that match originals (step 2).
- `constants` compares a saved constant with today's (step 2).
- `scenery` checks what is in `assets=`, and follows the members that a patch has moved (step 2).
- `plan` gives each entry its object (step 3).
- `assets` finds each asset, or makes an image from its saved pixels (step 3).
- `new_rosters` chooses the rules for a roster that was made during play (step 3).
- `attributes` fits the saved attributes to today's class (step 3).
- `arrays` gives NumPy arrays their memory, so that views share it again (step 3).
- `restore` has `Restore`, through which the rest of the library takes steps 4 to 6.
- `execution` writes the objects (step 4).
- `warning_messages` words the warnings (step 6).

This package knows only today's format. The package `older_formats` has its own step 2 for older
snapshots, and shares the other steps.
"""
