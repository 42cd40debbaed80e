"""`summarize`: the overview of a tagged collection."""
