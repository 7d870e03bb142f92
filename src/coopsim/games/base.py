"""What the engine and the theory ask of a game."""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from coopsim.spec import Kinded

MOST_ACTIONS = 64
_MOST_COUNTS_TRIED = 1000

Payoff = Annotated[float, Field(ge=-1e15, le=1e15)]


class Game(Kinded):
    """The actions, and what they pay."""

    cooperates: str | None = Field(
        None,
        description="The action that counts as cooperation; by default the one called cooperate, if any.",
    )

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("cooperate", "defect")

    @property
    def cooperative_action(self) -> int | None:
        """Its number, or None if no action counts as cooperation."""
        names = self.action_names
        if self.cooperates is not None:
            return names.index(self.cooperates)
        return next((number for number, name in enumerate(names) if name.lower() == "cooperate"), None)

    @property
    def roles(self) -> int:
        """The number of tables that an agent keeps: 2 if it acts differently in each seat."""
        return 1

    @property
    def draws_seats(self) -> bool:
        """Whether the seats differ, and so are drawn for each match."""
        return False

    def payoff_range(self, largest_group: int) -> tuple[float, float]:
        """The least and the most that one round can pay."""
        raise NotImplementedError


class PairGame(Game):
    """A game for two."""

    @property
    def action_names(self) -> tuple[str, ...]:
        count = len(self.matrix())
        return super().action_names if count == 2 else tuple(map(str, range(count)))

    def matrix(self) -> np.ndarray:
        """The first seat's payoffs, by its action and then the second seat's."""
        raise NotImplementedError

    def seat_payoffs(self) -> np.ndarray:
        """Payoffs by seat, own action and the other's action."""
        return np.stack([self.matrix(), self.matrix()])

    def payoff_range(self, largest_group: int = 2) -> tuple[float, float]:
        payoffs = self.seat_payoffs()
        return float(payoffs.min()), float(payoffs.max())


class GroupGame(Game):
    """A game of two actions for a node with its neighbours, or for random groups in a pool.

    The first action is the cooperative one, whose players `payoff` counts.
    """

    group_size: int = Field(
        5, ge=2, description="Agents in a group, in a pool; a network makes its own groups."
    )

    @property
    def cooperative_action(self) -> int | None:
        return super().cooperative_action or 0

    def unused_keys(self, cell: Any) -> dict[str, str]:
        is_pool = getattr(cell.population, "kind", None) == "pool"
        return {} if is_pool else {"group_size": "population is a network, which makes its own groups"}

    @staticmethod
    def payoff(game: Any, action: int, cooperators: int, size: int) -> float:
        """What a member earns in a round. It is compiled by numba; `game` holds the numeric fields."""
        raise NotImplementedError

    def payoff_table(self, size: int) -> np.ndarray:
        """By action, and by how many of a group's other members cooperate."""
        payoff = type(self).payoff
        return np.array(
            [[payoff(self, move, others + 1 - move, size) for others in range(size)] for move in (0, 1)],
            float,
        )

    def payoff_range(self, largest_group: int) -> tuple[float, float]:
        def paid(size: int, others: int) -> list[float]:
            return [type(self).payoff(self, action, others + (action == 0), size) for action in (0, 1)]

        step = math.ceil(largest_group / _MOST_COUNTS_TRIED)
        with np.errstate(all="ignore"):
            unanimous = [paid(size, others) for size in (2, largest_group) for others in (0, size - 1)]
            mixed = np.ravel([paid(largest_group, others) for others in range(1, largest_group - 1, step)])
        # A mixed group may never form. If one does, a payoff that is not finite stops the run.
        payoffs = np.append(unanimous, mixed[np.isfinite(mixed)])
        return float(payoffs.min()), float(payoffs.max())
