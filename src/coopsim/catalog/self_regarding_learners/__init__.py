"""Q-learners on a lattice that see only their own last move."""
