from typing import Any

from pydantic import Field

from coopsim.games.base import GroupGame, Payoff


class Punishment(GroupGame):
    """Public goods in which a punisher contributes, and also pays to fine each defector in its group."""

    kind = "punishment"

    multiplier: Payoff = Field(3.0, description="The factor by which the pot grows.")
    cost: Payoff = Field(1.0, description="What a cooperator or a punisher pays into the pot, each round.")
    fine: Payoff = Field(1.0, description="What a defector loses to each punisher.")
    fine_cost: Payoff = Field(0.3, description="What a punisher pays for each defector.")

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("cooperate", "defect", "punish")

    @staticmethod
    def payoff(game: Any, action: int, counts: tuple[int, ...]) -> float:
        cooperators, defectors, punishers = counts
        share = game.multiplier * game.cost * (cooperators + punishers) / sum(counts)
        if action == 1:
            return share - game.fine * punishers
        return share - game.cost - (game.fine_cost * defectors if action == 2 else 0.0)
