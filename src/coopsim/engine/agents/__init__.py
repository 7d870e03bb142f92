"""Agents: their types, their rows of numbers, their genes, and their start and end of a generation."""
