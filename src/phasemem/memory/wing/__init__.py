"""From a project to its wing of the ledger, and what every operation works with."""
