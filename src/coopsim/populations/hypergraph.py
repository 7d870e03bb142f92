from functools import lru_cache
from itertools import combinations
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from coopsim.populations.base import MOST_NODES, Groups, NetworkPopulation
from coopsim.populations.generated import pair_count
from coopsim.populations.network import Network
from coopsim.wording import counted

MOST_PAIRS = 10**7


class Hypergraph(NetworkPopulation):
    """A list of groups, in which a group game is played. Two agents that share a group are neighbours."""

    kind = "hypergraph"

    groups: tuple[tuple[Annotated[int, Field(ge=0, lt=MOST_NODES)], ...], ...] = Field(
        min_length=1, description="Each group's members, by their numbers from 0."
    )
    size: int | None = Field(
        None, ge=2, le=MOST_NODES, description="The number of agents; by default, up to the highest member."
    )

    @model_validator(mode="after")
    def _has_proper_groups(self) -> Self:
        for group in self.groups:
            if len(group) < 2 or len(set(group)) < len(group):
                raise ValueError(f"a group needs two or more members, each once, and one is {list(group)}")
            if self.size is not None and max(group) >= self.size:
                raise ValueError(
                    f"a group has the member {max(group):,}, but {self.size:,} agents are numbered "
                    f"0 to {self.size - 1:,}"
                )
        if (pairs := sum(pair_count(len(group)) for group in self.groups)) > MOST_PAIRS:
            raise ValueError(f"these groups hold {pairs:,} pairs of members; the limit is {MOST_PAIRS:,}")
        return self

    @property
    def listed_groups(self) -> Groups:
        return self.groups

    @property
    def node_count(self) -> int:
        return self.size or 1 + max(map(max, self.groups))

    @property
    def edge_count(self) -> int:
        return len(_edges(self.groups))

    @property
    def top_degree(self) -> float:
        return int(self.build(0, 0).degrees.max())

    def build(self, seed: int, replicate: int) -> Network:
        return Network(self.node_count, _edges(self.groups).copy())

    def describe(self) -> list[str]:
        return [f"{counted(self.node_count, 'node')}, {counted(len(self.groups), 'group')}"]


@lru_cache(maxsize=16)
def _edges(groups: Groups) -> np.ndarray:
    pairs = (pair for group in groups for pair in combinations(sorted(group), 2))
    return np.unique(np.fromiter(pairs, np.dtype((np.int32, 2))), axis=0)
