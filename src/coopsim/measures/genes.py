from typing import Any

from coopsim.agents import Agent, Arena
from coopsim.genes import Gene
from coopsim.measures.base import Measure


class GeneMean(Measure):
    """The mean of a gene that is one number."""

    gene: str

    def value(self, me: Any) -> Any:
        return me.own(self.gene)

    def applies_to(self, agent: Agent, arena: Arena) -> bool:
        return self.gene in scalar_genes(agent, arena)


def scalar_genes(agent: Agent, arena: Arena) -> list[str]:
    genes = [key for key, value in agent.parameters(arena).items() if isinstance(value, Gene)]
    return [key for key in genes if key not in agent.table_parameters()]
