"""A frame is a copy, in memory, of all that a game's objects held at one tick.

`walker` fills one, `loader` puts the very same objects back to it, and `changes` tells whether
they still match it. These run on every tick, so they are compiled.
"""
