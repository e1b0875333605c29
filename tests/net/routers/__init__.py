"""Matches between homes behind their own routers, which `make test-routers` runs."""
