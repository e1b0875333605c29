"""These modules lay out a roster's block of memory, and own it."""
