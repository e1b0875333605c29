"""This package turns a rule file into a *model*: immutable records with every value resolved.

A *kind* is a class of actor, such as a tank. The *top level* is all of a file outside `[kinds]`,
and is itself the kind "default". A *record* is one of the named tuples in `model`.

Take the line `kinds.tank.resources.health.max = 300`. Loading it has four steps.

1. *Parsing* reads the TOML into nested dictionaries, which this package calls *tables*.
2. *Checking* looks at each value by itself. It refuses an unknown key or a number out of range, and
   converts text such as "2/3" or "2.5s". An error names the key's *path*, as it was typed.
3. *Resolving* looks at the values together. The tank gets the top level's rules with its own keys
   merged over them. Defaults are filled in, so that it spawns with 300, and each name that a rule
   mentions must exist. The result is the `Model`.
4. The model is hashed into the *fingerprint*, by which snapshots and peers know the rules.

Nothing here runs during play. `roster.tables` turns the model into the records of the kernel.

The modules, in reading order:

- `rules` has the public class `Rules`, which runs the four steps.
- `model` has the records of the model, and the limits on a file. Its names are stored data.
- `parsing` is step 1.
- `schema` is step 2, and lists every key of a file. It builds its checks from those of `values`
  (whole numbers, ratios such as "2/3", words and names), `times` (tick counts and rates) and
  `shapes` (tables and lists).
- `merging` is step 3, and resolves each kind. It uses `names` for the names that a file defines,
  `overriding` to merge two tables, `damage` for damage types, and `effects` for effects.
- `game` checks, merges and freezes the `[game]` table, which holds the game's own values.
- `fingerprint` is step 4.
- `writing` turns a model back into tables, for `Rules.resolved` and the `tiptap-actors` command.

A new key needs a field in `model` and a check in `schema`. If the field has the key's name, and
holds the checked value as it is, a resource or a damage type needs nothing more here. Kinds can
then override the key. To forbid that for a resource's flag, list it in
`merging._TOP_LEVEL_RESOURCE_KEYS`.

A key of an effect must also be listed in `effects._COPIED_KEYS`. List it in
`writing._EFFECT_KEYS_IF_USED` too, or `Rules.resolved` will show it for every effect, even at its
default.
"""
