"""Runs part of the suite on platforms that this machine only emulates: `make test-platforms`."""
