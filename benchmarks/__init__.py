"""The library beside hand-written code, in one run. docs/speed.md gives the method."""
