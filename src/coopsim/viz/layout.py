"""Where each agent stands in a picture."""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from coopsim.populations import Network

MOST_DOTS = 1000
"""More agents than this are drawn as tiles, since dots and links would hide each other."""
_PIVOTS = 12
_ROUNDS = 50


@dataclass(frozen=True, eq=False)
class NodeLayout:
    positions: np.ndarray
    """x and y for each node. For tiles these are whole numbers: the column, and the row from the top."""
    grid: tuple[int, int] | None = None
    """The width and height, if the agents are tiles."""


def grid_layout(size: int, width: int | None = None) -> NodeLayout:
    """Tiles row by row, as a lattice numbers its nodes; by default in a square."""
    width = width or ceil(sqrt(size))
    rows, columns = np.divmod(np.arange(size), width)
    return NodeLayout(np.column_stack([columns, rows]), (width, ceil(size / width)))


def pool_layout(size: int) -> NodeLayout:
    """Row by row, as dots if they are few enough."""
    tiles = grid_layout(size)
    return tiles if size > MOST_DOTS else NodeLayout(tiles.positions * [1.0, -1.0])


def network_layout(network: Network) -> NodeLayout:
    """Nodes lie near those that they are few links from. The same network always gives the same layout."""
    chance = np.random.default_rng(0)
    if network.size <= MOST_DOTS:
        distances = _distances(network, np.arange(network.size))
        start = _scaled(distances) + chance.normal(0, 0.1, (network.size, 2))
        return NodeLayout(_relaxed(start.astype(np.float32), distances))
    x, y = _scaled(_distances(network, chance.choice(network.size, _PIVOTS, replace=False))).T
    tiles = grid_layout(network.size)
    assert tiles.grid is not None
    # Into rows by height, and along each row from left to right.
    rows = np.argsort(np.argsort(y, kind="stable")) // tiles.grid[0]
    return NodeLayout(tiles.positions[np.argsort(np.lexsort((x, rows)))], tiles.grid)


def _distances(network: Network, sources: np.ndarray) -> np.ndarray:
    """In links, from each source to every node. Separate parts count as just further than the furthest."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    ends = np.concatenate([network.edges, network.edges[:, ::-1]]).T
    links = csr_array((np.ones(ends.shape[1]), tuple(ends)), (network.size, network.size))
    distances = dijkstra(links, indices=sources, unweighted=True).astype(np.float32)
    is_apart = np.isinf(distances)
    distances[is_apart] = distances[~is_apart].max() + 1
    return distances


def _scaled(distances: np.ndarray) -> np.ndarray:
    """Classical scaling from the distances to a few pivots, at the size of the network."""
    squares = distances[:: max(1, len(distances) // (4 * _PIVOTS))].astype(float) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    positions = squares.T @ np.linalg.eigh(squares @ squares.T)[1][:, :-3:-1]
    return positions * distances.max() / (np.ptp(positions) or 1)


def _relaxed(positions: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Stress majorisation: each node moves to the weighted mean of where the others would have it."""
    inverse = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    weights = inverse**2
    totals = weights.sum(axis=1, keepdims=True)
    for _ in range(_ROUNDS):
        x, y = positions.T
        pushes = inverse / np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 + np.float32(1e-6))
        wanted = ((weights - pushes) @ positions + pushes.sum(axis=1, keepdims=True) * positions) / totals
        # Not the whole way, or two nodes would trade places for ever.
        positions = 0.2 * positions + 0.8 * wanted
    return positions


def nearest_distances(positions: np.ndarray) -> np.ndarray:
    """From each node to the nearest other."""
    x, y = positions.T
    return np.partition(np.hypot(x[:, None] - x, y[:, None] - y), 1, axis=1)[:, 1]


def thinned(edges: np.ndarray, most: int) -> np.ndarray:
    """All the edges or, if they are too many to draw, a sample that is the same each time."""
    return edges if len(edges) <= most else np.random.default_rng(0).choice(edges, most, replace=False)
