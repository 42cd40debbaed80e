"""Train a generator, and export it."""
