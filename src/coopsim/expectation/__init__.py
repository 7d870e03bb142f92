"""The exact means of matches between agents that do not learn. The engine and the theory share them."""
