from typing import Any

from pydantic import Field

from coopsim.games.base import GroupGame, Payoff


class Reward(GroupGame):
    """Public goods in which a rewarder contributes, and also pays to reward each other contributor."""

    kind = "reward"

    multiplier: Payoff = Field(3.0, description="The factor by which the pot grows.")
    cost: Payoff = Field(1.0, description="What a cooperator or a rewarder pays into the pot, each round.")
    bonus: Payoff = Field(1.0, description="What a contributor gets from each rewarder other than itself.")
    bonus_cost: Payoff = Field(0.3, description="What a rewarder pays for each other contributor.")

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("cooperate", "defect", "reward")

    @staticmethod
    def payoff(game: Any, action: int, counts: tuple[int, ...]) -> float:
        cooperators, _, rewarders = counts
        share = game.multiplier * game.cost * (cooperators + rewarders) / sum(counts)
        if action == 1:
            return share
        spent = game.bonus_cost * (cooperators + rewarders - 1) if action == 2 else 0.0
        return share - game.cost + game.bonus * (rewarders - (action == 2)) - spent
