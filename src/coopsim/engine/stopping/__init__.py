"""Runs that end early: by a stopping rule, or because they can no longer change."""
