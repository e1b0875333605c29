"""The subcommands. `tiptap_actors.cli` says how one is put together.

Each subcommand has a module of its own name. A module named `NAME_something` is not a subcommand:
it does part of the work of the subcommand `NAME`.

- `init` writes an example rule file.
- `check` validates a rule file and summarises what it means for each kind.
- `ttk` reads the options for a table of times to kill, and lays the table out.
- `ttk_simulation` finds those times by hitting a real actor.
- `inspect` shows a snapshot or replay, and makes its text from the data of `inspect_data`.
- `inspect_data` turns a snapshot or replay into dictionaries and lists, which are also its JSON.
- `diff` compares two snapshots, replays or rule files.
- `diff_rules` finds what changed between two rule files, and what that means for saves.
"""
