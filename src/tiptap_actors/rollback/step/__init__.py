"""These modules hold what goes into a game's step, and the events that come out of it."""
