"""Q-learners in public goods games on a lattice."""
