"""The span model: an encoder whose heads score a document's n-grams."""
