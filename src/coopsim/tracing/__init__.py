"""Run a learner's functions on symbols, and tell from the record what it does. Nothing here needs numba."""
