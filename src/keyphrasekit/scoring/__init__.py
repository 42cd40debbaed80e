"""Precision, recall and F1 under the published protocols. Imports no torch."""
