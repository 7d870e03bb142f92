"""Ono and Ishizuka's model at 2% mutation a bit, against a table computed by a separate program."""

import numpy as np
import pytest
from twins import batch_of

import coopsim as cs
from coopsim import engine

NOISES = (0, 0.001, 0.01, 0.1)
TABLE = {
    ("pool", "off"): {"payoff": (2.91, 2.83, 2.19, 1.75)},
    ("pool", "on"): {
        "payoff": (2.22, 2.22, 2.21, 1.54),
        "learner.learning_rate": (0.20, 0.20, 0.20, 0.72),
        "learner.discount": (0.75, 0.75, 0.75, 0.18),
        "action_change_rate": (0.25, 0.24, 0.24, 0.48),
    },
    ("network", "off"): {"payoff": (2.93, 2.79, 2.65, 2.26)},
    ("network", "on"): {
        "payoff": (2.21, 2.22, 2.21, 2.13),
        "learner.learning_rate": (0.17, 0.18, 0.17, 0.12),
        "learner.discount": (0.78, 0.79, 0.78, 0.79),
        "action_change_rate": (0.27, 0.27, 0.27, 0.24),
    },
}


@pytest.mark.slow
@pytest.mark.published
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("structure", "learning"), TABLE)
def test_every_column_is_within_five_hundredths(structure, learning, noise):
    learns, evolution = learning == "on", {"turnover": 0.2, "mutation_rate": 0.02}
    network = cs.SmallWorld(size=400, degree=4, rewiring=0.1, preserve_degree=True)
    experiment = cs.Experiment(
        game=cs.PrisonersDilemma(T=5, R=3, P=1, S=0),
        match=cs.Match(rounds=100, noise=noise),
        population=cs.Pool(size=400, matches=4) if structure == "pool" else network,
        agents={
            "learner": cs.Sarsa(
                initial_values=cs.Gene(0, 5, bits=8),
                learning_rate=cs.Gene(0, 1, bits=8) if learns else 0,
                discount=cs.Gene(0, 1, bits=8),
                epsilon=0.1 if learns else 0,
            )
        },
        evolution=cs.Tournament(**evolution) if structure == "pool" else cs.BestNeighbor(**evolution),
        generations=2000,
        burn_in=1000,
        record_every=2000,
        seed=1,
    )
    batch = batch_of(experiment, 16)
    batch.advance(2000)
    means = dict(zip(engine.measure_names(experiment), np.mean(batch.means(), axis=0), strict=True))
    expected = {name: row[NOISES.index(noise)] for name, row in TABLE[structure, learning].items()}
    assert {name: means[name] for name in expected} == pytest.approx(expected, abs=0.05)
