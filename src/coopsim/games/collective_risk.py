from typing import Any

from pydantic import Field

from coopsim.games.base import GroupGame, Payoff


class CollectiveRisk(GroupGame):
    """A group with too few cooperators risks losing its endowments (Santos and Pacheco 2011).

    The loss is paid as its mean, `risk` times `endowment`, and is not drawn.
    """

    kind = "collective_risk"

    threshold: int = Field(3, ge=1, description="The cooperators that it takes to avert the loss.")
    risk: float = Field(0.5, ge=0, le=1, description="The chance of the loss, if too few cooperate.")
    endowment: Payoff = Field(1.0, description="What each member has at the start of a round.")
    cost: Payoff = Field(0.1, description="What a cooperator pays in each of its groups, each round.")

    @staticmethod
    def payoff(game: Any, action: int, counts: tuple[int, ...]) -> float:
        kept = game.endowment if counts[0] >= game.threshold else game.endowment * (1 - game.risk)
        return kept - game.cost if action == 0 else kept
