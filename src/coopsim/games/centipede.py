from itertools import product

import numpy as np
from pydantic import Field

from coopsim.games.base import PairGame, Payoff


class Centipede(PairGame):
    """Two players take turns to take the pot or pass it on (Rosenthal 1981).

    An action is a plan for both roles: where to take when moving first, and where when moving second. A
    player at the last stage takes if that pays them more than the end does, since nothing follows it. The
    default, from Bergman and Tennenholtz (2003), thus has two plans: `pass` and `take`.
    """

    kind = "centipede"

    payoffs: tuple[tuple[Payoff, Payoff], ...] = Field(
        ((1.0, 0.0), (0.0, 2.0), (1.0, 1.0)),
        min_length=3,
        max_length=16,
        description="The (first, second) player's payoffs for taking at each stage, and then for the end.",
    )

    def _plans(self) -> list[tuple[int, int]]:
        """For each plan, the exit that it aims at in each role; the most patient plan comes first."""
        last, end = len(self.payoffs) - 2, len(self.payoffs) - 1
        mover = last % 2
        patient = [end, end]
        if self.payoffs[last][mover] > self.payoffs[end][mover]:
            patient[mover] = last
        first, second = ([patient[role], *reversed(range(role, last, 2))] for role in (0, 1))
        return list(product(first, second))

    @property
    def action_names(self) -> tuple[str, ...]:
        if len(self.payoffs) == 3:
            return ("pass", "take")
        last = len(self.payoffs) - 2
        return tuple(
            "_".join("pass" if stage >= last else f"take{stage + 1}" for stage in plan)
            for plan in self._plans()
        )

    @property
    def cooperative_action(self) -> int | None:
        """By default, the most patient plan."""
        return super().cooperative_action or 0

    @property
    def draws_seats(self) -> bool:
        return True

    def matrix(self) -> np.ndarray:
        return self.seat_payoffs()[0]

    def seat_payoffs(self) -> np.ndarray:
        first, second = np.array(self._plans()).T
        outcomes = np.array(self.payoffs)[np.minimum.outer(first, second)]
        return np.stack([outcomes[..., 0], outcomes[..., 1].T])
