"""Play matches: a round is in `player`, and runs fused for pairs or buffered for groups."""
