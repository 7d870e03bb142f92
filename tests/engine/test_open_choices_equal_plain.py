"""The keys for what papers tend to leave open, alone and together, against the plain simulator."""

import random
from contextlib import suppress

import pytest
from generated import RULES, SETUPS, draw_experiment
from twins import assert_engine_equals_plain

import coopsim as cs

OF_AGENTS = {
    "resets": ["generation", "match"],
    "learns_from": ["intended"],
    "memory_lasts": ["life"],
    "explores": ["other"],
}


def with_those_accepted(experiment, settings):
    for key, value in settings.items():
        with suppress(cs.ExperimentError):
            experiment = experiment.with_settings({key: value})
    return experiment


def redrawn(experiment):
    """Every second gene of each type."""
    agents = experiment.agents.items()
    genes = [(name, key) for name, agent in agents for key, value in agent if isinstance(value, cs.Gene)]
    return {f"agents.{name}.{key}.mutation": "redraw" for name, key in genes[::2]}


@pytest.mark.parametrize("resets", ["generation", "match"])
@pytest.mark.parametrize("rule", ["best_neighbor", "fermi async"])
def test_the_agents_keys_together(rule, resets):
    settings = {f"agents.type0.{key}": values[0] for key, values in OF_AGENTS.items()}
    for seed in range(3):
        experiment = draw_experiment(SETUPS["sarsa"], rule, seed)
        assert_engine_equals_plain(experiment.with_settings(settings | {"agents.type0.resets": resets}))


@pytest.mark.parametrize("deaths", ["inverse", "poorest"])
@pytest.mark.parametrize("setup", ["sarsa", "table"])
def test_deaths_and_redrawn_genes(setup, deaths):
    for seed, rule in enumerate(["best_neighbor", "tournament"] * 3):
        experiment = draw_experiment(SETUPS[setup], rule, seed)
        settings = {"evolution.deaths": deaths, "game": cs.PrisonersDilemma(P=0), **redrawn(experiment)}
        if setup == "table":
            settings |= {"agents.type0.strategy": "defector"}
        assert_engine_equals_plain(experiment.with_settings(settings))


@pytest.mark.parametrize("setup", ["sarsa", "groups"])
def test_a_pool_whose_agents_invite(setup):
    for rule in ("none", "tournament"):
        pool = {"population": cs.Pool(size=11, matches=2, pairing="invited")}
        assert_engine_equals_plain(draw_experiment(SETUPS[setup], rule, 0).with_settings(pool))


@pytest.mark.slow
@pytest.mark.parametrize("setup", [name for name in SETUPS if "expected" not in name])
def test_generated_combinations(setup):
    draw = random.Random(setup)
    chosen = [
        {key: draw.choice(values) for key, values in OF_AGENTS.items() if draw.random() < 0.6} for _ in "abc"
    ]
    own = {f"agents.type{number}.{key}": v for number, keys in enumerate(chosen) for key, v in keys.items()}
    for seed, rule in enumerate(RULES):
        experiment = draw_experiment(SETUPS[setup], rule, seed)
        others = {"evolution.deaths": draw.choice(["inverse", "poorest"]), "population.pairing": "invited"}
        watching = {"stop.unchanged_for": 2} if setup in ("sarsa", "long_memory") else {}
        assert_engine_equals_plain(
            with_those_accepted(experiment, own | others | watching | redrawn(experiment))
        )
