"""One move for all neighbours: an agent's move stands until its next, and pays in all its edges or groups."""
