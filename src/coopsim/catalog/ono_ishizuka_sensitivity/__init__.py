"""A search among readings of what Ono and Ishizuka leave open."""
