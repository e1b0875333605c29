r"""Turn a capture of a game's objects into a checksum or a snapshot, and read a snapshot back.

A capture refers to live Python objects. A snapshot replaces each of them with a numbered *entry*,
which holds the object's class name, attributes and items as plain *tokens*. A token is a number, a
piece of text or the like, or else a *link*: the number of another entry. So `Game(shots=[7])`
becomes two entries, `Game(shots=<link to 1>)` and `list(7)`. Reading a snapshot gives a `Graph` of
those entries and needs none of the game's code.

An entry is an *object* if it has identity, as a list does, or a *value* if it is immutable and only
what it holds matters, as with an enum member or a frozenset. The entries of one class that have the
same attribute names share one *shape*, so that the names are stored once.

The modules, in reading order:

    entries         The records of a snapshot: entries, shapes and the index.
    checksum_rules  What a checksum counts and what it ignores.
    packing         Writes tokens as MessagePack.
    encoder         Turns a capture into tokens.
    set_order       Orders the members of a set when the encoder's quick way leaves a tie.
    writer          Runs the encoder, for a checksum or for a snapshot's entries and index.
    naming          How names are spelt, and the interface through which the writer asks for them.
    array_views     Describes the NumPy arrays that share memory.
    class_notes     Notes facts about classes, so that a restore can notice a patch.
    pictures        Compresses and decompresses the pixels of images.
    reader          Turns tokens back into entries, and checks them.
    graph           A whole snapshot after it has been read.

The package `identity` builds on this one. It adds what lets another launch of the game recognise
each object, and it defines the words *original*, *state*, *constant*, *name*, *mark*, *address*,
*kind*, *content hash* and *clue*.

The rest of this docstring specifies the stored format of ordinary objects. `docs/formats.md`
specifies the state snapshot that holds them. The library writes version 4. It still reads versions
2 and 3, and the last section says how they differ.

The part
--------
All of a state's objects are one part, named `(objects)`, since they may refer to each other. The
part is left out if it would hold only the attributes of a subclass that another part saves, such as
a subclass of `Roster`, and there are no such attributes. Its fields are `|u1`, and the first three
hold MessagePack:

    index    A map of everything that is not an entry.
    objects  An array of the entries that have identity, one after another, in the order in which a
             walk from the roots meets them.
    values   An array of the entries of immutable values. Each comes after the values within it.
             Equal values share an entry, except for frozen instances, named tuples, closures,
             partials and weak references.
    marks    A u64 for each entry: its mark if it is an original, or else 0.
    origins  21 bytes for each entry that has a mark: its address by key and its address by
             position as u64s, its kind as a u32, and 1 if it is state or else 0.

Entries
-------
An entry is its shape's number, a token for each attribute, a count of items, and a token for each
item. The first items are those that the shape's labels name, such as a rectangle's `x`. The other
items depend on the shape's style:

    object, asset  There are none. Scenery is an `asset` with the label `name`.
    list, set      The members. The order of a set depends only on what it holds.
    dict           Each key and then its value.
    array          A `dtype`, or for a structured one NumPy's `descr` as JSON; the shape; the bytes.
                   An `array.array` adds its type code. Its `l` and `L` take 8 bytes and `u` 4,
                   except in version 2 from Windows.
    part           A whole state snapshot with one part, such as a roster.
    name           An enum member's name or a flag's number. For the class `code`, the name and the
                   module of a class or a function.

The result of `roster.take` has its rules' fingerprint, its numbers as i64s, and the roster that it
came from. That roster is a link, the name of a part, or nil if it is outside the state.

A token is nil, a boolean, an integer, a float 64, text or binary. A tuple of up to 16 of those is
an array. Any other token is one of these extensions:

    0, 1  A link: the number of an object (0) or of a value (1), as a u32.
    2     An attribute that the class declares but that is not set. It has no data.
    3     A signed integer too long for MessagePack.
    4     Text with lone surrogates, as UTF-8.

This example takes a snapshot apart by hand:

>>> import msgspec
>>> from types import SimpleNamespace
>>> from tiptap_actors.rollback import State
>>> state = State(game=SimpleNamespace(y=[7], x=1.5, target=None))
>>> data = state.snapshot()
>>> header_end = 16 + int.from_bytes(data[12:16], "little")
>>> (part,) = msgspec.json.decode(data[16:header_end])
>>> body = data[header_end:-8]
>>> sizes = {name: size for name, _, (size,) in part["fields"]}
>>> list(sizes)
['index', 'objects', 'values', 'marks', 'origins']
>>> msgspec.msgpack.decode(body[: sizes["index"]])["shapes"]
[['object', 'types', 'SimpleNamespace', ['y', 'x', 'target'], []],
 ['list', 'builtins', 'list', [], []]]
>>> objects = body[sizes["index"] :][: sizes["objects"]]
>>> msgspec.msgpack.decode(objects, ext_hook=lambda _, data: f"object {data[0]}")
[0, 'object 1', 1.5, None, 0, 1, 1, 7]

The first five tokens are the namespace: shape 0, three attributes, and no items. The last three are
the list: shape 1, one item, and that item.

The index
---------
Entries are numbered from 0, with the values after the objects. The keys after `names` are left out
when they are empty. `entries.Index` declares the keys, and `writer` and `identity.snapshot_writer`
fill them in.

A reader refuses a key that it does not know. So a new key needs a default, for older snapshots, and
earlier releases cannot open a snapshot that has it. The version is not stored in the index:
`rollback.parts.records` works it out from which fields the part has.

    roots      The entry of each name in the `State`. If there are sprite groups in `assets=`, the
               last root is `(assets)`, a dictionary of those groups.
    shapes     An array of `[style, module, class, attribute names, labels]`.
    names      By entry, the names of assets and constants.
    memories   Which arrays are views; see below.
    assets     By entry, the clues `[first path, content, picture, kind]`. The picture is a position
               in `pictures`, or nil. The others are hashes, each 0 if there is none.
    pictures   An array of `[format, size, pixels]`, with `size` bytes of rows compressed by zlib.
               A surface's format is its width, height, bits a pixel, four masks, alpha, colour key
               and palette. A mask's is its width and height, with a byte a pixel. A timeline's
               snapshots, and so replays, leave out the pictures of originals and named images.
    functions  By entry, a closure's `[Python's minor version, hash of its bytecode, hash of its
               names, constants and operators, captured variables]`. The second hash is for
               comparing it under another version of Python.
    axes       By entry, the axes of an array that is not in C order, the slowest first.
    dicts      By entry, the entry with which an object shares its `__dict__`.
    assigned   By class, the attributes that it declares or that its `__init__` sets.
    scenery    By name, the length that each list or group of sprites in `assets=` had when the
               state was made.

Version 4 adds these keys:

    other_names       By entry, up to three more names of an asset or a constant.
    leftovers         The entries that are named only by a variable that points at one of many.
    variables         By entry, the variables and the places in tables that held an original with no
                      name at the start. A local variable begins with `(local) `.
    first_attributes  By class, the attributes that its instances had at the start.
    skipped           By class, the attributes that were left out.
    flags             By the number of a flag's shape, the number of each of its members.
    given             Only in a save. By name in `assets=`, `[checksum, lengths, absent sprites]`.
                      The lengths are those of its lists, by name. The absent sprites are those that
                      no group has any more, each as `[content, kind]` by its name.

An element of `memories` is `[name, size, row, views]`. It stands for `size` bytes that several
arrays share, or that one array shares with a named array. `name` is the named array's name or nil,
and `row` is that array's first stride or 0. `views` maps each entry's number to `[offset, strides,
packed]`, in bytes, where `packed` says that its elements have no padding and are little-endian.
Each entry still holds all its own elements.

Names
-----
A name is a way to reach an object from outside the game: `levels:TABLE['imp']` for a global,
`Mob.IMAGE` for a class attribute, `(actors)` for another part, and `pygame.display` for the window.
Anything in `assets=` is named from there, and those names come first. An object that is state has
no name, unless it is a sprite group or an image. The search for names is in `identity.surroundings`
and `identity.names`.

Scenery is named by its first place in `assets=`. The search takes the keys of `assets=` in sorted
order, and the nearest place first. A scenery sprite's own list of its groups is not stored, since
the groups list their sprites.

Marks and origins
-----------------
Both describe an original as it was when the first `State` over those parts was made. A mark is a
hash of the original's first path from a part, and of all that the original reached. An asset counts
in a mark by its name if it has one, and otherwise by its content hash. Parts, the rows of rosters
and the positions of generators do not count. `identity.addresses` explains the addresses and the
kind, and `identity.changed_by_play` explains which originals are state. In a replay's first
snapshot, whatever the match went on to change is state.

If the game has dropped an original, and a class or a global has since put that original in a
container such as a pool, a restore leaves it there.

The checksum
------------
The part's step in a state's checksum is `c = h([roots, objects, values], c)`, where `h` is XXH3-64
and the array is MessagePack in its shortest forms. Its tokens differ from a snapshot's in these
ways:

- Assets are nil and have no entry, and scenery is extension 5 with its name in UTF-8.
- Every NaN that is a token is `7ff8000000000000`.
- The module of `code` and the roster of a `take` are nil.
- All equal values share an entry, and a `part` is its own step from a seed of 0.
- Attributes are sorted by name, and those that are nil or not set are left out.
- In place of its shape's number, an entry has the XOR of `h(text, 0) >> 1` over its attributes'
  names and `"STYLE CLASS"`.

This is the checksum of the example above:

>>> from xxhash import xxh3_64_intdigest as h
>>> texts = b"object SimpleNamespace", b"list list", b"x", b"y"
>>> root, items, x, y = (h(text) >> 1 for text in texts)
>>> entries = [root ^ x ^ y, 1.5, msgspec.msgpack.Ext(0, b"\1\0\0\0"), 0, items, 1, 7]
>>> h(msgspec.msgpack.encode([{"game": 0}, entries, []]), h(b"")) == state.checksum()
True

A replay from release 0.2 has that release's checksums, so `verify` also accepts a state counted as
0.2 counted it: with no scenery and no `(assets)`, groups in `assets=` as nil, dotted names in
`skip` ignored, a NaN by its bits, and an `array.array` at the machine's width.

Older versions
--------------
Version 3 has no origins, and no kind in `assets`. The names of constants count in its marks, and it
chose those names by the guesses that `older_formats.names` repeats. A global's name has no module,
if that module defines a class that the game started with.

Version 2 also lacks the marks, and the keys of the index after `memories`. There an entry is taken
for an original if it has that original's first path and first contents, and an asset with no name
is the one that is at its path when the snapshot is opened. Version 2 stores scenery sprites whole.
They are found by name, or in a group by their contents.
"""
