"""Ways to reach a tagger from outside Python."""
