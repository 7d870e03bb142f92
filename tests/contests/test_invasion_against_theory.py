"""Simulated fixation against exact values, within four standard errors."""

import math

import networkx as nx
import numpy as np
import pytest

import coopsim as cs
from coopsim import theory

ONE_ROUND = cs.Match(rounds=1)
DILEMMA = cs.PrisonersDilemma(T=1.4, R=1, P=0.1, S=-0.2)


def invade(**settings):
    usual = {"mutant": "cooperator", "resident": "defector", "game": DILEMMA, "match": ONE_ROUND, "seed": 1}
    return cs.invasion(**usual | settings)


def assert_chance(found, exact):
    assert found.unfinished == 0
    assert found.probability == pytest.approx(exact, abs=4 * math.sqrt(exact * (1 - exact) / len(found.runs)))


def assert_mean(values, exact):
    assert values.mean() == pytest.approx(exact, abs=4 * values.sem())


def weighted_kite():
    graph = nx.Graph()
    graph.add_weighted_edges_from([(0, 1, 5), (0, 2, 1), (1, 2, 0.5), (2, 3, 2), (3, 4, 1), (4, 5, 4)])
    return cs.GivenNetwork(graph, weight="weight")


@pytest.mark.parametrize(
    ("population", "exact"), [(cs.Pool(size=10), 0.147950), (cs.Star(size=10), 0.181863)]
)
def test_constant_relative_fitness(population, exact):
    lead = math.log(1.1)
    game = cs.MatrixGame(payoffs=[[lead, lead], [0, 0]])
    assert_chance(invade(game=game, population=population, evolution=cs.BirthDeath(), runs=30_000), exact)


@pytest.mark.parametrize("population", [cs.Pool(size=8), weighted_kite()], ids=["pool", "weighted"])
@pytest.mark.parametrize("fitness", ["mean", "total"])
@pytest.mark.parametrize("rule", [cs.Fermi, cs.BirthDeath, cs.DeathBirth])
def test_chance_and_times_of_each_rule(rule, fitness, population):
    evolution = rule(selection_strength=0.2, fitness=fitness)
    found = invade(
        mutant="defector", resident="cooperator", population=population, evolution=evolution, runs=10_000
    )
    exact, runs = theory.fixation(DILEMMA, population, evolution, 1, 0), found.runs
    assert_chance(found, exact.probability)
    assert_mean(runs.time[runs.outcome == "fixed"], exact.fixation_time)
    assert_mean(runs.time, exact.absorption_time)
    assert found.fixation_time == pytest.approx(runs.time[runs.outcome == "fixed"].mean())
    assert found.absorption_time == pytest.approx(runs.time.mean())


@pytest.mark.parametrize(
    ("population", "evolution"),
    [
        pytest.param(cs.Star(size=6), cs.DeathBirth(), marks=pytest.mark.slow),
        (cs.Pool(size=6), cs.WrightFisher()),
        (cs.ScaleFree(size=8, degree=2), cs.Fermi()),
    ],
)
def test_a_learner_among_its_like_is_neutral(population, evolution):
    learner, match = cs.Sarsa(), cs.Match(rounds=5)
    found = invade(
        mutant=learner, resident=learner, match=match, population=population, evolution=evolution, runs=3000
    )
    assert found.neutral == 1 / population.node_count
    assert_chance(found, found.neutral)


def test_several_neutral_mutants():
    mutant = cs.FixedStrategy(strategy="defector", count=3)
    found = invade(mutant=mutant, population=cs.Pool(size=10), evolution=cs.Fermi(), runs=4000)
    assert found.neutral == 0.3
    assert_chance(found, 0.3)


def test_a_neutral_mutant_on_a_hub_wins_by_its_share_of_the_edges():
    mutant = cs.FixedStrategy(strategy="defector", nodes=["hub"])
    star = nx.star_graph(["hub", *"abcdef"])
    found = invade(mutant=mutant, population=star, evolution=cs.DeathBirth(), runs=4000)
    assert_chance(found, 0.5)
    assert np.isnan(found.neutral)


def test_repeated_matches():
    game, match, pool = cs.PrisonersDilemma(), cs.Match(rounds=10), cs.Pool(size=20)
    rule, types = cs.Fermi(selection_strength=0.5), ["tit_for_tat", "defector"]
    found = invade(mutant=types[0], game=game, match=match, population=pool, evolution=rule, runs=5000)
    assert_chance(found, theory.fixation(game, pool, rule, agents=types, match=match).probability)
    assert found.selection == "favored"


def test_random_networks_that_fall_apart():
    found = invade(
        mutant="defector", population=cs.ErdosRenyi(size=10, degree=1), evolution=cs.DeathBirth(), runs=200
    )
    graphs = [cs.ErdosRenyi(size=10, degree=1).build(1, run).to_networkx() for run in range(200)]
    sizes = np.array([max(map(len, nx.connected_components(graph))) for graph in graphs])
    assert found.runs["size"].tolist() == sizes.tolist()
    assert found.neutral == pytest.approx((1 / sizes).mean())
    assert_chance(found, found.neutral)
    assert "largest part" in found.notes[0]
