"""The engine against `predict`, within standard errors."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import coopsim as cs
from coopsim import theory
from coopsim.viz.theory import plot_prediction

slow = pytest.mark.slow
PURE = {name: cs.FixedStrategy(strategy=name) for name in ("cooperator", "defector", "tit_for_tat")}
MIXED = {
    "extortioner": cs.FixedStrategy(strategy=(8 / 9, 1 / 2, 1 / 3, 0)),
    "pavlov": cs.FixedStrategy(strategy="pavlov", first_move=0.3),
}
GIVERS = {name: PURE[name] for name in ("cooperator", "defector")}


def assert_agrees(bias=0.0, **settings):
    """Five standard errors of 32 replicates are passed by chance about twice in 100,000 comparisons."""
    experiment = cs.Experiment(**{"game": cs.PrisonersDilemma(), "replicates": 32, "seed": 1} | settings)
    runs = cs.run(experiment, workers=1).replicates
    for measure, exact in theory.predict(experiment).values.items():
        error = runs[measure].sem()
        assert error < 0.03, f"{measure} is too noisy to test anything"
        assert runs[measure].mean() == pytest.approx(exact, abs=5 * error + bias + 1e-6), measure


@pytest.mark.parametrize(
    "changes",
    [
        {"match": cs.Match(rounds=3, noise=0.05, initial_state="random")},
        pytest.param({"match": cs.Match(stop_probability=0.3, noise=0.05)}, marks=slow),
        pytest.param({"population": cs.Pool(size=5, matches=1)}, marks=slow),
        pytest.param({"population": cs.ScaleFree(size=40, degree=4)}, marks=slow),
        pytest.param({"game": cs.Centipede()}, marks=slow),
        pytest.param(
            {"game": cs.PublicGoods(group_size=3), "agents": GIVERS, "match": cs.Match(rounds=3, noise=0.1)},
            marks=slow,
        ),
    ],
)
def test_fixed_strategies(changes):
    usual = {"agents": MIXED, "population": cs.Pool(size=6), "match": cs.Match(rounds=3), "generations": 400}
    assert_agrees(**usual | changes)


def test_noise_and_chance_go_into_the_stationary_shares():
    rule = cs.Fermi(selection_strength=2, type_mutation_rate=0.1)
    settings = {"generations": 10_000, "burn_in": 500, "record_every": 10_000}
    assert_agrees(
        agents=MIXED, population=cs.Pool(size=6), match=cs.Match(noise=0.1), evolution=rule, **settings
    )


@pytest.mark.parametrize(
    "rule", [cs.Fermi, pytest.param(cs.BirthDeath, marks=slow), pytest.param(cs.DeathBirth, marks=slow)]
)
@pytest.mark.parametrize(
    ("fitness", "population"),
    [
        ("mean", cs.Pool(size=6)),
        ("total", cs.Pool(size=6, matches=2)),
        pytest.param("total", cs.CompleteGraph(size=4), marks=slow),
    ],
)
def test_stationary_shares(rule, fitness, population):
    assert_agrees(
        agents=PURE,
        population=population,
        match=cs.Match(rounds=10, payoffs="expected"),
        evolution=rule(selection_strength=0.7, type_mutation_rate=0.1, fitness=fitness),
        generations=10_000,
        burn_in=500,
        record_every=10_000,
    )


@slow
@pytest.mark.parametrize(
    ("actions", "roles", "noise"), [(2, 1, 0), (3, 1, 0), (3, 1, 0.1), (2, 2, 0), (3, 2, 0)]
)
def test_episodic_learners_in_generated_games(actions, roles, noise):
    payoffs = np.random.default_rng([actions, roles]).uniform(0, 5, (2, actions, actions)).tolist()
    # Estimates from n tries bias a ratio by about 1 / n, and each action is tried some hundreds of times.
    assert_agrees(
        bias=0.005,
        game=cs.MatrixGame(payoffs=payoffs[0], column_payoffs=payoffs[1] if roles == 2 else None),
        agents={"learner": cs.Episodic()},
        population=cs.Pool(size=4, matches=4000),
        match=cs.Match(rounds=1, noise=noise),
        generations=30,
    )


@pytest.fixture(scope="module")
def swept():
    experiment = cs.Experiment(
        game=cs.PrisonersDilemma(),
        population=cs.Pool(size=4),
        agents={"a": PURE["cooperator"]},
        sweep={"match.noise": [0.3, 0.1], "match.rounds": [5, 10]},
        generations=4,
        replicates=3,
        seed=1,
    )
    return cs.run(experiment, workers=1)


def dashed(ax):
    return [line.get_xydata() for line in ax.lines if line.get_linestyle() == "--"]


def test_the_theory_is_drawn_over_each_curve_of_a_sweep(swept):
    ax = plot_prediction(swept, ax=Figure().subplots())
    assert np.array(dashed(ax)) == pytest.approx(np.array([[[0.1, 0.9], [0.3, 0.7]]] * 2))


def test_the_theory_is_drawn_over_the_series_of_selected_cells(swept):
    ax = plot_prediction(swept.select({"match.noise": 0.1}), x="generation", ax=Figure().subplots())
    assert [line[0, 1] for line in dashed(ax)] == pytest.approx([0.9, 0.9])


def test_a_measure_without_a_theory_is_refused(swept):
    with pytest.raises(cs.ExperimentError, match="no theory gives action_change_rate"):
        plot_prediction(swept, "action_change_rate")
    with pytest.raises(cs.ExperimentError, match="'noise' is not one of"):
        plot_prediction(swept, x="noise")
