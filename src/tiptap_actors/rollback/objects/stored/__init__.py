"""These modules turn a frame into a checksum or a snapshot, and read a snapshot as plain data."""
