"""These modules open a snapshot's objects into a live game, and change nothing but that game.

An object's identity comes from the start of the game, never from where it now lies:

1. Parts, originals and the game's named sprite groups are written in place (`matches`).
2. Anything else with a name is never written. It is reused if it is as saved (`constants`).
3. Assets are found by name or by mark, or else made from their pixels (`assets`).
4. All the rest is made new, without `__init__` (`plan`).

`restoration` then fills them in. `arrays` keeps views sharing their memory, and `patches` fits
old objects to changed classes.
"""
