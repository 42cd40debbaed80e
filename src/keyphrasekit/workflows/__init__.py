"""Whole jobs, from a user's files to a model folder and a report."""
