"""What memory has to say against new work."""
