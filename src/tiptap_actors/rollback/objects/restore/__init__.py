"""These modules open a snapshot's objects into a live game."""
