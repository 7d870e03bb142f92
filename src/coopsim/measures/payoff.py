from typing import Any

from coopsim.measures.base import Measure


class Payoff(Measure):
    """The mean payoff for a round, over the agents that played. Each counts equally, whatever its degree."""

    by_type = True

    def value(self, me: Any) -> Any:
        return me.earned / me.matches

    def out_of(self, me: Any) -> Any:
        return (me.matches > 0) * me.rounds
