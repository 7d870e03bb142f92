"""A match between two automata, as a Markov chain on their pairs of states."""

import numpy as np

from coopsim import markov
from coopsim.expectation.automata import MOST_STATES, Automaton, NoExactMean
from coopsim.games import Match


def state_shares(moves: np.ndarray, start: np.ndarray, match: Match, endless: bool = False) -> np.ndarray:
    """The share of a match's expected rounds that is spent in each state of a chain."""
    if endless:
        return markov.long_run(moves, start)
    if stop := match.stop_probability:
        return stop * start @ markov.expected_visits((1 - stop) * moves, np.full(len(start), stop))
    return markov.mean_over_steps(moves, start, int(match.expected_rounds))


def outcome_shares(
    first: Automaton, second: Automaton, match: Match, cooperates: int | None, endless: bool = False
) -> np.ndarray:
    """The share of rounds by the first player's move and the second's, after noise."""
    noise, radix = markov.switch_matrix(first.chances.shape[1], match.noise), len(second.chances)
    played = first.chances @ noise, second.chances @ noise
    openings = _first_states(first, second, match.imagined_action(cooperates))
    # A pair of states goes by one number, and only those that the match can reach are kept.
    known = frontier = np.unique(openings)
    sources, targets, chances, rounds = [], [], [], 0
    while len(frontier):
        own, other = np.divmod(frontier, radix)
        outcomes = played[0][own, :, None] * played[1][other, None, :]
        state, move, reply = np.nonzero(outcomes)
        reached = (
            first.following[own[state], move, reply] * radix + second.following[other[state], reply, move]
        )
        rounds += 1
        sources.append(frontier[state])
        targets.append(frontier[state] if rounds == match.longest and not endless else reached)
        chances.append(outcomes[state, move, reply])
        frontier = np.setdiff1d(targets[-1], known)
        known = np.union1d(known, frontier)
        if len(known) > MOST_STATES:
            raise NoExactMean(f"a match can be in more than {MOST_STATES:,} states")
    own, other = np.divmod(known, radix)
    first.check_reached(own)
    second.check_reached(other)
    moves = np.zeros((len(known), len(known)))
    places = tuple(np.searchsorted(known, np.concatenate(codes)) for codes in (sources, targets))
    np.add.at(moves, places, np.concatenate(chances))
    start = np.bincount(np.searchsorted(known, openings), minlength=len(known)) / len(openings)
    return (played[0][own].T * state_shares(moves, start, match, endless)) @ played[1][other]


def _first_states(first: Automaton, second: Automaton, imagined: int | None) -> np.ndarray:
    """A pair of states for each past that may be imagined. Both players imagine the same rounds."""
    actions, memory = first.chances.shape[1], max(first.memory, second.memory)
    moves = np.arange(actions) if imagined is None else np.array([imagined])
    own, other = (grid.ravel() for grid in np.meshgrid(moves, moves))
    pasts = np.zeros((2, 1), int)
    for _ in range(memory):
        latest = np.stack([own * actions + other, other * actions + own])
        pasts = (pasts[:, :, None] * actions**2 + latest[:, None, :]).reshape(2, -1)
    starts = [
        player.starts[past % len(player.starts)] for player, past in zip((first, second), pasts, strict=True)
    ]
    return starts[0] * len(second.chances) + starts[1]
