"""Find, start and speak to the process that does the work. This file imports nothing."""
