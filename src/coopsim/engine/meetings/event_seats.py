"""How many seats an asynchronous event fills on a network, where it replays the compared agents' meetings.

The mean degree does not tell. A neighbour is more often a hub than a random agent is, and on a star every
event replays every match. So the seats are counted on the network itself, or on one drawn like it.
"""

import math
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from coopsim.populations import NetworkPopulation
from coopsim.populations.generated import GeneratedNetwork

_MOST_EDGES_TO_DRAW = 10**6
_SAMPLED_EVENTS = 64
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@lru_cache(maxsize=1024)  # the cells of a sweep share a few populations
def seats_per_event(
    population: NetworkPopulation, compares: str, is_grouped: bool, pays_centers: bool = False
) -> float:
    """The mean over events. `compares` is the update rule's."""
    size, sides = population.node_count, 2 * population.edge_count
    if isinstance(population, GeneratedNetwork) and population.edge_count > _MOST_EDGES_TO_DRAW:
        seats = _from_degrees(population, compares, is_grouped, pays_centers)
    else:
        seats = _counted(population, compares, is_grouped, pays_centers)
    compared = {"pair": 2, "neighbors": sides / size, "everyone": size}[compares]
    return seats + 2 * compared * population.self_play


def _counted(population: NetworkPopulation, compares: str, is_grouped: bool, pays_centers: bool) -> float:
    """Without mixing, a meeting of several compared agents is played once, and not once for each."""
    from scipy import sparse

    network, groups = population.build(0, 0), population.listed_groups if is_grouped else ()
    size, edges = network.size, len(network.edges)
    if compares == "everyone":
        playing = int(np.count_nonzero(network.degrees))  # an isolated node's event does nothing
        return playing / size * (sum(map(len, groups)) or 2 * edges + playing * is_grouped)
    ends, partners = network.edges.T.ravel(), network.edges[:, ::-1].T.ravel()
    links = sparse.csr_array((np.ones(2 * edges), (ends, partners)), (size, size))
    # `attends` has a row for each agent and a column for each meeting that pays it.
    if groups:
        seats, members = np.array(list(map(len, groups))), list(chain.from_iterable(groups))
        places = members, np.arange(len(groups)).repeat(seats)
        attends = sparse.csr_array((np.ones(len(members)), places), (size, len(groups)))
    elif is_grouped:
        own = sparse.eye_array(size)
        attends, seats = (own if pays_centers else links + own).tocsr(), network.degrees + 1.0
    else:
        attends = sparse.csr_array((np.ones(2 * edges), (ends, np.tile(np.arange(edges), 2))), (size, edges))
        seats = np.full(edges, 2.0)
    own_seats = attends @ seats

    # An event is an agent with one neighbour, or with all. Its load is its seats times how often it comes.
    if compares == "pair":
        weights = np.ones(2 * edges) if network.weights is None else np.tile(network.weights, 2)
        loads = weights / np.bincount(ends, weights)[ends] * (own_seats[ends] + own_seats[partners])
    else:
        loads = links @ own_seats

    def share_played(event: int) -> float:
        compared = [ends[event], partners[event]] if compares == "pair" else _columns(links, [event])
        return seats[np.unique(_columns(attends, compared))].sum() / own_seats[compared].sum()

    overlap = np.mean([share_played(event) for event in _sample(loads)]) if not population.mixing else 1.0
    return float(overlap * loads.sum() / size)


def _columns(matrix: Any, rows: Any) -> np.ndarray:
    return np.concatenate([matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]] for row in rows])


def _sample(loads: np.ndarray) -> np.ndarray:
    """Indices in proportion to their loads. Irrational steps cannot fall in with a lattice's rows."""
    totals = np.cumsum(loads)
    return np.searchsorted(totals, np.arange(1, _SAMPLED_EVENTS + 1) * _GOLDEN_RATIO % 1 * totals[-1])


def _from_degrees(
    population: NetworkPopulation, compares: str, is_grouped: bool, pays_centers: bool
) -> float:
    """A rougher count, which needs no network and lets no two agents share a meeting."""
    size, sides, top = population.node_count, 2 * population.edge_count, population.top_degree
    degree = sides / size
    # If the hub of rank r has degree top / sqrt(r), as in a scale-free network, their squares sum to this.
    hubs = top**2 * math.log(size)
    neighbors_degree = min(top, degree + hubs / sides)
    if pays_centers:
        own, neighbors = degree + 1, neighbors_degree + 1
    elif is_grouped:
        group = neighbors_degree + 1
        own, neighbors = degree + 1 + degree * group, group * (1 + group)
    else:
        own, neighbors = 2 * degree, 2 * neighbors_degree
    everyone = sides + size * is_grouped
    return min({"pair": own + neighbors, "neighbors": degree * neighbors}.get(compares, everyone), everyone)
