"""What is done when a phase ships: the diary, tunnels and pruning."""
