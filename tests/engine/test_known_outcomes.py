"""Outcomes that can be worked out by hand."""

import networkx as nx
import numpy as np
import pytest
from significance import assert_mean_is
from twins import batch_of

import coopsim as cs
from coopsim import engine

STRUCTURES = {
    "pool": cs.Pool(size=7),
    "lattice": cs.Lattice(width=3, height=4, self_play=True),
    "star": cs.Star(size=5, mixing=0.5),
    "isolated_nodes": cs.ErdosRenyi(size=12, degree=1),
}


def played(replicates=1, **settings):
    batch = batch_of(cs.Experiment(**{"generations": 3, "seed": 0} | settings), replicates)
    batch.advance(10**9)
    return batch


def mean_payoff(batch):
    return batch.means()[0, engine.measure_names(batch.runs[0].experiment).index("payoff")]


@pytest.mark.parametrize("structure", STRUCTURES)
def test_cooperators_under_full_noise_earn_the_punishment(structure):
    agents = {"c": cs.FixedStrategy(strategy="cooperator")}
    assert mean_payoff(played(population=STRUCTURES[structure], match=cs.Match(noise=1), agents=agents)) == 1


@pytest.mark.parametrize("structure", STRUCTURES)
def test_alternators_earn_two(structure):
    agents = {"a": cs.FixedStrategy(strategy="alternator")}
    assert mean_payoff(played(population=STRUCTURES[structure], agents=agents)) == 2


@pytest.mark.parametrize(("partner", "values"), [("cooperator", [7, 11]), ("defector", [-2, 3])])
def test_at_full_rate_and_no_discount_a_value_is_the_payoff(partner, values):
    batch = played(
        game=cs.PrisonersDilemma(R=7, S=-2, T=11, P=3),
        population=cs.Star(size=2),
        agents={
            "learner": cs.Sarsa(learning_rate=1, discount=0, epsilon=1, memory=0, nodes=[0]),
            "partner": cs.FixedStrategy(strategy=partner),
        },
    )
    assert batch.agents(0)["learned"][0, :2].tolist() == values


def test_a_tie_at_zero_is_broken_at_random():
    """One rival earns (0.3 - 0.1) - 0.1 - 0.1, which in binary is not quite the other's nothing."""
    batch = played(
        400,
        game=cs.Donation(benefit=0.3, cost=0.1),
        match=cs.Match(rounds=1),
        population=nx.Graph([("heir", "giver"), ("heir", "taker"), ("giver", "friend"), ("giver", "other")]),
        agents={
            "c": cs.FixedStrategy(strategy="cooperator", nodes=["giver", "friend"]),
            "d": cs.FixedStrategy(strategy="defector"),
        },
        evolution=cs.BestNeighbor(turnover=1),
        generations=2,
    )
    assert_mean_is([batch.agents(run)["type"][0] == "c" for run in range(400)], 0.5)


class Overflowing(cs.Agent):
    def tables(self):
        return {"values": cs.Table(1.0)}

    def choose(self, me, state, chance):
        return 0

    def learn(self, me, step):
        me.values[step.state, 0] *= 1e30


@pytest.mark.parametrize("record_every", [1, 5])
def test_a_value_that_is_not_finite_stops_the_run(record_every):
    """Even if its owner lives for one generation only, which is neither recorded nor summarised."""
    with pytest.raises(cs.RunError, match=r"agents.wild failed in replicate 0, generation 1: .* finite"):
        played(
            population=cs.CompleteGraph(size=4),
            agents={"tame": cs.FixedStrategy(), "wild": Overflowing(count=0)},
            evolution=cs.BestNeighbor(turnover=1, type_mutation_rate=1),
            burn_in=2,
            record_every=record_every,
        )


def test_an_isolated_node_neither_dies_nor_reproduces():
    graph = nx.path_graph(4)
    graph.add_node(4)
    for rule in (cs.BestNeighbor(turnover=1), cs.BirthDeath(), cs.WrightFisher(), cs.Fermi()):
        agents = {"hermit": cs.FixedStrategy(nodes=[4]), "rest": cs.FixedStrategy()}
        batch = played(population=graph, agents=agents, evolution=rule, generations=30)
        assert np.flatnonzero(batch.agents(0)["type"] == "hermit").tolist() == [4]
        assert (batch.most_isolated(), mean_payoff(batch)) == (1, 3)
