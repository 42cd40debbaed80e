"""Whole jobs on a collection: tagging runs, and the overview."""
