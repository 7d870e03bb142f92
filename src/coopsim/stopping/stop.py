"""The `[stop]` table."""

from typing import Self

from pydantic import Field, InstanceOf, model_validator

from coopsim.spec import Spec
from coopsim.stopping.base import StoppingRule
from coopsim.stopping.fixation import Fixation
from coopsim.stopping.threshold import Threshold
from coopsim.stopping.unchanged import Unchanged


class Stop(Spec):
    """A run ends with whichever of these comes first. `generations` is the limit."""

    fixation: bool | str = Field(
        False, description="Whether to stop when one type is left. With a type's name, also when it is gone."
    )
    unchanged_for: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description="Stop after so many generations in which no type, gene or greedy action changed.",
    )
    when: Threshold | None = Field(
        None, description='Stop when a measure passes a level: { measure = "cooperation", below = 0.01 }.'
    )
    rules: tuple[InstanceOf[StoppingRule], ...] = Field((), description="Further stopping rules.")

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if not self.every_rule:
            raise ValueError("it has no rule; give fixation, unchanged_for or when, or leave it out")
        return self

    @property
    def every_rule(self) -> tuple[StoppingRule, ...]:
        named = self.fixation if isinstance(self.fixation, str) else None
        rules = (
            Fixation(type=named) if self.fixation else None,
            Unchanged(generations=self.unchanged_for) if self.unchanged_for else None,
            self.when,
            *self.rules,
        )
        return tuple(rule for rule in rules if rule is not None)
