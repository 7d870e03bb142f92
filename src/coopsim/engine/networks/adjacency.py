"""Who is whose neighbour. In a pool, everyone is.

Edge e joins the nodes edge_ends[2e] and edge_ends[2e + 1]. An index into that array is an end, and end ^ 1 is
the far one. A node's slots run from neighbor_starts[node] to neighbor_starts[node + 1].
"""

from coopsim.engine.match.tallies import MATCHES
from coopsim.engine.setup import Setup
from coopsim.engine.variables import INT, REAL, WORD, RunVariables, scratch, setting, state
from coopsim.engine.views import RunView, as_batch, run_at
from coopsim.native.jit import helper, inline


def per_end(setup: Setup) -> int:
    return 2 * setup.edges


class Edges(RunVariables, when=lambda plan: not plan.is_pool):
    edge_count = setting(INT)
    edge_ends = state(WORD, per_end, is_attached=True, is_saved=lambda plan: plan.relinks)
    neighbor_starts = scratch(INT, lambda setup: setup.plan.size + 2, is_attached=True)
    neighbors = scratch(WORD, per_end, is_attached=True)
    own_ends = scratch(WORD, per_end, is_attached=True)
    """For each slot, the end at which its own node lies."""


class Weights(RunVariables, when=lambda plan: plan.is_weighted):
    edge_weights = setting(REAL, length=lambda setup: setup.edges, is_attached=True)
    summed_weights = scratch(REAL, per_end, is_attached=True)
    """For each slot, the weights of its node's slots up to it."""


@inline
def degree(run: RunView, agent: int) -> int:
    return run.size - 1 if run.batch.is_pool else run.neighbor_starts[agent + 1] - run.neighbor_starts[agent]


@inline
def neighbor(run: RunView, agent: int, index: int) -> int:
    return (
        index + (index >= agent) if run.batch.is_pool else run.neighbors[run.neighbor_starts[agent] + index]
    )


@inline
def weight(run: RunView, slot: int) -> float:
    return run.edge_weights[run.own_ends[slot] >> 1] if run.batch.is_weighted else 1.0


@inline
def takes_part(run: RunView, agent: int) -> bool:
    """False for an isolated node and for the odd one out in a pool, who neither die nor reproduce."""
    if run.batch.is_pool:
        return run.batch.is_asynchronous or run.latest_tallies[agent, MATCHES] > 0
    return run.neighbor_starts[agent + 1] > run.neighbor_starts[agent]


@helper
def build_adjacency(run: RunView) -> None:
    """List each node's neighbours, in the order of the edges, by a counting sort."""
    starts = run.neighbor_starts
    for node in range(run.size + 2):
        starts[node] = 0
    for end in range(2 * run.edge_count):
        starts[run.edge_ends[end] + 2] += 1
    for node in range(run.size):
        starts[node + 2] += starts[node + 1]
    for end in range(2 * run.edge_count):
        node = run.edge_ends[end] + 1
        run.neighbors[starts[node]], run.own_ends[starts[node]] = run.edge_ends[end ^ 1], end
        starts[node] += 1
    if run.batch.is_weighted:
        for node in range(run.size):
            total = 0.0
            for slot in range(starts[node], starts[node + 1]):
                total += weight(run, slot)
                run.summed_weights[slot] = total


def build_adjacency_of_runs(address: int, start: int, stop: int) -> None:
    for index in range(start, stop):
        build_adjacency(run_at(as_batch(address), index))
