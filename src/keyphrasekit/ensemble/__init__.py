"""AEKE: diagnose the learners, weigh them for each document, and let them vote."""
