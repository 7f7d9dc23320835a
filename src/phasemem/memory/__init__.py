"""The rules of memory: capture, what stands, search, recall and the diary."""
