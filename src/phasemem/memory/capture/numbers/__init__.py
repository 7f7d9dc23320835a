"""Which phase a number in a text means, once phases have been renumbered."""
