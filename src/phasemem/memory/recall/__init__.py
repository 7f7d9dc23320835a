"""What memory says: briefs, search and the wake-up."""
