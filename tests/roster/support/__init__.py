"""What the tests of counters, rules and rosters share."""
