"""A part saves, loads and compares one piece of a game's state."""
