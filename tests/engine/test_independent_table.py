"""Ono and Ishizuka's model under two readings, against tables computed by a separate program."""

import pytest

import coopsim as cs

pytestmark = [pytest.mark.slow, pytest.mark.published]

NOISES = (0, 0.001, 0.01, 0.1)
FOR_LIFE = {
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
FOR_A_GENERATION = {
    ("pool", "off"): {"payoff": (2.94, 2.85, 2.22, 1.78)},
    ("pool", "on"): {
        "payoff": (1.77, 1.80, 1.62, 1.59),
        "learner.learning_rate": (0.44, 0.44, 0.55, 0.79),
        "learner.discount": (0.47, 0.48, 0.38, 0.15),
        "action_change_rate": (0.36, 0.33, 0.38, 0.44),
    },
    ("network", "off"): {"payoff": (2.96, 2.81, 2.69, 2.20)},
    ("network", "on"): {
        "payoff": (2.22, 2.20, 2.20, 1.93),
        "learner.learning_rate": (0.16, 0.15, 0.18, 0.40),
        "learner.discount": (0.76, 0.76, 0.76, 0.46),
        "action_change_rate": (0.22, 0.23, 0.26, 0.37),
    },
}


def assert_agrees(table, cell, allowance, *, size, degree, widest, resets, replicates):
    structure, learning, noise = cell
    learns, evolution = learning == "on", {"turnover": 0.2, "mutation_rate": 0.02}
    network = cs.SmallWorld(size=size, degree=degree, rewiring=0.1, preserve_degree=True)
    experiment = cs.Experiment(
        game=cs.PrisonersDilemma(T=5, R=3, P=1, S=0),
        match=cs.Match(rounds=100, noise=noise),
        population=cs.Pool(size=size, matches=degree) if structure == "pool" else network,
        agents={
            "learner": cs.Sarsa(
                initial_values=cs.Gene(0, widest, bits=8),
                learning_rate=cs.Gene(0, 1, bits=8) if learns else 0,
                discount=cs.Gene(0, 1, bits=8),
                epsilon=0.1 if learns else 0,
                resets=resets,
            )
        },
        evolution=cs.Tournament(**evolution) if structure == "pool" else cs.BestNeighbor(**evolution),
        generations=2000,
        burn_in=1000,
        record_every=2000,
        replicates=replicates,
        seed=1,
    )
    [means] = cs.run(experiment, workers=1, progress=False).summary.to_dict("records")
    expected = {name: row[NOISES.index(noise)] for name, row in table[structure, learning].items()}
    ours = {name: means[name] for name in expected}
    print(cell, ours)
    assert ours == pytest.approx(expected, abs=allowance)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("structure", "learning"), FOR_LIFE)
def test_values_that_last_for_life(structure, learning, noise):
    model = {"size": 400, "degree": 4, "widest": 5, "resets": "never"}
    assert_agrees(FOR_LIFE, (structure, learning, noise), 0.05, **model, replicates=16)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("structure", "learning"), FOR_A_GENERATION)
def test_wide_values_that_last_for_a_generation(structure, learning, noise):
    """Where runs split between two outcomes, the other program's means are less precise."""
    do_runs_split = learning == "on" and (structure == "pool" or noise == 0.1)
    model = {"size": 100, "degree": 6, "widest": 100, "resets": "generation"}
    allowance = 0.15 if do_runs_split else 0.05
    assert_agrees(FOR_A_GENERATION, (structure, learning, noise), allowance, **model, replicates=64)
