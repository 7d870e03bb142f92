"""What is recorded of each generation, in the columns that `engine.plan` names."""

import math

from coopsim.engine.stages.dispatch import run_address
from coopsim.engine.stages.structures import CHANGED_STATES, EARNED, MATCHES, PLAYS, STRATEGIES, Run
from coopsim.native.jit import call, helper, inline

PAYOFF, COOPERATION = range(2)  # after the action change rate come a share and a payoff for each type

BANKS = 4  # agents add to several sums in turn, so that each need not wait for the one before
SCORES, PLAYERS, CHANGED = range(3)


@inline
def _bank(kind: int, quantity: int) -> int:
    return (3 * kind + quantity) * BANKS


@inline
def _banked(run: Run, kind: int, quantity: int) -> float:
    total = 0.0
    for bank in range(BANKS):
        total += run.shared.numbers[_bank(kind, quantity) + bank]
    return total


@inline
def _add_traits(run: Run, agent: int, kind: int, members: int) -> None:
    shared, breed = run.shared, run.breeds[kind]
    row, measures = agent * shared.row_words, shared.measures
    shared.numbers[_bank(kind, CHANGED) + agent % BANKS] += shared.rows[row + CHANGED_STATES]
    for index in range(breed.measured_count):
        measures[breed.measured[2 * index + 1]] += shared.reals[row + breed.measured[2 * index]]
    strategies = shared.rows[row + STRATEGIES]
    if breed.has_strategy:
        measures[shared.strategy_column + (strategies >> 4)] += members
        measures[shared.strategy_column + 16 + (strategies & 15)] += members


@inline
def _measure_actions(run: Run) -> None:
    shared, moves = run.shared, 0.0
    measures, first = shared.measures, shared.action_column
    for action in range(shared.actions):
        plays = 0.0
        for agent in range(run.size):
            plays += run.latest[agent * shared.tally_size + PLAYS + action]
        measures[first + action] = plays
        moves += plays
    for action in range(shared.actions):
        measures[first + action] /= moves
    if shared.cooperates >= 0:
        measures[COOPERATION] = measures[first + shared.cooperates]


@helper
def measure(run: Run) -> None:
    """Fill `shared.measures`."""
    shared = run.shared
    measures, types, banks, latest, earners = (
        shared.measures,
        shared.type_count,
        shared.numbers,
        run.latest,
        run.earners,
    )
    for column in range(shared.measure_count):
        measures[column] = 0.0
    for place in range(_bank(types, 0)):
        banks[place] = 0.0
    for agent in range(run.size):
        tally, kind = agent * shared.tally_size, earners[agent]
        if latest[tally + MATCHES] > 0:
            banks[_bank(kind, SCORES) + agent % BANKS] += latest[tally + EARNED] / latest[tally + MATCHES]
            banks[_bank(kind, PLAYERS) + agent % BANKS] += 1
    _measure_actions(run)
    if shared.is_tabled:
        for kind in range(types):
            _add_traits(run, run.first_prototype + kind, kind, run.counts[kind])
    else:
        for agent in range(run.size):
            _add_traits(run, run.first + agent, run.types[agent], 1)

    played, compared = 0.0, 0
    for kind in range(types):
        compared += run.counts[kind] * (run.breeds[kind].states > 0)
    measures[shared.change_column] = 0.0 if compared else math.nan
    for kind in range(types):
        breed, earned, players = run.breeds[kind], _banked(run, kind, SCORES), _banked(run, kind, PLAYERS)
        played += players
        measures[PAYOFF] += earned
        if breed.states:
            measures[shared.change_column] += _banked(run, kind, CHANGED) / (breed.states * compared)
        for index in range(breed.measured_count):
            measures[breed.measured[2 * index + 1]] /= run.counts[kind]
        measures[shared.change_column + 1 + 2 * kind] = run.counts[kind] / run.size
        measures[shared.change_column + 2 + 2 * kind] = earned / (players * run.expected_rounds)
    measures[PAYOFF] /= played * run.expected_rounds
    for column in range(shared.strategy_column, shared.strategy_column + 32 if shared.strategy_column else 0):
        measures[column] /= run.size
    if shared.survey:
        call(shared.survey, run_address(shared, run.index), 0, 0)


@helper
def record(run: Run, place: int) -> None:
    """Add the measures to the summary after burn-in, and copy them to a place in the series, if any."""
    shared = run.shared
    for column in range(shared.measure_count if shared.generation >= run.burn_in else 0):
        is_defined = not math.isnan(shared.measures[column])
        run.sums[column] += shared.measures[column] if is_defined else 0.0
        run.terms[column] += is_defined
    for column in range(shared.measure_count if place >= 0 else 0):
        run.records[place * shared.measure_count + column] = shared.measures[column]
