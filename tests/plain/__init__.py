"""A slow, plain twin of the engine, which plays one match at a time. docs/model.md describes both.

It reads an experiment's values, and takes from it its networks, its counts of types and which of them learn.
It calls no code of the engine, the agents or the update rules. With them it shares only which random number
is used where, and the order of floating-point operations.
"""

from plain.simulation import Simulation

__all__ = ["Simulation"]
