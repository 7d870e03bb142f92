"""What every measure declares."""

import math
from typing import Any, ClassVar, Literal, NamedTuple

from coopsim.agents import Agent, Arena
from coopsim.spec import Kinded


class Measure(Kinded):
    """A number for each generation: the sum of the agents' `value`, over the sum of their `out_of`.

    Both are traced like a learner's functions. `me` has the agent's parameters and tables, and what
    docs/measures.md lists, such as `me.payoff`.
    """

    reduce: ClassVar[Literal["mean", "sum", "share"]] = "mean"
    """With "sum" nothing divides the sum, and with "share" the number of agents does."""
    by_type: ClassVar[bool] = False
    """Whether each type also gets a column, TYPE.NAME."""

    def value(self, me: Any) -> Any:
        """The agent's own number or, with `categories`, the index of its category. None leaves it out."""
        raise NotImplementedError

    def out_of(self, me: Any) -> Any:
        """What the agent adds to the denominator. An agent with 0 is left out."""
        return 1

    def applies_to(self, agent: Agent, arena: Arena) -> bool:
        """Whether agents of this type have a value. Those of other types are left out."""
        return True

    def categories(self, arena: Arena) -> tuple[str, ...]:
        """With these, the measure is the share of all agents in each, in the columns NAME.CATEGORY."""
        return ()

    def bounds(self, arena: Arena) -> tuple[float, float]:
        """The least and the most that it can be. Intervals stay within them."""
        return -math.inf, math.inf


class Column(NamedTuple):
    """One column of the results."""

    name: str
    measure: Measure
    category: int | None = None
    """If given, the column is the share of all agents whose value is this."""
    type: int | None = None
    """If given, the column covers only the agents of this type."""
