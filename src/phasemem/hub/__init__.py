"""The long-lived process of one palace. But for the tool hooks, the same code runs without it, only more slowly."""
