"""What several subcommands use. Nothing here imports a subcommand.

- `answer` has what a subcommand returns or raises, and the exit statuses.
- `options` reads and checks the values of options.
- `saved_files` opens a snapshot or replay.
- `long_lists` has `LongList`, which lets a large file be listed in little memory.
- `text` escapes text for the terminal, and lays out tables.
- `json_stream` writes an answer's data as JSON, a piece at a time.
"""
