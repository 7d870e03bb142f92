"""Write a results folder: its lock, journal, checkpoints, tables and report."""
