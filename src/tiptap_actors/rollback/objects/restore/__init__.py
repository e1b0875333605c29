"""These modules open a snapshot's objects into a live game, and change nothing but that game.

A restore first makes a plan, which may refuse and changes nothing:

1. `renaming` and `known_classes` put the save in terms of today's classes.
2. `matches` decides which entries the game already has. Parts and `counterparts` are written in
   place. `constants` are reused if they are as they were saved, and never written.
3. `assets` and `scenery` find images and the like by name, or make them from their pixels.
4. `plan` makes all the rest new, without `__init__`. `arrays` keeps views sharing their memory.
   `patches` and `starting_values` supply the attributes that a class has gained.

`restore` then has `filling` write the objects, and `left_behind` words any warnings.
"""
