"""What stands: the view of a wing, the links between decisions, rulings and the graph."""
