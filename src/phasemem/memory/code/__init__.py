"""Memory and the code: what has become of the names in an item, commits outside any phase, and a file's story."""
