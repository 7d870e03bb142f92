"""One agent's genes and tables, laid out for reading."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from coopsim.agents.state_names import state_names
from coopsim.experiment import Experiment
from coopsim.results.records import Block


@dataclass(frozen=True, eq=False)
class AgentState:
    """One agent in one generation."""

    node: Any
    type: str
    payoff: float
    cooperation: float
    """NaN if no action is cooperative."""
    degree: int | None
    """None in a pool."""
    genes: dict[str, float]
    """The genes that are one number. A gene for a whole table shows in `innate`."""
    innate: pd.DataFrame
    """The table that the agent was born with: a row for each state, and a column for each action."""
    learned: pd.DataFrame
    innate_strategy: str | None
    """The greedy moves after CC, CD, DC and DD, for an agent that has such a strategy."""
    learned_strategy: str | None

    def __repr__(self) -> str:
        facts = {"payoff": self.payoff, "cooperation": self.cooperation, **self.genes}
        tables = pd.concat({"innate": self.innate, "learned": self.learned}, axis=1)
        numbers = ", ".join(f"{name} {value:.4g}" for name, value in facts.items())
        return f"node {self.node!r}, of type {self.type!r}: {numbers}\n{tables}"


def agent_state(experiment: Experiment, agents: Block, number: int, label: Any) -> AgentState:
    own = {column: values[number] for column, values in agents.items()}
    arena, prefix = experiment.arena, f"{own['type']}."
    states = state_names(experiment.agents[own["type"]], arena)

    def table(origin: str) -> pd.DataFrame:
        values = own[origin][: len(states) * arena.actions].astype(float).reshape(-1, arena.actions)
        return pd.DataFrame(values, pd.Index(states, name="state"), list(arena.action_names))

    return AgentState(
        label,
        own["type"],
        float(own["payoff"]),
        float(own.get("cooperation", math.nan)),
        int(own["degree"]) if "degree" in own else None,
        {name.removeprefix(prefix): float(value) for name, value in own.items() if name.startswith(prefix)},
        table("innate"),
        table("learned"),
        own.get("innate_strategy"),
        own.get("learned_strategy"),
    )
