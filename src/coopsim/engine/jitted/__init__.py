"""Rules that numba compiles as they stand, since their loops depend on data."""
