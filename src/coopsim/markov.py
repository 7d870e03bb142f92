"""Markov chains, solved by elimination without subtraction (Grassmann, Taksar and Heyman).

A general solver forms 1 - (chance of staying), which rounds away the rare moves that decide the answer under
strong selection or faint noise. Here the chance of leaving is always a sum of the moves that leave.
"""

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetri
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components


def log_sum(logs: np.ndarray, axis: int = 0) -> np.ndarray:
    """The logarithm of a sum, from the logarithms of its terms."""
    return np.logaddexp.reduce(logs, axis=axis)


def log(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(values)


def switch_matrix(options: int, chance: float) -> np.ndarray:
    """Noise and mutation alike: with this chance, an option turns into one of the others."""
    return np.where(np.eye(options, dtype=bool), 1 - chance, chance / (options - 1))


def expected_visits(moves: np.ndarray, exits: np.ndarray) -> np.ndarray:
    """The steps spent in each state before an exit, by starting state. The diagonal of `moves` is ignored."""
    system = -moves
    np.fill_diagonal(system, 0)
    leaving = exits - system.sum(axis=1)
    if len(exits) == 1:
        return 1 / leaving[None]
    if (exits > 1e-6 * leaving).all():
        # Every pivot keeps ten digits, and LAPACK, given the transpose, exchanges no rows.
        np.fill_diagonal(system, leaving)
        factors, pivots, _ = dgetrf(system.T, overwrite_a=True)
        return dgetri(factors, pivots, overwrite_lu=True)[0].T
    half = len(exits) // 2
    out, back = moves[:half, half:], moves[half:, :half]
    first = expected_visits(moves[:half, :half], exits[:half] + out.sum(axis=1))
    detour = back @ first
    second = expected_visits(moves[half:, half:] + detour @ out, exits[half:] + detour @ exits[:half])
    across = first @ out @ second
    return np.block([[first + across @ detour, across], [second @ detour, second]])


def stationary(moves: np.ndarray) -> np.ndarray:
    """The stationary distribution of an irreducible chain: the visits between two to state 0."""
    visits = np.ones(len(moves))
    if len(moves) > 1:
        visits[1:] = moves[0, 1:] @ expected_visits(moves[1:, 1:], moves[1:, 0])
    return visits / visits.sum()


def log_stationary(
    states: int, sources: np.ndarray, targets: np.ndarray, log_rates: np.ndarray
) -> np.ndarray:
    """The logarithms of an irreducible chain's stationary distribution. Slow, but nothing can underflow."""
    reach = int(np.abs(sources - targets).max())
    # Row i holds the rates from i to i - reach ... i + reach; the strided view shows them as a square matrix.
    band = np.full((states, 2 * reach + 1), -np.inf)
    strides = (2 * reach * band.itemsize, band.itemsize)
    rates = np.ndarray((states, states), buffer=band, offset=reach * band.itemsize, strides=strides)
    rates[sources, targets] = log_rates
    lowest = np.arange(states)
    np.minimum.at(lowest, np.maximum(sources, targets), np.minimum(sources, targets))
    lowest = np.minimum.accumulate(lowest[::-1])[::-1]
    for last in range(states - 1, 0, -1):
        near = slice(lowest[last], last)
        rates[near, last] -= log_sum(rates[last, near])
        rates[near, near] = np.logaddexp(rates[near, near], rates[near, last, None] + rates[last, near])
    logs = np.zeros(states)
    for last in range(1, states):
        near = slice(lowest[last], last)
        logs[last] = log_sum(logs[near] + rates[near, last])
    logs -= logs.max()
    return logs - log_sum(logs)


def long_run(moves: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The share of endless time spent in each state, for any chain: periodic, absorbing or split."""
    # The start becomes a state that is left at once, so there is always a transient one to begin from.
    moves = np.block([[np.zeros((1, 1)), start[None]], [np.zeros((len(start), 1)), moves]])
    reached = breadth_first_order(csr_array(moves > 0), 0, return_predecessors=False)
    chain = moves[np.ix_(reached, reached)]
    _, classes = connected_components(csr_array(chain > 0), connection="strong")
    sources, targets = np.nonzero(chain)
    passing = np.isin(classes, classes[sources[classes[sources] != classes[targets]]])
    visits = expected_visits(chain[np.ix_(passing, passing)], chain[np.ix_(passing, ~passing)].sum(axis=1))
    arrivals = visits[0] @ chain[passing]
    shares = np.zeros(len(moves))
    for closed in np.unique(classes[~passing]):
        members = classes == closed
        shares[reached[members]] = arrivals[members].sum() * stationary(chain[np.ix_(members, members)])
    return shares[1:]


def mean_over_steps(moves: np.ndarray, start: np.ndarray, steps: int) -> np.ndarray:
    """The mean distribution over the first `steps` steps, by repeated squaring."""
    total, block = np.zeros_like(start), start
    for place in range(steps.bit_length()):
        if place:
            block = block + block @ moves
            moves = moves @ moves
            moves /= moves.sum(axis=1, keepdims=True)
        if steps >> place & 1:
            total = block + total @ moves
    return total / steps
