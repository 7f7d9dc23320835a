"""In and out: export, import, sharing through git, and MemPalace."""
