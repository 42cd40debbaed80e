"""Finding and saving folders, and writing their cards."""
