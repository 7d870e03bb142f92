from typing import Literal

import numpy as np
from pydantic import Field

from coopsim.populations.base import MOST_NODES
from coopsim.populations.generated import GeneratedNetwork
from coopsim.populations.network import Network


class Lattice(GeneratedNetwork):
    """A square grid, numbered row by row: the agent in row r and column c is node r x width + c."""

    kind = "lattice"

    width: int = Field(20, ge=1, le=MOST_NODES, description="The number of columns.")
    height: int = Field(20, ge=1, le=MOST_NODES, description="The number of rows.")
    neighbors: Literal[4, 8] = Field(4, description="4 (von Neumann), or 8 with the diagonals (Moore).")
    periodic: bool = Field(True, description="Whether opposite borders are joined, making a torus.")

    def check(self) -> None:
        if self.periodic and min(self.width, self.height) < 3:
            raise ValueError(
                f"a periodic lattice needs a width and height of at least 3, not {self.width} x "
                f"{self.height}, or opposite neighbours are the same; enlarge it or set periodic = false"
            )
        if not 2 <= self.node_count <= MOST_NODES:
            raise ValueError(f"width x height must be from 2 to {MOST_NODES:,}, not {self.node_count:,}")

    @property
    def node_count(self) -> int:
        return self.width * self.height

    @property
    def edge_count(self) -> int:
        if self.periodic:
            return self.node_count * len(self._steps)
        return sum((self.height - down) * (self.width - abs(right)) for down, right in self._steps)

    @property
    def is_regular(self) -> bool:
        return self.periodic

    @property
    def _steps(self) -> list[tuple[int, int]]:
        return [(0, 1), (1, 0), (1, 1), (1, -1)][: self.neighbors // 2]

    def build(self, seed: int, replicate: int) -> Network:
        grid = np.arange(self.node_count, dtype=np.int32).reshape(self.height, self.width)
        around = np.pad(grid, 1, "wrap") if self.periodic else np.pad(grid, 1, constant_values=-1)
        pairs = np.empty((self.height, self.width, len(self._steps), 2), np.int32)
        pairs[..., 0] = grid[..., None]
        for step, (down, right) in enumerate(self._steps):
            pairs[:, :, step, 1] = around[1 + down :, 1 + right :][: self.height, : self.width]
        edges = pairs.reshape(-1, 2)
        return Network(self.node_count, edges if self.periodic else edges[edges[:, 1] >= 0])
