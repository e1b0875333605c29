"""Games, a lossy link, and a second reading of the stored formats."""
