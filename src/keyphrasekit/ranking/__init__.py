"""From evidence to probabilities, and from those to the list that a user sees."""
