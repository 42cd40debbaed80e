"""Build and join phrase banks."""
