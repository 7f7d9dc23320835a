"""One class for each group of tables."""
