"""Turning text into what can be compared: words and vectors. Nothing here holds the truth."""
