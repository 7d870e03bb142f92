"""Conditions that several learners put on their parameters and on the game."""

from typing import Any

from coopsim.agents.base import Arena
from coopsim.genes import span

LEAST_PULL = 1e-4
"""The share of its error by which a step must move a value, for single precision to come within 0.06%."""


def needs_double_precision(learning_rate: Any, discount: Any = 0.0) -> bool:
    """Whether single precision would stall short of the true values. A gene counts by its middle."""
    rate, future = (sum(span(parameter)) / 2 for parameter in (learning_rate, discount))
    return rate > 0 and rate * (1 - future) < LEAST_PULL


def check_payoffs_are_weights(kind: str, arena: Arena) -> None:
    if arena.lowest_payoff < 0:
        raise ValueError(
            f"{kind} plays in proportion to payoffs, but this game can pay {arena.lowest_payoff:g}; "
            f"shift the payoffs up by {-arena.lowest_payoff:g} so that none is negative"
        )


def check_floor(min_probability: Any, arena: Arena) -> None:
    if span(min_probability)[1] > 1 / arena.actions:
        raise ValueError(
            f"min_probability cannot be {span(min_probability)[1]:g} for each of {arena.actions} actions; "
            f"it must be at most 1/{arena.actions}"
        )
