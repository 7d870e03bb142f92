"""Against a plain chain on individual agents, written from the rules' descriptions."""

import math
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

from coopsim import theory
from coopsim.errors import ExperimentError
from coopsim.evolution import BestNeighbor, BirthDeath, DeathBirth, Fermi
from coopsim.games import Donation, Match, PrisonersDilemma, PublicGoods, Snowdrift
from coopsim.populations import CompleteGraph, GivenNetwork, Lattice, Pool, Star
from coopsim.theory import stationary

RULES = [Fermi, BirthDeath, DeathBirth]
THREE = np.array([[3, 0, 2.5], [5, 1, 1.4], [2, 0.9, 3]])
CONSTANT = [[math.log(1.1)] * 2, [0, 0]]


def plain_chain(fitness_of, weights, rule, kinds):
    size = len(weights)
    states = list(product(range(kinds), repeat=size))
    chain = np.zeros((len(states), len(states)))
    steps = weights / weights.sum(axis=1, keepdims=True)
    for row, state in enumerate(states):
        power = np.exp(rule.selection_strength * fitness_of(np.array(state)))
        for dead, parent, child in product(range(size), range(size), range(kinds)):
            if isinstance(rule, Fermi):
                chance = steps[dead, parent] / size / (1 + power[dead] / power[parent])
            elif isinstance(rule, BirthDeath):
                chance = power[parent] / power.sum() * steps[parent, dead]
            else:
                chance = weights[dead, parent] * power[parent] / (weights[dead] @ power) / size
            mutation = rule.type_mutation_rate
            chance *= 1 - mutation if child == state[parent] else mutation / (kinds - 1)
            chain[row, row + (child - state[dead]) * kinds ** (size - 1 - dead)] += chance
        chain[row, row] += 1 - chain[row].sum()
    return np.array(states), chain


def pair_fitness(table, matches, total=False):
    return lambda state: (
        (table[np.ix_(state, state)] * matches).sum(axis=1) / (1 if total else matches.sum(1))
    )


def plain_fixation(states, chain):
    """Type 0 is the mutant, so it has won in the first state."""
    size = states.shape[1]
    visits = np.linalg.inv(np.eye(len(chain) - 2) - chain[1:-1, 1:-1])
    wins = visits @ chain[1:-1, 0]
    lone = states[1:-1].sum(axis=1) == size - 1
    chance = wins[lone].mean()
    return chance, (visits @ wins)[lone].mean() / chance / size, visits.sum(axis=1)[lone].mean() / size


def numbers(result):
    return result.probability, result.fixation_time, result.absorption_time


def everyone(size):
    return 1 - np.eye(size)


def test_known_fixation_probabilities():
    assert round(theory.fixation(CONSTANT, 10, BirthDeath()).probability, 6) == 0.147950
    assert round(theory.fixation(CONSTANT, Star(size=10), BirthDeath()).probability, 6) == 0.181863


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("population", [Pool(size=7), Star(size=7)], ids=["pool", "star"])
def test_a_neutral_mutant_wins_one_time_in_n(rule, population):
    result = theory.fixation(Donation(), population, rule(selection_strength=0))
    assert (result.probability, result.neutral) == pytest.approx((1 / 7, 1 / 7))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [2, 6])
def test_fixation_in_a_pool(rule, size):
    evolution = rule(selection_strength=0.7)
    plain = plain_chain(pair_fitness(THREE, everyone(size)), everyone(size), evolution, 2)
    for population in (Pool(size=size), nx.complete_graph(size)):
        assert numbers(theory.fixation(THREE, population, evolution)) == pytest.approx(plain_fixation(*plain))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("fitness", "self_play"), [("mean", False), ("total", False), ("mean", True)])
def test_fixation_on_a_weighted_network(rule, fitness, self_play):
    weights = np.zeros((5, 5))
    weights[[0, 0, 1, 2, 3], [1, 2, 2, 3, 4]] = 1, 0.5, 2, 0.3, 1.5
    weights += weights.T
    evolution = rule(selection_strength=0.4, fitness=fitness)
    earned = pair_fitness(THREE, weights + self_play * np.eye(5), fitness == "total")
    result = theory.fixation(THREE, GivenNetwork(weights, True, self_play=self_play), evolution)
    assert numbers(result) == pytest.approx(plain_fixation(*plain_chain(earned, weights, evolution, 2)))


