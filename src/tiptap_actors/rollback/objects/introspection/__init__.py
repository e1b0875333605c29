"""This package answers questions about a game's classes, functions and modules.

It looks at code, and knows nothing of captures or snapshots. Nothing in it imports a module of the
game's. The rest of `objects` asks it two kinds of question: what the instances of a class hold, and
by what name a snapshot can refer to a class or a function, so that another launch finds it again.

- `own_modules` tells the game's own code from Python's and from libraries'.
- `naming` gives a class or a function its stored name, and tells closures from plain functions.
- `classes` reads a class's slots, its declared fields, and the attributes that its methods set.
- `fingerprints` hashes a closure's code, since its name alone does not survive a patch.
- `registry` collects the classes and functions that a snapshot may name, and finds them by name.
"""
