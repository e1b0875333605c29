"""`sync_test` finds what a game forgets to save, on one machine."""