@pytest.mark.parametrize("noise", [0, 0.1])
def test_fixation_in_the_public_goods_game(noise):
    def earned(state):
        gives = np.where(state == 0, 1 - noise, noise)
        pots = [
            np.mean([gives[me] + sum(group) for group in combinations(np.delete(gives, me), 2)])
            for me in range(6)
        ]
        return 2.5 * np.array(pots) / 3 - gives

    game = PublicGoods(multiplier=2.5, group_size=3)
    result = theory.fixation(game, Pool(size=6), Fermi(), match=Match(noise=noise))
    assert numbers(result) == pytest.approx(plain_fixation(*plain_chain(earned, everyone(6), Fermi(), 2)))


def test_total_fitness_counts_the_matches():
    thrice = numbers(theory.fixation(THREE, 4, Fermi(selection_strength=3)))
    for population in (Pool(size=4, matches=3), CompleteGraph(size=4)):
        assert numbers(theory.fixation(THREE, population, Fermi(fitness="total"))) == pytest.approx(thrice)


def test_the_table_of_fixation_probabilities_has_mutants_in_rows():
    table = theory.fixation_probabilities(PrisonersDilemma(), 20, Fermi())
    alone = theory.fixation(PrisonersDilemma(), 20, Fermi(), "defect", "cooperate").probability
    assert table.loc["defect", "cooperate"] == alone > table.loc["defect", "defect"] == 1 / 20


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("kinds", "size"), [(2, 6), (3, 4), (4, 3)])
def test_the_stationary_distribution_and_the_gradient(rule, kinds, size):
    table = np.random.default_rng(kinds).random((kinds, kinds)) * 3
    evolution = rule(type_mutation_rate=0.05)
    states, chain = plain_chain(pair_fitness(table, everyone(size)), everyone(size), evolution, kinds)
    counts = np.array([np.bincount(state, minlength=kinds) for state in states])
    settled = np.linalg.matrix_power(chain, 2**14)[0]
    gradient = theory.selection_gradient(table, size, evolution)
    for key, probability in theory.stationary_distribution(table, size, evolution).items():
        alike = (counts == key).all(axis=1)
        assert probability == pytest.approx(settled[alike].sum())
        assert gradient.loc[key].to_numpy() == pytest.approx(chain[alike][0] @ counts - key, abs=1e-12)
    assert theory.stationary_shares(table, size, evolution).to_numpy() == pytest.approx(
        settled @ counts / size
    )


@pytest.mark.parametrize("rule", RULES)
def test_ever_rarer_mutation_gives_the_rare_limit(rule):
    rare = theory.rare_mutation_shares(THREE, 15, rule(selection_strength=0.3))
    full = theory.stationary_shares(THREE, 15, rule(selection_strength=0.3, type_mutation_rate=1e-13))
    assert full.to_numpy() == pytest.approx(rare.to_numpy(), rel=1e-8)


@pytest.mark.parametrize("kinds", [2, 3])
def test_exploration_replaces_some_events_with_a_random_switch(kinds):
    states, imitating = plain_chain(pair_fitness(THREE, everyone(4)), everyone(4), Fermi(), kinds)
    switching = ((states[:, None] != states).sum(axis=2) == 1) / (4 * (kinds - 1))
    settled = np.linalg.matrix_power(0.9 * imitating + 0.1 * switching, 2**14)[0]
    shares = theory.stationary_shares(THREE[:kinds, :kinds], 4, Fermi(), exploration_rate=0.1)
    assert shares.to_numpy() == pytest.approx(
        [settled @ (states == kind).mean(axis=1) for kind in range(kinds)]
    )


