"""Reports and cards."""
