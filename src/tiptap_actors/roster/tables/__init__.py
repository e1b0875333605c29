"""These modules turn a game's rules into the flat records that the kernel reads."""
