"""An adapter says what a type holds besides its attributes, and how to put that back.

`base` has the interface, and `lookup` finds the adapter for a class. To support another type,
write an adapter and list it there, or in `engines` if it belongs to a game engine.
"""
