"""What the tests of counters, rules and rosters share.

Most of the roster is tested by comparison. `reference/` is a second, slow roster written from the
manual. A `Pair` (in `pair`) makes each call on both, and compares the results and the whole state.

    games          Short ways to set up a roster, and to check that a refused call changes nothing.
    random_rules   Random rule files. `random_combat`, `random_rpg` and `random_turns` each add more
                   keys to the files of the one before.
    calls          Every call on an actor, with random arguments for it.
    melee          A roster in mid-fight, on which each batch form is compared with its single call.
    heroes         An actor with something in every column, for the tests of characters.
    saved          Reads and writes snapshots without the library.
    match          A seeded match, whose checksums are golden values.
    pickled        Describes the contents of the golden pickles.
    lcg            A random generator that gives the same choices everywhere.
"""
