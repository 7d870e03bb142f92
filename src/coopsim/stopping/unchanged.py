from typing import Any

from pydantic import Field

from coopsim.stopping.base import Progress, StoppingRule


class Unchanged(StoppingRule):
    """No type, gene or greedy action has changed for some generations, not even for a round."""

    kind = "unchanged"

    generations: int = Field(ge=1, le=10**9, description="How many in a row.")

    def done(self, run: Progress) -> Any:
        return run.unchanged_for >= self.generations
