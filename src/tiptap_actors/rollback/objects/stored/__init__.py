r"""These modules turn a frame into a checksum or a snapshot, and read a snapshot as plain data.

The rest of this docstring specifies the stored format of ordinary objects. `docs/formats.md` has
the state snapshot that holds them. Version 3 is written. Version 2, which is still read, lacks the
marks and the keys of the index after `memories`.

The part
--------
All of a state's objects are one part, named `(objects)`, since they may refer to each other. It is
left out if the only ones would be a subclass's attributes, and there are none. Its fields are
`|u1`, and all but the last hold MessagePack:

    index    A map of all that is not an entry.
    objects  An array of the entries that have identity, one after another, as a walk from the roots
             meets them.
    values   The same for immutable values, each after those within it. Equal ones share an entry,
             except frozen instances, named tuples, closures, partials and weak references.
    marks    A u64 for each entry: its mark if it is an original, or else 0.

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
>>> index, objects, values, marks = (size for _, _, (size,) in part["fields"])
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
    assets     By entry, `[first path, content, picture]`: two hashes, each 0 if there is none, and
               a place in `pictures` or nil.
    pictures   An array of `[format, size, pixels]`, with `size` bytes of rows compressed by zlib.
               A surface's format is its width, height, bits a pixel, four masks, alpha, colour key
               and palette. A mask's is its width and height, with a byte a pixel. A timeline's
               snapshots, and so replays, leave out the pictures of originals.
    functions  By entry, a closure's `[Python's minor version, hash of its bytecode, hash of its
               names, constants and operators, captured variables]`. The second hash serves other
               versions of Python.
    axes       By entry, the axes of an array that is not in C order, the slowest first.
    dicts      By entry, the entry with which an object shares its `__dict__`.
    assigned   By class, the attributes that its `__init__` sets.
    scenery    By name, the length that each list or group of sprites in `assets=` had when the
               state was made.

An element of `memories` is `[name, size, row, views]`, for `size` bytes that several arrays share,
or that one shares with a named array. `name` is that array's or nil, and `row` is its first stride
or 0. `views` maps each entry's number to `[offset, strides, packed]`, in bytes, where `packed` says
that its elements have no padding and are little-endian. Each entry still holds all its elements.

Names
-----
The search for names covers the globals, class attributes and default arguments of the game's
classes, their modules, and the game's other classes and modules that those hold, to six steps
within each. It runs once for each, when the game first has an instance. It does not enter a sprite
group or another game. Two things that usually hold one game's own objects give no names: a class's
list of its instances, as in `Mob.all`, and a variable in lower case that holds an original, unless
a function of its module reads it. A game with no class of its own has the names of the module that
made its `State`. An asset's name comes from `assets=`, a class attribute or a global in capitals,
and the window is `pygame.display`.

Scenery is named by its first place in `assets=`, taken in the order of the names, the nearest
first. A scenery sprite's own groups are not stored, since the groups tell. Version 2 has such
sprites whole; they are found by name, or in a group by their contents.

Marks
-----
A mark is a hash of an object's first path from a part and of all that it reached, when the first
`State` over those parts was made. Assets count in it by name or content. Parts, the rows of rosters
and the positions of generators do not count. Version 2 has none, so there an entry is taken for an
original if it has that one's first path and first contents, and an asset with no name is the one
now at its path. An original that the game has dropped, and that a class or a global has since put
in a container such as a pool, is left there.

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
"""
