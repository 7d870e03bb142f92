from typing import Any

from coopsim.agents import Agent, Arena
from coopsim.measures.base import Measure


class GeneMean(Measure):
    """The mean of a gene that is one number."""

    gene: str

    def value(self, me: Any) -> Any:
        return me.own(self.gene)

    def applies_to(self, agent: Agent, arena: Arena) -> bool:
        return self.gene in scalar_genes(agent, arena)


def scalar_genes(agent: Agent, arena: Arena) -> list[str]:
    return [key for key in agent.genes(arena) if key not in agent.table_parameters()]
