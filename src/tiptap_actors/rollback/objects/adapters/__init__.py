"""An adapter says what the instances of a type hold besides attributes, and how to put that back.

An instance of an ordinary Python class is only its attributes, which the library reads by itself. A
list, a rectangle or a function keeps its contents elsewhere. Its adapter gives those contents as a
flat sequence of *items*, fills an existing instance from such items, and makes a new instance:

    [7, 8]                    7, 8
    {"imp": mob}              "imp", mob
    deque([7], maxlen=3)      3, 7            the first is labelled `maxlen`
    pygame.Rect(1, 2, 3, 4)   1, 2, 3, 4      labelled `x`, `y`, `w` and `h`

An item may be any object, and a walk goes on into it. Captures, checksums, snapshots and `diff` all
work from the items, so they need to know nothing else about a type. It follows that an adapter's
`style`, `labels` and items are a stored format: changing them breaks old saves and replays.

A class that is written in Python, such as `collections.ChainMap`, needs no adapter. A type needs
one if it keeps state in C, as `itertools.cycle` does. `introspection.classes.has_hidden_state`
detects that, and without an adapter the type is refused.

To support such a type, write an adapter and list it in `lookup`. For a game engine's type, list it
in that engine's module in `engines`. Add it to the list in the docstring of `options.Objects` too.

Modules
-------
- `base` has the interface, `Adapter`, and `Engine`, which lists one engine's adapters.
- `containers` is for lists, tuples, dictionaries, sets and weak references.
- `values` is for immutable values: enum members, fractions, dates and paths.
- `arrays` is for NumPy's arrays and scalars, `bytearray` and `array.array`.
- `functions` is for functions, classes, methods and closures, and for a module that is a root.
- `counts` is for `itertools.count`.
- `assets` is for images, sounds and whatever else is kept by reference.
- `parts` is for objects that a `Part` saves, such as rosters and random generators.
- `roster_results` is for what a roster's calls return.
- `engines` is for pygame, Arcade and esper.
- `lookup` lists all of those by type, and finds the adapter for a class.
"""
