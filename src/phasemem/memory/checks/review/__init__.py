"""Reviewing what still stands: a sheet of the decisions that a phase may have changed, and the verdicts on it."""
