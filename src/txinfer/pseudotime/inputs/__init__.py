"""Reading the markers and their expression."""
