import math
from typing import Any

from pydantic import Field

from coopsim.evolution.base import ImitationRule, World
from coopsim.spec import SELDOM_USED


class Fermi(ImitationRule):
    """Pairwise comparison (Szabo and Toke 1998).

    An agent copies a random neighbour with chance 1 / (1 + exp(selection_strength * (own - theirs))).
    A `switching_cost` is added to its own fitness (Szabo and Hauert 2002).
    """

    kind = "fermi"

    selection_strength: float = Field(1.0, ge=0, description="How much fitness matters; 0 is pure drift.")
    switching_cost: float = Field(
        0.0,
        description="How much fitter the neighbour must be for an even chance of being copied.",
        json_schema_extra=SELDOM_USED,
    )

    @staticmethod
    def turn(rule: Any, world: World, agent: int) -> None:
        model = world.random_neighbor(agent)
        if world.can_change(agent, model):
            lead = world.fitness(agent) - world.fitness(model) + rule.switching_cost
            if world.random() * (1 + math.exp(rule.selection_strength * lead)) < 1:
                world.copy(agent, model)
