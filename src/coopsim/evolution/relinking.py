from typing import Any, Literal

from pydantic import Field

from coopsim.spec import Spec


class Relinking(Spec):
    """After each generation, some agents drop a link and make another. Nobody loses their last link."""

    rate: float = Field(0.01, ge=0, le=1, description="Each agent's chance of relinking in a generation.")
    rule: Literal["random", "neighbor_of_neighbor", "stranger"] = Field(
        "random",
        description="`random` leaves a random partner for a stranger. The others leave the partner who paid "
        "worst, for a neighbour's neighbour or for a stranger.",
    )

    def unused_keys(self, cell: Any) -> dict[str, str]:
        return {"rule": "relinking.rate is 0"} if self.rate == 0 else {}
