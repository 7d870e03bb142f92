from typing import Any

from coopsim.measures.base import Measure


class TypeShare(Measure):
    """Each type's share of all agents."""

    reduce = "share"
    by_type = True

    def value(self, me: Any) -> Any:
        return 1


class AgentCount(Measure):
    """The number of agents."""

    reduce = "sum"

    def value(self, me: Any) -> Any:
        return 1
