from typing import Any

from coopsim.agents.base import Agent, Arena
from coopsim.agents.choice import sample, spread
from coopsim.genes import Heritable, heritable


class MixedStrategyLearner(Agent):
    """Keeps each action's chance in a table called `probabilities`, and learns by changing it."""

    initial_probability: Heritable = heritable(
        None,
        "The first chance of cooperating, the others sharing the rest; by default all are equal.",
        low=0,
        high=1,
    )

    def check(self, arena: Arena) -> None:
        super().check(arena)
        if self.initial_probability is not None:
            arena.check_cooperates("initial_probability")

    def first_probabilities(self, me: Any) -> list[Any]:
        if self.initial_probability is None:
            return spread(1 / me.actions, me.actions)
        return spread(me.initial_probability, me.actions, me.cooperates)

    def choose(self, me: Any, state: Any, chance: Any) -> Any:
        return sample(me.probabilities[state], chance)
