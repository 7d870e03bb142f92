"""A level that changes between generations, and sets what the game pays."""
