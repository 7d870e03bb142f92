"""An agent that does not learn, as a machine with finitely many states."""

from dataclasses import dataclass

import numpy as np

from coopsim.agents import Arena, FixedStrategy

MOST_STATES = 5000


class NoExactMean(ValueError):
    """The mean of these matches cannot be worked out. The message says why."""


@dataclass(frozen=True, eq=False)
class Automaton:
    chances: np.ndarray
    """The chance of choosing each action, by state."""
    following: np.ndarray
    """The next state, by state, own move and the other's."""
    starts: np.ndarray
    """The first state for each imagined past, numbered as a learner's states are."""
    memory: int
    faults: tuple[str, ...]
    """For each state, how the agent's rule fails there, or ""."""

    def check_reached(self, states: np.ndarray | list[int]) -> None:
        if fault := max(self.faults[state] for state in states):
            raise NoExactMean(f"a rule would fail in a match: {fault}")

    def minimal(self) -> "Automaton":
        """The same player, with all states merged that no opponent could tell apart."""
        faults = np.unique(self.faults, return_inverse=True)[1]
        traits, count = np.column_stack([self.chances, faults]), 0
        while True:
            _, firsts, classes = np.unique(traits, axis=0, return_index=True, return_inverse=True)
            if len(firsts) == count:
                break
            traits = np.column_stack([classes, classes[self.following].reshape(len(classes), -1)])
            count = len(firsts)
        following, starts = classes[self.following[firsts]], classes[self.starts]
        return Automaton(
            self.chances[firsts], following, starts, self.memory, tuple(self.faults[i] for i in firsts)
        )


def fixed_automaton(agent: FixedStrategy, arena: Arena) -> Automaton:
    """Its states are the last round, and one more for an opening move."""
    memory, actions = agent.remembered_rounds(arena), arena.actions
    starts = np.arange(actions ** (2 * memory))
    chances, last_round = agent.probabilities(arena)[: len(starts)], np.resize(starts, (actions, actions))
    if (opening := agent.opening(arena)) is not None:
        chances, starts = np.vstack([chances, opening]), np.full_like(starts, len(starts))
    following = np.broadcast_to(last_round, (len(chances), actions, actions))
    return Automaton(chances, following, starts, memory, ("",) * len(chances))
