"""The signals of relevance, their weights, and packing the best into a budget."""
