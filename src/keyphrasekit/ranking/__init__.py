"""The phrase bank, and the ranker that joins beams, spans and bank."""
