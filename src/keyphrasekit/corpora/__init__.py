"""Users' files in, tagged rows out. Imports no torch."""
