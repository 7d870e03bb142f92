"""Each run's network: its edges, its lists of neighbours, and how it changes."""
