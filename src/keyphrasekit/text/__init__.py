"""Documents, tokens with offsets, keys, presence, noun phrases and windows. Imports no torch."""
