"""Agents that work side by side: the registry, claims and handoffs."""
