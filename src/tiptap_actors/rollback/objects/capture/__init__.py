"""This package copies a game's objects into memory, and puts those same objects back later.

A *capture* is the copy of everything that the game's objects held at one tick. It is shallow: it
keeps each live object itself, beside a list of what the object held then. Loading a capture writes
those contents back in place, so every object keeps its identity. A timeline takes a capture on
every tick, and loads one for every rollback.

For `game = SimpleNamespace(hp=3, shots=[7, 8])`, a capture holds two lists:

    nodes   [game's node, the list's node]
    values  [key table (hp, shots), 3, the list's node,     what `game` held
             key table (), 2, 7, 8]                         what the list held: two items

Terms
-----
- A *root* is an object that was given to the `State`. A *walk* visits all that the roots reach.
- An *atom* is a plain value, such as a number or text. A capture holds it as it is.
- A *node* stands for any other object. Captures of one game share their nodes.
- A *type info* says how to walk the instances of one class.
- A *key table* lists the attributes of an instance, in the order in which their values follow.
- What the game names in `skip=` is never rolled back. An instance of a skipped type is *local*,
  because it belongs to this machine alone.
- An object is *refused* if the library cannot roll it back, as with an open file.

Modules
-------
Each imports only from those above it. Those marked * run on every tick, so they are compiled.

- `nodes` * has the records: `TypeInfo`, `KeyTable`, `Node` and `Capture`.
- `paths` names an object by the way to it from a root, as in `game.mobs[3].rect`.
- `scenery` keeps the members of the collections in `assets=`, which a walk does not enter.
- `catalog` makes the type info for each class, from its adapter and the game's options.
- `walker` * fills a capture.
- `changes` * tells which objects no longer match a capture.
- `loader` * puts the objects back as a capture has them.
- `rehashing` refills a set or a dictionary if a load has changed the hash of one of its keys.
- `hooks` decides whose `__rollback_loaded__` must run after a load.
- `refusals` finds what cannot be rolled back, and words the errors.
"""
