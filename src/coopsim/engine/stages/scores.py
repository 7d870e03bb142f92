"""Fitness, from matches that were played or from a table of their outcomes."""

import numpy as np

from coopsim.engine.stages.dispatch import run_address
from coopsim.engine.stages.graph import weight
from coopsim.engine.stages.structures import EARNED, MATCHES, PLAYS, Run, as_run, as_shared
from coopsim.native.jit import call, helper, inline

TYPE_BITS = 2**12 - 1  # rounding leaves these bits of a fitness at zero


@inline
def has_equal_matches(run: Run) -> bool:
    """Whether everyone counts as having played the pool's `matches`, however their payoffs were found."""
    return run.shared.is_pool & (run.shared.is_asynchronous | run.shared.is_expected)


@inline
def as_fitness(run: Run, earned: float, matches: float) -> float:
    counted = 1.0 if run.totals else matches
    if run.totals and has_equal_matches(run):
        counted = matches / run.shared.pairings  # being another's random partner adds matches, but no fitness
    exact = earned / (run.expected_rounds * counted) if matches > 0 else 0.0
    # Rounded to 40 bits, so that the same payoffs added in another order still tie.
    exact = (exact + run.tie_grain) - run.tie_grain  # of the largest payoff first, for sums that cancel
    scaled = exact * 8193.0
    return scaled - (scaled - exact)


@inline
def as_rank(fitness: float, kind: int) -> int:
    """A whole number that sorts by fitness, and then by type."""
    size = np.float64(abs(fitness)).view(np.int64)
    return (size if fitness > 0 else -size) | kind  # type: ignore[return-value]


@helper
def price_group(run: Run, center: int) -> None:
    """Note what the group around this node pays for each action."""
    size, defectors = 1 + run.starts[center + 1] - run.starts[center], run.breeds[run.types[center]].action
    for slot in range(run.starts[center], run.starts[center + 1]):
        defectors += run.breeds[run.types[run.neighbors[slot]]].action
    if size == 1:
        return
    call(run.shared.pay_group, run_address(run.shared, run.index), size - defectors, size)
    for action in range(2):
        run.group_offers[2 * center + action] = run.offers[action] * run.shared.rounds


@helper
def _expect_groups(run: Run) -> None:
    """In a pool, weigh each company that a member may have by its chance among the other agents."""
    types, size = run.shared.type_count, run.shared.tally_size
    for kind in range(types):
        for column in range(size):
            run.type_tallies[kind * size + column] = 0.0
        for company in range(run.company_count if run.counts[kind] else 0):
            chance, drawn = 1.0, 0
            for other in range(types):
                for taken in range(run.companies[company * types + other]):
                    drawn += 1
                    left = run.counts[other] - (other == kind) - taken
                    chance *= left * drawn / ((run.size - drawn) * (taken + 1))
            for column in range(size):
                outcome = run.table[(kind * run.company_count + company) * size + column]
                run.type_tallies[kind * size + column] += chance * outcome


@helper
def price_groups(run: Run) -> None:
    if run.shared.is_grouped and run.shared.is_pool:
        _expect_groups(run)
    elif run.shared.is_grouped:
        for center in range(run.size):
            price_group(run, center)


@inline
def pool_mean(run: Run, kind: int, column: int) -> float:
    """One column of a type's tally for a match, averaged over all other agents."""
    types, size = run.shared.type_count, run.shared.tally_size
    if run.shared.is_grouped:
        return run.type_tallies[kind * size + column]
    total = 0.0
    for other in range(types):
        total += (run.counts[other] - (other == kind)) * run.table[(kind * types + other) * size + column]
    return total / (run.size - 1)


@inline
def _network_sum(run: Run, agent: int, column: int) -> float:
    """One column of the table, summed over an agent's matches on a network."""
    shared, kind, total = run.shared, run.types[agent], 0.0
    start, stop, first = run.starts[agent], run.starts[agent + 1], kind * shared.type_count
    for slot in range(start, stop):
        outcome = run.table[(first + run.types[run.neighbors[slot]]) * shared.tally_size + column]
        total += weight(run, slot) * outcome if column < PLAYS else outcome
    if shared.self_play and stop > start:
        total += run.table[(first + kind) * shared.tally_size + column]
    return total


@inline
def _match_count(run: Run, agent: int) -> int:
    neighbors = run.starts[agent + 1] - run.starts[agent]
    return neighbors + (neighbors > 0 and (run.shared.self_play or run.shared.is_grouped))


@inline
def look_up_earnings(run: Run, agent: int) -> None:
    """Fill EARNED and MATCHES of an agent's tally on a network."""
    shared, tally = run.shared, agent * run.shared.tally_size
    if shared.is_grouped:
        action = run.breeds[run.types[agent]].action
        earned = run.group_offers[2 * agent + action]  # zero for an isolated node
        for slot in range(run.starts[agent], run.starts[agent + 1]):
            earned += run.group_offers[2 * run.neighbors[slot] + action]
    else:
        earned = _network_sum(run, agent, EARNED)
    is_weighed = shared.is_weighted and not shared.is_grouped
    matches = _network_sum(run, agent, MATCHES) if is_weighed else float(_match_count(run, agent))
    run.tallies[tally + EARNED], run.tallies[tally + MATCHES] = earned, matches


@inline
def look_up_plays(run: Run, agent: int) -> None:
    """Fill the rest of an agent's tally on a network."""
    shared, plays = run.shared, agent * run.shared.tally_size + PLAYS
    left = _match_count(run, agent) * run.expected_rounds
    for action in range(shared.actions - 1):
        if shared.is_grouped:
            count = left * (run.breeds[run.types[agent]].action == action)
        else:
            count = _network_sum(run, agent, PLAYS + action)
        run.tallies[plays + action] = count
        left -= count
    run.tallies[plays + shared.actions - 1] = left if left > 0 else 0.0


@inline
def keep_fitness(run: Run, agent: int) -> None:
    """Note the fitness that an agent's latest tally gives, and the type that earned it."""
    tally = agent * run.shared.tally_size
    run.fitnesses[agent] = as_fitness(run, run.latest[tally + EARNED], run.latest[tally + MATCHES])
    run.earners[agent] = run.types[agent]


@helper
def note_paid(run: Run, side: int) -> None:
    """Note what the node at this end of an edge earns from the one at the other."""
    shared, kind, partner = run.shared, run.types[run.ends[side]], run.ends[side ^ 1]
    if shared.is_grouped:
        run.edge_paid[side] = run.group_offers[2 * partner + run.breeds[kind].action]
    else:
        run.edge_paid[side] = run.table[(kind * shared.type_count + run.types[partner]) * shared.tally_size]


def score(address: int, start: int, stop: int) -> None:
    """Fill everyone's tally from the table, in place of playing."""
    shared = as_shared(address)
    for index in range(start, stop):
        run = as_run(run_address(shared, index))
        if run.settled_after >= 0:
            continue
        price_groups(run)
        for agent in range(run.size):
            if run.shared.is_pool:
                tally = agent * run.shared.tally_size
                for column in range(run.shared.tally_size):
                    run.tallies[tally + column] = pool_mean(run, run.types[agent], column)
                run.tallies[tally + MATCHES] = 1.0
            else:
                look_up_earnings(run, agent)
                look_up_plays(run, agent)
            if run.shared.is_asynchronous and not run.shared.is_expected:
                keep_fitness(run, agent)
        if shared.relink:
            for side in range(2 * run.edge_count):
                note_paid(run, side)
