"""A State holds everything in a game that rolls back."""
