"""This package rolls back, saves and compares a game's ordinary Python objects.

A game writes `State(game=game)`. From then on all that `game` reaches is its state: instances
of its own classes, lists, dictionaries, sprites, closures and so on, with any sharing and cycles.
The game writes no code for that. All of those objects together are one part of the State, the
`ObjectsPart`, and this package is what that part does.

How it works
------------
An object holds *attributes*, which are its `__dict__` and its slots, and perhaps *items*, which are
anything else: a list's members, or a rectangle's numbers. Attributes are read in the same way for
every class. Items are read and written by the type's *adapter*. All that follows is in those terms.

The objects take two other forms, for two purposes:

                       walk                      encode
    live objects  ------------->  capture  ----------------->  checksum, or snapshot
                  <-------------                                              |
         ^             load                                                   |
         +----------------------------- restore ------------------------------+

A *capture* is for rollback, and must be quick. On every tick a *walk* visits each object that the
*roots* reach, which are the objects given to the State, and records what each holds. The capture
keeps the objects themselves, so it never leaves this process. To roll back is to *load* a capture:
each of the very same objects gets its old contents again.

A *snapshot* is for saves, replays and players who join, and must outlive the process. It is a
capture encoded as bytes, in which each object is a numbered *entry* and each class is a name. A
*checksum* is a hash of a similar encoding, less whatever may differ between equal games.

To *restore* a snapshot is harder than to load a capture, because an entry does not say which live
object it is. The game may have variables that point at its hero, so he must be written in place. A
table of constants must be found again, and never changed. Anything else is made new. To decide, a
snapshot also describes the *originals*, which are the objects that the game had when its State was
made, and names what the game's globals hold. A restore plans everything before it writes, so a
snapshot that is refused changes nothing. The snapshot may come from another *launch*, which is one
run of the game's program, or from before a *patch*, which is any change to the game's code or data.

Three kinds of object are left out. What the game names in `skip=` belongs to this machine, and is
neither saved nor touched. An *asset*, such as an image, is kept by reference. *Scenery* is the
members of the collections in `assets=`, which never change and so are never walked.

Modules
-------
Each imports only from those above it.

- `options` has `Objects`, through which a game gives `skip=`, `assets=`, `types=` and `parts=`.
- `garbage_collector` pauses Python's collector while many objects are made.
- `out_of_memory` refuses a snapshot for which the machine has too little memory.
- `introspection` answers questions about the game's classes, functions and modules.
- `adapters` read and write the items of each type, and make new instances.
- `capture` walks the objects into a capture, and loads a capture.
- `search` looks through what lies around the state, such as the game's globals.
- `format` specifies the snapshot. It encodes a capture as a snapshot or a checksum, and reads a
  snapshot as plain data.
- `identity` adds to a snapshot what another launch needs to recognise originals, constants and
  assets.
- `diff` names the places at which two snapshots disagree. It needs none of the game's code.
- `restore` matches a snapshot's entries with live objects, and writes them.
- `older_formats` matches the entries of earlier releases' snapshots, and counts checksums as those
  releases did, so that their saves still open and their replays still verify.
- `restore_planning` plans a restore, with whichever of those two the snapshot's version needs.
- `part` joins them all into the `ObjectsPart`. It is the best place to start reading.
"""
