"""These modules write and read snapshots and characters, and migrate them to new rules."""
