"""What the tests of other platforms share."""
