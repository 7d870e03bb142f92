"""The experiments that several groups share."""

from typing import Any

import coopsim as cs

GENES = {"learning_rate": cs.Gene(0, 1), "discount": cs.Gene(0, 1), "initial_values": cs.Gene(0, 5)}
# A step as wide as the range, reflected at its bounds, is close to the C program's uniform redraw.
MUTATION = {"mutation_rate": 0.002, "mutation_scale": 1.0}


def main_model(size: int = 400, degree: int = 6, **changes: Any) -> cs.Experiment:
    """The model of sarsa_baseline.c, with everything recorded as by default."""
    settings = {
        "match": cs.Match(rounds=100, noise=0.01),
        "population": cs.SmallWorld(size=size, degree=degree, rewiring=0.1),
        "agents": {"learner": cs.Sarsa(epsilon=0.1, ties="first", **GENES)},
        "evolution": cs.BestNeighbor(turnover=0.2, **MUTATION),
        "generations": 2000,
        "replicates": 16,
        "seed": 1,
    }
    return cs.Experiment(**settings | changes)


def fixed_types(*strategies: str) -> dict[str, cs.FixedStrategy]:
    return {name: cs.FixedStrategy(strategy=name) for name in strategies}


def one_shot(
    game: cs.Game, population: cs.Population, rule: cs.UpdateRule, generations: int
) -> cs.Experiment:
    """Half cooperators and half defectors, who play one round."""
    return cs.Experiment(
        game=game,
        match=cs.Match(rounds=1),
        population=population,
        agents=fixed_types("cooperator", "defector"),
        evolution=rule,
        generations=generations,
        replicates=10,
        seed=1,
    )
