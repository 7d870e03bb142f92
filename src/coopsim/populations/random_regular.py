import numpy as np
from pydantic import Field

from coopsim.populations.base import MOST_NODES
from coopsim.populations.generated import SizedNetwork, check_degree, complement, network_stream
from coopsim.populations.network import Network


class RandomRegular(SizedNetwork):
    """A random network in which every agent has the same degree.

    The edges' ends are paired at random, and each loop or duplicate then swaps ends with a random edge.
    """

    kind = "random_regular"
    is_random = True

    degree: int = Field(4, ge=1, lt=MOST_NODES, description="Every agent's number of neighbours.")

    def check(self) -> None:
        check_degree(self.size, self.degree)
        if self.size * self.degree % 2:
            raise ValueError(
                f"size or degree must be even, as every edge has two ends, not {self.size} and {self.degree}"
            )

    @property
    def edge_count(self) -> int:
        return self.size * self.degree // 2

    @property
    def is_regular(self) -> bool:
        return True

    def build(self, seed: int, replicate: int) -> Network:
        from coopsim.populations.drawing.edge_index import new_index
        from coopsim.populations.drawing.pairing import pair_ends

        stream = network_stream(seed, replicate)
        degree = min(self.degree, self.size - 1 - self.degree)
        ends = np.repeat(np.arange(self.size, dtype=np.int32), degree)
        edges = ends.reshape(-1, 2)
        while not pair_ends(stream, new_index(len(edges)), edges, ends):
            pass
        return Network(self.size, edges if degree == self.degree else complement(self.size, edges))
