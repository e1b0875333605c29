r"""These modules turn a frame into a checksum or a snapshot, and read a snapshot as plain data.

The rest of this docstring specifies the stored format of ordinary objects. `docs/formats.md` has
the state snapshot that holds them. Version 4 is written. Versions 2 and 3 are still read, and the
last section says how they differ.

The part
--------
All of a state's objects are one part, named `(objects)`, since they may refer to each other. It is
left out if the only ones would be a subclass's attributes, and there are none. Its fields are
`|u1`, and the first three hold MessagePack:

    index    A map of all that is not an entry.
    objects  An array of the entries that have identity, one after another, as a walk from the roots
             meets them.
    values   The same for immutable values, each after those within it. Equal ones share an entry,
             except frozen instances, named tuples, closures, partials and weak references.
    marks    A u64 for each entry: its mark if it is an original, or else 0.
    origins  21 bytes for each entry that has a mark: its address by key and its address by
             position as u64s, its kind as a u32, and 1 if it is state or else 0.

Entries
-------
An entry is its shape's number, a token for each attribute, a count of items, and a token for each
item. The first items are those that the shape's labels name, such as a rectangle's `x`. The rest
depend on the shape's style:

    object, asset  None. Scenery is an `asset` with the label `name`.
    list, set      The members. A set's order depends only on what it holds.
    dict           Each key and then its value.
    array          A `dtype`, or for a structured one NumPy's `descr` as JSON; the shape; the bytes.
                   An `array.array` adds its type code. Its `l` and `L` take 8 bytes and `u` 4,
                   except in version 2 from Windows.
    part           A whole state snapshot with one part, such as a roster.
    name           An enum member's name or a flag's number. For the class `code`, a class's or
                   function's name and module.

What `roster.take` gave has its rules' fingerprint, its numbers as i64s, and the roster that it came
from: a link, the name of a part, or nil for one outside the state.

A token is nil, a boolean, an integer, a float 64, text, binary, an array of up to 16 of those for a
tuple, or one of these extensions:

    0, 1  The number of an object or of a value, as a u32.
    2     No data: an attribute that the class declares is not set.
    3     A signed integer too long for MessagePack.
    4     Text with lone surrogates, as UTF-8.

>>> import msgspec
>>> from types import SimpleNamespace
>>> from tiptap_actors.rollback import State
>>> state = State(game=SimpleNamespace(y=[7], x=1.5, target=None))
>>> data = state.snapshot()
>>> end = 16 + int.from_bytes(data[12:16], "little")
>>> (part,), body = msgspec.json.decode(data[16:end]), data[end:-8]
>>> index, objects, values, marks, origins = (size for _, _, (size,) in part["fields"])
>>> msgspec.msgpack.decode(body[:index])["shapes"]
[['object', 'types', 'SimpleNamespace', ['y', 'x', 'target'], []],
 ['list', 'builtins', 'list', [], []]]
>>> msgspec.msgpack.decode(body[index:][:objects], ext_hook=lambda _, data: f"object {data[0]}")
[0, 'object 1', 1.5, None, 0, 1, 1, 7]

The index
---------
Entries are numbered from 0, with the values after the objects. The keys after `names` are left out
when empty.

    roots      The entry of each name in the `State`. Last, as `(assets)`, comes that of a
               dictionary of the groups in `assets=`, if there are any.
    shapes     An array of `[style, module, class, attribute names, labels]`.
    names      By entry, the names of assets and constants.
    memories   Which arrays are views; see below.
    assets     By entry, `[first path, content, picture, kind]`. The picture is a place in
               `pictures` or nil. The others are hashes, each 0 if there is none.
    pictures   An array of `[format, size, pixels]`, with `size` bytes of rows compressed by zlib.
               A surface's format is its width, height, bits a pixel, four masks, alpha, colour key
               and palette. A mask's is its width and height, with a byte a pixel. A timeline's
               snapshots, and so replays, leave out the pictures of originals and named images.
    functions  By entry, a closure's `[Python's minor version, hash of its bytecode, hash of its
               names, constants and operators, captured variables]`. The second hash serves other
               versions of Python.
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
    given             In a save, by name in `assets=`, `[checksum, lengths, absent sprites]`. The
                      lengths are of its lists, by name. The sprites are those that no group has any
                      more, each as `[content, kind]` by its name.

An element of `memories` is `[name, size, row, views]`, for `size` bytes that several arrays share,
or that one shares with a named array. `name` is that array's or nil, and `row` is its first stride
or 0. `views` maps each entry's number to `[offset, strides, packed]`, in bytes, where `packed` says
that its elements have no padding and are little-endian. Each entry still holds all its elements.

Names
-----
A name is a way to reach an object from outside the game: `levels:TABLE['imp']` for a global,
`Mob.IMAGE` for a class attribute, `(actors)` for another part, and `pygame.display` for the window.
What is in `assets=` has its names from there, and those come first. State has no name, unless it is
a sprite group or an image. The modules `surroundings` and `names` have the search.

Scenery is named by its first place in `assets=`, taken in the order of the names, the nearest
first. A scenery sprite's own groups are not stored, since the groups tell.

Marks and origins
-----------------
Both tell of an original as it was when the first `State` over those parts was made. A mark is a
hash of its first path from a part and of all that it reached. An asset counts in it by its name if
it has one, and otherwise by its content. Parts, the rows of rosters and the positions of generators
do not count. The module `addresses` explains the addresses and the kind, and `played` which
originals are state. A replay's first snapshot has as state whatever the match went on to change.

An original that the game has dropped, and that a class or a global has since put in a container
such as a pool, is left there by a restore.

The checksum
------------
The part's step in a state's checksum is `c = h([roots, objects, values], c)`, where `h` is XXH3-64
and the array is MessagePack in its shortest forms. It differs from a snapshot in these ways:

- Assets are nil and have no entry, and scenery is extension 5 with its name in UTF-8.
- Every NaN that is a token is `7ff8000000000000`.
- The module of `code` and the roster of a `take` are nil.
- All equal values share an entry, and a `part` is its own step from a seed of 0.
- Attributes are sorted by name, and those that are nil or not set are left out.
- In place of its shape's number, an entry has the XOR of `h(text, 0) >> 1` over its attributes'
  names and `"STYLE CLASS"`.

>>> from xxhash import xxh3_64_intdigest as h
>>> texts = b"object SimpleNamespace", b"list list", b"x", b"y"
>>> root, items, x, y = (h(text) >> 1 for text in texts)
>>> entries = [root ^ x ^ y, 1.5, msgspec.msgpack.Ext(0, b"\1\0\0\0"), 0, items, 1, 7]
>>> h(msgspec.msgpack.encode([{"game": 0}, entries, []]), h(b"")) == state.checksum()
True

A replay from version 0.2 has that release's checksums, so `verify` also accepts a state counted as
it did: with no scenery and no `(assets)`, groups in `assets=` as nil, dotted names in `skip`
ignored, a NaN by its bits, and an `array.array` at the machine's width.

Older versions
--------------
Version 3 has no origins, and no kind in `assets`. Its names of constants count in its marks, and it
chose them by the guesses that `older_formats.names` repeats. A global's name has no module, if
that module defines a class that the game started with.

Version 2 also lacks the marks, and the keys of the index after `memories`. There an entry is taken
for an original if it has that one's first path and first contents, and an asset with no name is the
one now at its path. It has scenery sprites whole; they are found by name, or in a group by their
contents.
"""
