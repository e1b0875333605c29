"""A replay records a match, and plays it again."""
