"""The mean of a match between agents that remember at most one round, by following every way it can go."""

import math
from collections import Counter
from itertools import product

import numpy as np

from plain.matches import others_move


def mean_match(agents, game, match):
    """What the first agent earns in all, and how often it plays each action."""
    seatings = [(agents, 0), (agents[::-1], 1)] if game.draws_seats else [(agents, 0)]
    earned, *plays = np.mean([_follow(seated, place, game, match) for seated, place in seatings], axis=0)
    return earned, np.array(plays)


def _follow(agents, place, game, match):
    pasts, totals, going_on = _imagined(agents, game), np.zeros(1 + game.actions), 1.0
    for number in range(match.rounds or 10**6):
        outcomes = Counter()
        for past, chance in pasts.items():
            options = [
                _chances(agent, seat, past[seat], number, game, match) for seat, agent in enumerate(agents)
            ]
            for moves in product(*(np.flatnonzero(own).tolist() for own in options)):
                outcomes[moves] += chance * math.prod(
                    own[move] for own, move in zip(options, moves, strict=True)
                )
        pasts = Counter()
        for moves, chance in outcomes.items():
            totals[0] += going_on * chance * game.pay(moves)[place]
            totals[1 + moves[place]] += going_on * chance
            pasts[tuple((move, others_move(moves, seat, game)) for seat, move in enumerate(moves))] += chance
        going_on *= 1 - (match.stop_probability or 0)
        if going_on < 1e-16:
            break
    return totals


def _imagined(agents, game):
    moves = range(game.actions) if game.starts_at_random else [game.cooperates]
    rounds = list(product(moves, repeat=2))
    pasts = list(product(rounds, repeat=len(agents))) if game.in_groups else [(r, r[::-1]) for r in rounds]
    return dict.fromkeys(pasts, 1 / len(pasts))


def _chances(agent, seat, last_round, number, game, match):
    state = seat if game.roles == 2 else 0
    if agent.type.memory:
        state = (state * game.actions + last_round[0]) * game.actions + last_round[1]
    meant = np.array(agent.exact_chances(state, number == 0))
    return meant * (1 - match.noise) + (1 - meant) * match.noise / (game.actions - 1)
