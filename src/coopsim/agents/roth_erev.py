from typing import Any

from coopsim.agents.base import Agent, Arena, Step, Table
from coopsim.agents.choice import proportions, sample
from coopsim.agents.limits import LEAST_PULL, check_payoffs_are_weights
from coopsim.genes import Heritable, heritable, span


class RothErev(Agent):
    """Cumulative reinforcement (Roth and Erev 1995): play in proportion to what each action has earned.

    Q *= 1 - forgetting, then Q(a) += payoff, and P(a) = Q(a) / sum Q
    """

    kind = "roth_erev"

    initial_values: Heritable = heritable(1.0, "The innate propensity of each action.", low=0)
    forgetting: Heritable = heritable(0.0, "The fraction of every value lost each round.", low=0, high=1)

    def check(self, arena: Arena) -> None:
        super().check(arena)
        check_payoffs_are_weights(self.kind, arena)

    def tables(self) -> dict[str, Table]:
        # With little forgetting the sums grow until single precision would drop each payoff.
        return {"values": Table("initial_values", precise=span(self.forgetting)[0] < LEAST_PULL)}

    def choose(self, me: Any, state: Any, chance: Any) -> Any:
        return sample(proportions(me.values[state]), chance)

    def learn(self, me: Any, step: Step) -> None:
        me.values[step.state] = [value * (1 - me.forgetting) for value in me.values[step.state]]
        me.values[step.state, step.action] += step.payoff
