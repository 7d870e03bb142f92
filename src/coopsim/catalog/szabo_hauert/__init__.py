"""Szabo and Hauert (2002): loners on the square lattice."""
