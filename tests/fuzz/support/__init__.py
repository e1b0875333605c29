"""Seeded mutations, and what must hold of whatever a reader accepts."""
