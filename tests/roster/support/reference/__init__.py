"""A slow, plain roster that follows the manual and shares no code with the library.

It reads a rule file's tables itself, and takes valid arguments only. Each file adds one job to the
class of the one before: rulebook, actors, hits, effects, ticks, copies.
"""

from roster.support.reference.copies import Copies as Reference

__all__ = ["Reference"]
