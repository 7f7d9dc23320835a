"""The official MemPalace, as a client sees it. Its files are never opened."""
