"""The least and the most that each measure but the shares can be."""

import numpy as np

from coopsim.games import PairGame
from coopsim.runner.proofs.scene import Scene


def measure_bounds(scene: Scene) -> dict[str, list[float]]:
    bounds = payoff_bounds(scene)
    if scene.has_random_length:
        # A match is scored by its expected length, so what it pays is no longer tied to what a round does.
        bounds = dict.fromkeys(bounds, _game_range(scene))
    for name, genes in scene.genes.items():
        bounds |= {f"{name}.{key}": [gene.low, gene.high] for key, gene in genes.items()}
    bounds["path_length"] = [1, scene.plan.size - 1]
    return {measure: ends for measure, ends in bounds.items() if measure in scene.plan.measures}


def payoff_bounds(scene: Scene) -> dict[str, list[float]]:
    """What a round can pay, to each type and on average, given the actions that can meet."""
    game, names = scene.cell.game, [f"{name}.payoff" for name in scene.types]
    if not isinstance(game, PairGame):
        return dict.fromkeys(["payoff", *names], _game_range(scene))
    payoffs = game.seat_payoffs()
    meets = {name: _meetings(scene, name) for name in scene.types}
    bounds = {f"{name}.payoff": _range(payoffs[:, pairs]) for name, pairs in meets.items()}
    if scene.is_even and not scene.plan.self_play:
        # The mean over agents is then a mean over matches, of what their two players earn together.
        payoffs = (payoffs + payoffs[::-1].swapaxes(1, 2)) / 2
    bounds["payoff"] = _range(payoffs[:, np.any(list(meets.values()), axis=0)])
    return bounds | {names[0]: bounds["payoff"]} if len(names) == 1 else bounds


def _meetings(scene: Scene, name: str) -> np.ndarray:
    """By the type's own action and the other's, whether the two can meet."""
    own, others = np.zeros((2, scene.arena.actions), bool)
    own[list(scene.actions[name])] = True
    others[[action for other in scene.opponents(name) for action in scene.actions[other]]] = True
    return own[:, None] & others


def _game_range(scene: Scene) -> list[float]:
    return [scene.arena.lowest_payoff, scene.arena.highest_payoff]


def _range(payoffs: np.ndarray) -> list[float]:
    return [float(payoffs.min()), float(payoffs.max())]