def test_both_solvers_agree_even_on_the_rarest_states(monkeypatch):
    arguments = np.diag([1, 1.02, 1.01]), 30, BirthDeath(selection_strength=5, type_mutation_rate=1e-4)
    with monkeypatch.context() as patch:
        patch.setattr(stationary, "log_stationary", None)
        by_levels = theory.stationary_distribution(*arguments).to_numpy()
    monkeypatch.setattr(stationary, "_solve_by_levels", lambda *_: None)
    assert by_levels.min() < 1e-25
    assert by_levels == pytest.approx(theory.stationary_distribution(*arguments).to_numpy(), rel=1e-8, abs=0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("mutation", [1e-3, 1e-20])
def test_strong_selection_overflows_nothing_and_a_shift_changes_nothing(rule, mutation):
    evolution = rule(selection_strength=1000, type_mutation_rate=mutation)
    for solve in (theory.stationary_shares, theory.rare_mutation_shares):
        # Three equal conventions, between which any move is rarer than the smallest float.
        assert solve(1000 + np.eye(3), 24, evolution).to_numpy() == pytest.approx(1 / 3, rel=1e-6)
    for solve in (theory.fixation_probabilities, theory.selection_gradient, theory.stationary_shares):
        shifted = solve(THREE + 1000, 12, evolution).to_numpy()
        assert shifted == pytest.approx(solve(THREE, 12, evolution).to_numpy(), abs=1e-6)


@pytest.mark.filterwarnings("error")
def test_a_barrier_of_many_ordinary_steps_may_be_too_high_for_a_float():
    twins = [[1, 0, 0], [0, 3, 1], [0, 1, 3]]
    shares = theory.stationary_shares(twins, 44, DeathBirth(selection_strength=100, type_mutation_rate=1e-20))
    assert shares.to_numpy() == pytest.approx([0, 0.5, 0.5])


@pytest.mark.filterwarnings("error")
def test_a_hopeless_mutant_keeps_its_logarithm_and_its_time():
    loser, winner = (
        theory.fixation([[0, 0], [1, 1]], 100, Fermi(selection_strength=1000), *pair)
        for pair in ((0, 1), (1, 0))
    )
    assert (loser.probability, loser.log_probability, winner.probability) == (0, pytest.approx(-99_000), 1)
    assert loser.fixation_time == pytest.approx(winner.fixation_time)
    assert theory.fixation(Snowdrift(), 1000, Fermi(selection_strength=100)).absorption_time == math.inf


def test_a_long_standoff_on_a_network_loses_no_digits():
    evolution = Fermi(selection_strength=150)
    on_graph = theory.fixation(Snowdrift(), nx.complete_graph(8), evolution)
    assert on_graph.fixation_time > 1e20
    assert numbers(on_graph) == pytest.approx(
        numbers(theory.fixation(Snowdrift(), 8, evolution)), rel=1e-9, abs=0
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.fixation(THREE, 10, BestNeighbor()), "evolution must be"),
        (lambda: theory.fixation(THREE, 10, Fermi(update="sync")), "asynchronous"),
        (lambda: theory.fixation(THREE, 1, Fermi()), "size must be a whole number from 2"),
        (lambda: theory.fixation(THREE, 10, Fermi(fitness="total")), "give a Pool"),
        (lambda: theory.fixation(Donation(), 10, Fermi(), "tft"), "'tft' is not one of cooperate, defect"),
        (lambda: theory.fixation(THREE, Lattice(width=5, height=5), Fermi()), "25 nodes.*limit is 12"),
        (lambda: theory.fixation(PublicGoods(), 4, Fermi()), "only 4 agents"),
        (
            lambda: theory.fixation(PublicGoods(), 9, Fermi(), agents=["pavlov", "defector"]),
            "always play one action",
        ),
        (lambda: theory.selection_gradient(THREE, Star(size=5), Fermi()), "well-mixed"),
        (lambda: theory.stationary_shares(THREE, 10, Fermi()), "rare_mutation_shares"),
        (lambda: theory.stationary_shares(THREE, 900, Fermi(type_mutation_rate=0.1)), "too many states"),
        (lambda: theory.selection_gradient(np.eye(8), 100, Fermi()), "the limit for 8 types"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ExperimentError, match=message):
        call()
