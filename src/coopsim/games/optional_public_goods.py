from typing import Any

from pydantic import Field

from coopsim.games.base import GroupGame, Payoff


class OptionalPublicGoods(GroupGame):
    """Public goods in which a member may abstain (Hauert, De Monte, Hofbauer and Sigmund 2002).

    Those who take part share the pot. Whoever abstains, or is the only one to take part, gets `loner_payoff`.
    """

    kind = "optional_public_goods"

    multiplier: Payoff = Field(3.0, description="The factor by which the pot grows.")
    cost: Payoff = Field(1.0, description="What a cooperator pays into each of its groups, each round.")
    loner_payoff: Payoff = Field(1.0, description="What is earned by abstaining, or by taking part alone.")

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("cooperate", "defect", "abstain")

    @staticmethod
    def payoff(game: Any, action: int, counts: tuple[int, ...]) -> float:
        cooperators, defectors, _ = counts
        if action == 2 or cooperators + defectors == 1:
            return game.loner_payoff
        share = game.multiplier * game.cost * cooperators / (cooperators + defectors)
        return share - game.cost if action == 0 else share
