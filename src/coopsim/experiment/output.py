"""The `[output]` table."""

from pydantic import Field

from coopsim.spec import Spec


class Output(Spec):
    """What the results hold. Leaving something out saves time and space, and changes no other number."""

    agents: bool = Field(
        True, description="Whether to store the agents, their networks and their last state."
    )
    series: bool = Field(True, description="Whether to store the series, besides the means of each run.")
    measures: tuple[str, ...] | None = Field(
        None,
        min_length=1,
        description="Which of the usual measures to take; by default all. Your own are always taken.",
    )
