"""Train an encoder and its heads."""
