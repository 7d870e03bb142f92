from typing import Any, Self

from pydantic import Field, model_validator

from coopsim.stopping.base import Progress, StoppingRule


class Threshold(StoppingRule):
    """A measure has passed a level. With both levels, passing either ends the run."""

    kind = "threshold"

    measure: str = Field(description="The name of the measure's column.")
    below: float | None = Field(None, description="The run ends when the measure is below this.")
    above: float | None = Field(None, description="The run ends when the measure is above this.")

    @model_validator(mode="after")
    def _has_a_level(self) -> Self:
        if self.below is None and self.above is None:
            raise ValueError("give below, above or both")
        if self.below is not None and self.above is not None and self.below > self.above:
            raise ValueError("with below over above, every run would end at once; give the other way round")
        return self

    def done(self, run: Progress) -> Any:
        value = run.measure(self.measure)
        return (self.below is not None and value < self.below) or (
            self.above is not None and value > self.above
        )
