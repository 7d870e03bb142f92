"""Schedules and starts against the plain simulator, which carries its own agents over."""

import random
from contextlib import suppress

import pytest
from generated import RULES, SETUPS, draw_experiment
from plain import Simulation
from twins import assert_engine_equals_plain, played_cell

import coopsim as cs

CHANGES = {
    "match.noise": [0, 0.1, 0.3],
    "match.rounds": [2, 3, 7],
    "game.multiplier": [1.5, 4.0],
    "game.T": [3.5, 7],
    "evolution.mutation_rate": [0, 0.3],
    "evolution.type_mutation_rate": [0, 0.2],
    "evolution.selection_strength": [0.1, 5],
    "evolution.turnover": [0.3, 0.8],
    "relinking.rate": [0, 0.7],
    "agents.type0.learning_rate": [0, 0.3, 0.6],
    "agents.type0.epsilon": [0.05, 0.5],
    "agents.type1.strategy": [0.0, 0.4, 1.0],
}
QUICK = ["sarsa", "table", "table_with_edges", "expected", "table_of_groups"]
QUICK_RULES = ["none", "best_neighbor", "death_birth", "fermi async"]


def with_drawn_schedule(experiment, seed, keys):
    """Each of up to three keys that the experiment accepts gets steps or a ramp."""
    draw = random.Random(seed)
    for key in draw.sample(keys, len(keys)):
        at = sorted(draw.sample(range(5), 3))
        timeline = {"at": at, "values": draw.choices(CHANGES[key], k=3), "ramp": draw.random() < 0.3}
        with suppress(cs.ExperimentError):
            changed = experiment.with_settings({f"schedule.{key}": timeline})
            cs.estimate(changed)
            experiment = changed
        if len(experiment.cells()[0].experiment.schedule) == 3:
            break
    return experiment


def check_schedules(setup, rule, seeds, keys):
    experiments = [
        with_drawn_schedule(draw_experiment(SETUPS[setup], rule, seed), seed, keys) for seed in seeds
    ]
    assert any(experiment.cells()[0].experiment.schedule for experiment in experiments)
    for experiment in experiments:
        assert_engine_equals_plain(experiment)


@pytest.mark.parametrize("rule", QUICK_RULES)
@pytest.mark.parametrize("setup", QUICK)
def test_schedules(setup, rule):
    """These keys mostly keep to kernels that other tests compile too."""
    check_schedules(
        setup, rule, range(3), [key for key in CHANGES if not key.startswith(("agents", "match.n"))]
    )


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("setup", [*QUICK, "traces", "frozen_learners", "groups_and_relinking", "centipede"])
def test_schedules_that_change_the_plan(setup, rule):
    check_schedules(setup, rule, range(4), list(CHANGES))


@pytest.mark.parametrize("rule", ["best_neighbor", "fermi async"])
def test_from_a_payoff_table_to_matches_and_back(rule):
    schedule = {"match.noise": {"at": [2, 4], "values": [0.2, 0]}}
    assert_engine_equals_plain(
        draw_experiment(SETUPS["table"], rule, 0).with_settings({"schedule": schedule})
    )


def test_mutants_are_still_paid_after_mutation_has_ended():
    experiment = cs.Experiment(
        population=cs.Lattice(width=5, height=5),
        match=cs.Match(rounds=2),
        agents={
            "resident": cs.FixedStrategy(strategy="cooperator"),
            "mutant": cs.FixedStrategy(strategy="defector", count=0),
        },
        evolution=cs.Fermi(type_mutation_rate=0.2),
        schedule={
            "evolution.type_mutation_rate": {"at": [2], "values": [0.0]},
            "game.T": {"at": [3], "values": [4.0]},
        },
        generations=5,
        seed=1,
    )
    assert assert_engine_equals_plain(experiment, replicates=1).counts()[0, 1] > 0


def test_learning_that_stops_and_goes_on():
    first = draw_experiment(SETUPS["sarsa"], "tournament", 0)
    schedule = {"agents.type0.learning_rate": {"at": [0, 2, 4], "values": [0.3, 0, 0.2]}}
    settings = {"agents.type0.learning_rate": 0.3}
    assert_engine_equals_plain(first.with_settings(settings).with_settings({"schedule": schedule}))


def check_start(setup, rule, seed):
    first = draw_experiment(SETUPS[setup], rule, seed)
    earlier = [Simulation(played_cell(first), replicate) for replicate in range(2)]
    assert_engine_equals_plain(first, twins=earlier)
    last = list(first.agents)[-1]
    add = [None, {last: 2}, {"type0": 1, last: [0]}][seed % 3]
    results = cs.run(first.with_settings({"replicates": 2}), workers=1, progress=False)
    second = played_cell(first.with_settings({"start": cs.Start(results, add=add)}))
    seeds = [second.seed ^ fingerprint for fingerprint in second.start.founders.fingerprints]
    plain = first.with_settings({"start": cs.Start(results, add=add)}).cells()[0].experiment
    twins = [Simulation(plain, number, earlier[number % 2], seeds[number % 2]) for number in range(3)]
    assert_engine_equals_plain(second, 3, twins=twins)


@pytest.mark.parametrize(
    "setup", [*QUICK, "traces", "weights_and_relinking", "centipede", "carry_on_edges", "collusion"]
)
def test_starts(setup):
    for seed, rule in enumerate(["tournament", "fermi async", "none"]):
        check_start(setup, rule, seed)


@pytest.mark.slow
@pytest.mark.parametrize("setup", [name for name in SETUPS if name != "expected_with_chance"])
def test_more_starts(setup):
    """A learner's stored tables may differ, so with a start it has no expected payoffs."""
    for seed, rule in enumerate(RULES):
        check_start(setup, rule, seed)
