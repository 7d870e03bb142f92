from typing import Any

from pydantic import Field

from coopsim.environments.base import Environment, Played


class LogisticEnvironment(Environment):
    """Cooperators restore the environment, and the others deplete it (Weitz et al. 2016).

    With cooperation x, the level n gains rate * n (1 - n) (restoration * x - (1 - x)) in a generation.
    """

    kind = "logistic"

    rate: float = Field(0.1, ge=0, le=1e6, description="How fast the level changes.")
    restoration: float = Field(
        2.0, ge=0, le=1e6, description="What a cooperator restores, as a multiple of what another depletes."
    )
    measure: str = Field("cooperation", description="The measure that is x.")

    def unused_keys(self, cell: Any) -> dict[str, str]:
        return dict.fromkeys(("restoration", "measure"), "environment.rate is 0") if self.rate == 0 else {}

    def next_level(self, level: Any, run: Played) -> Any:
        share = run.measure(self.measure)
        return level + self.rate * level * (1 - level) * (self.restoration * share - (1 - share))
