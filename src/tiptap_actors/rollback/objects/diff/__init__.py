"""These modules name the places at which two snapshots' objects disagree, with no game code."""
