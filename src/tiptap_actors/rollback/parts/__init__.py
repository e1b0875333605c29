"""A part saves, loads and hashes one piece of a game's state.

A part holds a *live object*, such as the game's array of positions, and moves its contents between
three forms:

    live object  -- save -->  value  -- fields -->  fields
                 <-- load --         <-- parse --

A *value* stays in memory, in whatever form is cheapest, and a rollback needs nothing more. *Fields*
are named NumPy arrays with the same bytes on every machine. A snapshot stores each part as a
*record*, which is the part's type and its fields. A *digest* is a 64-bit hash of one value, and a
state's *checksum* chains the digests of all its parts.

In these modules, a part is always an instance of `Part`. The docstring of `State` and the error
messages also use the word for the live object, since that is all that a game sees.

The modules, in reading order:

- `part` defines the interface.
- `records` writes and reads a state snapshot, in all its versions.
- `stored_arrays` says which dtypes can be stored, and how.
- `arrays`, `rosters`, `generators`, `global_random` and `custom` are the library's own parts.
- `part_for` chooses one of those for an object. It has the steps for adding a new sort of part.
- `differences` has the types that tell how two states differ, and compares arrays.

The part for ordinary Python objects is a package of its own, `rollback.objects`.
"""
