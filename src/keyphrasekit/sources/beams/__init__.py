"""The generator: a sequence-to-sequence model that writes phrases."""
