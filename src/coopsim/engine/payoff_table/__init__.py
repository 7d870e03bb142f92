"""Payoffs that are read from a table by type, in place of playing matches."""
