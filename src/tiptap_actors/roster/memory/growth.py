from tiptap_actors.roster.memory.in_use import histories as histories  # MOVED
