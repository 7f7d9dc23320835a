"""The reader of `.planning/`: find the phases, and turn each kind of artifact into items.

This file imports nothing, so that the hook path can find a phase without loading the parsers.
"""
