"""Weitz et al. (2016): a game whose payoffs follow an environment that the players change."""
