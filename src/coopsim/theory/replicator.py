"""An infinite population: the replicator equation, with mutation if asked.

    dx_i/dt = sum_j x_j f_j Q_ji - x_i sum_j x_j f_j

f is a type's payoff plus `background_fitness`, and Q_ji the chance that a child of type j is of type i.
"""

from typing import Any

import numpy as np
import pandas as pd

from coopsim.errors import ExperimentError, RunError
from coopsim.games import Match
from coopsim.markov import switch_matrix
from coopsim.theory.inputs import read_count, read_number, read_shares
from coopsim.theory.type_payoffs import Agents, Types, rival_types


class Replicator:
    """The velocity of the shares. Types are the last axis."""

    def __init__(
        self, types: Types, type_mutation_rate: float = 0.0, background_fitness: float = 0.0
    ) -> None:
        self.types = types
        self.mutation_rate = read_number("type_mutation_rate", type_mutation_rate)
        self.background = read_number("background_fitness", background_fitness, -1e15, 1e15)
        self.mutation = switch_matrix(len(types.names), self.mutation_rate)
        lowest = types.table.min()
        if self.mutation_rate and lowest + self.background < 0:
            raise ExperimentError(
                f"with mutation, fitness is a birth rate, but a type can earn {lowest:g}; "
                f"set background_fitness to {-lowest:g} or more"
            )
        if not self.mutation_rate:
            self.background = -lowest  # a shift changes nothing here, and this one loses the fewest digits
        self.speed = float(np.ptp(types.table) + self.mutation_rate * (lowest + self.background)) or 1.0

    def fitness(self, shares: np.ndarray) -> np.ndarray:
        return self.types.among_shares(shares) + self.background

    def __call__(self, shares: np.ndarray) -> np.ndarray:
        births = shares * self.fitness(shares)
        return births @ self.mutation - shares * births.sum(axis=-1, keepdims=True)

    def jacobian(self, shares: np.ndarray) -> np.ndarray:
        """Of all shares but the last, which takes up the slack. An imaginary step loses no digits."""
        kinds = shares.shape[-1]
        steps = 1e-30j * (np.eye(kinds)[:-1] - np.eye(kinds)[-1])
        return self(shares[..., None, :] + steps).imag[..., :-1].swapaxes(-1, -2) * 1e30

    def follow(self, start: np.ndarray, times: np.ndarray) -> np.ndarray:
        from scipy.integrate import solve_ivp

        def to_shares(state: np.ndarray) -> np.ndarray:
            # Without mutation the state is the growth of log shares, so a rare type is never rounded away.
            weights = state if self.mutation_rate else np.where(start > 0, np.log(start) + state, -np.inf)
            weights = np.maximum(weights, 0) if self.mutation_rate else np.exp(weights - weights.max())
            return weights / weights.sum()

        def velocity(_: float, state: np.ndarray) -> np.ndarray:
            shares = to_shares(state)
            return self(shares) if self.mutation_rate else (f := self.fitness(shares)) - shares @ f

        first = start if self.mutation_rate else np.zeros(len(start))
        with np.errstate(divide="ignore"):
            path = solve_ivp(velocity, (0, times[-1]), first, "LSODA", times, rtol=1e-10, atol=1e-13)
            if not path.success:
                raise RunError(f"the replicator equation could not be integrated: {path.message}")
            return np.array([to_shares(state) for state in path.y.T])


def replicator_dynamics(
    game: Any,
    start: Any,
    duration: float = 50.0,
    *,
    steps: int = 200,
    agents: Agents = None,
    match: Match | None = None,
    type_mutation_rate: float = 0.0,
    background_fitness: float = 0.0,
) -> pd.DataFrame:
    """Each type's share at the start and after each of `steps` equal steps of time."""
    field = Replicator(rival_types(game, agents, match), type_mutation_rate, background_fitness)
    names = field.types.names
    times = np.linspace(
        0, read_number("duration", duration, 1e-15, 1e9), read_count("steps", steps, 1, 10**6) + 1
    )
    path = field.follow(read_shares("start", start, names), times)
    return pd.DataFrame(path, index=pd.Index(times, name="time"), columns=list(names))
