"""Diagnose the learners, and tune their vote."""
