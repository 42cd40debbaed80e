"""`adapt`: fit a generator and its ranker to a collection, within a time budget."""
