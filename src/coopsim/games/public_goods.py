from typing import Any

from pydantic import Field

from coopsim.games.base import GroupGame, Payoff


class PublicGoods(GroupGame):
    """Cooperators pay into a pot, which is multiplied and shared by the whole group."""

    kind = "public_goods"

    multiplier: Payoff = Field(3.0, description="The factor by which the pot grows.")
    cost: Payoff = Field(1.0, description="What a cooperator pays into each of its groups, each round.")

    @staticmethod
    def payoff(game: Any, action: int, cooperators: int, size: int) -> float:  # type: ignore[override]
        share = game.multiplier * game.cost * cooperators / size
        return share - game.cost if action == 0 else share
