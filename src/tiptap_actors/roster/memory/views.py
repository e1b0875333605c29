from tiptap_actors.roster.memory.in_use import is_column as is_column  # MOVED
