"""This package stores a roster's actors, and opens them again under the same or patched rules.

There are two stored formats.

- A *snapshot* is a whole roster as bytes. Its header is the roster's `Layout`, and its body is the
  saved columns, exactly as they lie in memory.
- A *character* is one actor as a dictionary of names and numbers, for a server's database.

Stored data may be damaged, and the kernel indexes raw memory with what a row holds. So every value
is checked before the kernel sees it, and a refusal leaves the roster as it was.

A *migration* opens a save under other rules, or in a roster with more rows. It matches resources,
kinds, effects and stats by name, and copies the saved columns into a new block. A character from
other rules is first turned into a save of one row, so that both formats share one migration. The
old rules are gone by then, so a save has a *note* (an `EffectNote`) of what a migration must know
about an effect's old rule. A *bonus* is what an effect adds to a maximum.

*Offline ticks* are the ticks that a character missed while its player was away. They are run on a
roster of one row, before the character is spawned.

The modules, in reading order:

    snapshots          Writes and reads snapshots.
    validation         The checks of single columns, which `memory.schema` names.
    migration          The steps of a migration, in order.
    renaming           Applies the game's table of new names to a save.
    column_migrations  The adjustments of single columns, which `memory.schema` names.
    lost_bonuses       Lowers the levels whose maximums a patch has lowered.
    characters         The steps of `roster.spawn_from`.
    character_format   Specifies a character, and converts it to and from the cells of a row.
    character_values   Checks single values of a character, and words the errors.
    character_layout   Works out a `Layout` for a character from other rules.
    offline_ticks      Runs the missed ticks, and finds the stretches that can be skipped.
    fast_forward       Computes the result of such a stretch.

All versions of a snapshot have the same sort of body, so only the header needs code for older
versions. That code is the section "Versions" of `Layout`, in `memory.layout`. The versions of a
character are handled in `character_format`.
"""
