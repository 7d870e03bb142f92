"""Who is whose neighbour."""

from coopsim.engine.stages.dispatch import run_of
from coopsim.engine.stages.structures import MATCHES, Run, as_shared
from coopsim.native.jit import helper, inline


@inline
def degree(run: Run, agent: int) -> int:
    return run.size - 1 if run.shared.is_pool else run.starts[agent + 1] - run.starts[agent]


@inline
def neighbor(run: Run, agent: int, index: int) -> int:
    return index + (index >= agent) if run.shared.is_pool else run.neighbors[run.starts[agent] + index]


@inline
def weight(run: Run, slot: int) -> float:
    """Of the edge to `run.neighbors[slot]`."""
    return run.edge_weights[run.own_sides[slot] >> 1] if run.shared.is_weighted else 1.0


@inline
def takes_part(run: Run, agent: int) -> bool:
    """False for an isolated node and for the odd one out, who neither die nor reproduce."""
    if run.shared.is_pool:
        return run.shared.is_asynchronous or run.latest[agent * run.shared.tally_size + MATCHES] > 0
    return run.starts[agent + 1] > run.starts[agent]


@helper
def link(run: Run) -> None:
    """List each node's neighbours, in the order of the edges."""
    starts = run.starts
    for node in range(run.size + 2):
        starts[node] = 0
    for side in range(2 * run.edge_count):
        starts[run.ends[side] + 2] += 1
    for node in range(run.size):
        starts[node + 2] += starts[node + 1]
    for side in range(2 * run.edge_count):
        node = run.ends[side] + 1
        run.neighbors[starts[node]], run.own_sides[starts[node]] = run.ends[side ^ 1], side
        starts[node] += 1
    if run.shared.is_weighted:
        for node in range(run.size):
            reach = 0.0
            for slot in range(starts[node], starts[node + 1]):
                reach += weight(run, slot)
                run.reach[slot] = reach


def link_runs(address: int, start: int, stop: int) -> None:
    for index in range(start, stop):
        link(run_of(as_shared(address), index))
