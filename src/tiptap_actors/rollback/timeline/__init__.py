"""A timeline runs a game ahead of its inputs, and corrects it when they arrive."""
