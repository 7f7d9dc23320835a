"""A reader for each kind of artifact."""
