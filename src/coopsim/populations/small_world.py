from typing import Any

import numpy as np
from pydantic import Field

from coopsim.populations.base import MOST_NODES
from coopsim.populations.generated import (
    SizedNetwork,
    check_degree,
    complement,
    network_stream,
    pair_count,
)
from coopsim.populations.network import Network


class SmallWorld(SizedNetwork):
    """A ring in which each agent knows its nearest neighbours, with some edges rewired at random.

    Watts and Strogatz (1998) move one end of an edge. Swapping ends between two edges instead leaves
    every degree as it was.
    """

    kind = "small_world"
    is_random = True

    degree: int = Field(4, ge=2, lt=MOST_NODES, description="Neighbours on the ring, both sides together.")
    rewiring: float = Field(0.1, ge=0, le=1, description="The share of edges picked to be rewired.")
    preserve_degree: bool = Field(
        False, description="Whether to rewire by swapping ends, so that every agent keeps its degree."
    )

    def check(self) -> None:
        if self.degree % 2:
            raise ValueError(f"degree must be even, half on each side of the ring, not {self.degree}")
        check_degree(self.size, self.degree)

    def unused_keys(self, cell: Any) -> dict[str, str]:
        return {"preserve_degree": "population.rewiring is 0"} if self.rewiring == 0 else {}

    @property
    def edge_count(self) -> int:
        return self.size * self.degree // 2

    @property
    def top_degree(self) -> float:
        return self.degree + (0 if self.preserve_degree else 3 * (self.degree * self.rewiring) ** 0.5)

    def build(self, seed: int, replicate: int) -> Network:
        edges = self._ring()
        if self.rewiring > 0 and self.edge_count < pair_count(self.size):
            rewire = self._swap_ends if self.preserve_degree else self._move_far_ends
            edges = rewire(network_stream(seed, replicate), edges)
        return Network(self.size, edges)

    def _ring(self) -> np.ndarray:
        reach = self.degree // 2
        nodes = np.arange(self.size, dtype=np.int32)[:, None]
        edges = np.empty((self.size, reach, 2), np.int32)
        edges[..., 0] = nodes
        np.add(nodes, np.arange(1, reach + 1, dtype=np.int32), out=edges[..., 1])
        edges[-reach:, :, 1] %= self.size
        return edges.reshape(-1, 2)

    def _move_far_ends(self, stream: np.ndarray, edges: np.ndarray) -> np.ndarray:
        from coopsim.populations.drawing import edge_index, rewiring

        chosen = np.empty(len(edges), bool)
        rewiring.choose_rows(stream, chosen, self.rewiring)
        index = edge_index.new_index(len(edges) + int(np.count_nonzero(chosen)))
        edge_index.enter_all(index, edges)
        degrees = np.full(self.size, self.degree, np.int32)
        rewiring.move_far_ends(stream, index, edges, chosen, degrees, np.empty_like(degrees))
        return edges

    def _swap_ends(self, stream: np.ndarray, edges: np.ndarray) -> np.ndarray:
        from coopsim.populations.drawing import edge_index, rewiring

        swaps = int(self.rewiring * len(edges) / 2 + 0.5)
        # Each swap of two edges is also a swap of two gaps, and the other way round.
        dense = 2 * len(edges) > pair_count(self.size)
        if dense:
            edges = complement(self.size, edges)
        index = edge_index.new_index(len(edges) + 2 * swaps)
        edge_index.enter_all(index, edges)
        rewiring.swap_ends(stream, index, edges, swaps, np.arange(len(edges), dtype=np.int32))
        return complement(self.size, edges) if dense else edges
