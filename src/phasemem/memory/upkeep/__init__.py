"""Catching up, status and repair."""
