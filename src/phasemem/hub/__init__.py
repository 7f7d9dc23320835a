"""The long-lived process of one palace. It only makes things faster: the same code runs without it."""
