"""Kinds of fault that users of other simulators have met."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import coopsim as cs

FIXED = {name: cs.FixedStrategy(strategy=name) for name in ("cooperator", "defector")}
PAIR = cs.Pool(size=2, matches=1)


def run(workers=None, out=None, **tables):
    usual = {"seed": 1, "replicates": 1, "generations": 2, "match": cs.Match(rounds=4)}
    return cs.run(cs.Experiment(**usual | tables), workers=workers, out=out, progress=False)


def ring(size):
    return cs.SmallWorld(size=size, degree=2, rewiring=0)


def flat_game(payoff, gap=0):
    """Defectors earn `gap` more, whoever they meet."""
    return cs.PrisonersDilemma(R=payoff, S=payoff, T=payoff + gap, P=payoff + gap)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_seed_fixes_the_tables_whatever_the_workers(seed):
    tables = {
        "seed": seed,
        "replicates": 4,
        "generations": 5,
        "population": cs.SmallWorld(size=20),
        "agents": {"learner": cs.Sarsa(learning_rate=cs.Gene(0, 1))},
        "evolution": cs.BestNeighbor(mutation_rate=0.1),
    }
    first, *others = (run(workers, **tables) for workers in (1, 1, 2))
    for other in others:
        for table in ("summary", "series", "agents"):
            pd.testing.assert_frame_equal(getattr(first, table), getattr(other, table), check_exact=True)
    assert first.replicates["learner.learning_rate"].nunique() == 4


@pytest.mark.parametrize(
    "population",
    [
        PAIR,
        cs.Pool(size=9),
        cs.SmallWorld(size=12, mixing=0.5),
        cs.Lattice(width=3, height=4, neighbors=8, self_play=True),
        cs.ScaleFree(size=12),
        cs.RandomRegular(size=12),
        cs.ErdosRenyi(size=12, degree=1),
        cs.CompleteGraph(size=5),
        cs.Star(size=5),
        nx.karate_club_graph(),
    ],
    ids=lambda population: type(population).__name__,
)
def test_cooperators_with_noise_1_earn_exactly_p(population):
    results = run(
        game=cs.PrisonersDilemma(P=1.25),
        match=cs.Match(rounds=100, noise=1),
        population=population,
        agents={"cooperator": FIXED["cooperator"]},
    )
    assert set(results.series["payoff"]) == {1.25}
    assert set(results.series["cooperation"]) == {0}


@pytest.mark.parametrize("kind", [cs.Sarsa, cs.ExpectedSarsa, cs.QLearning])
@pytest.mark.parametrize(("other", "payoffs"), [("cooperator", [7, 11]), ("defector", [-2, 3])])
def test_a_value_equals_the_payoff_received(kind, other, payoffs):
    results = run(
        game=cs.PrisonersDilemma(R=7, S=-2, T=11, P=3),
        match=cs.Match(rounds=200),
        population=PAIR,
        agents={"learner": kind(learning_rate=1, discount=0, epsilon=1), "other": FIXED[other]},
    )
    by_state = results.agents.set_index("type").loc["learner", "learned"].reshape(2, 2, 2)
    assert by_state[:, int(other == "defector")].tolist() == [payoffs, payoffs]


@pytest.mark.parametrize("inherit", ["genes", "learned"])
def test_a_child_that_learns_leaves_its_parent_unchanged(inherit):
    """The parent meets only cooperators, so its life is the same with a child as without."""

    class Heir(cs.UpdateRule):
        is_born: bool

        @staticmethod
        def turn(rule, world, agent):
            if rule.is_born and agent == 2:
                world.copy(agent, 0)

    parent = cs.Sarsa(learning_rate=cs.Gene(0.1, 1), initial_values=cs.Gene(0, 5), nodes=[0])
    with_child, without = (
        run(
            population=ring(4),
            agents={"learner": parent, "other": FIXED["cooperator"]},
            evolution=Heir(is_born=is_born, inherit=inherit, mutation_rate=1),
        ).agents
        for is_born in (True, False)
    )
    pd.testing.assert_series_equal(with_child.loc[0], without.loc[0], check_exact=True)
    child = with_child.loc[2]
    assert child["type"] == "learner"
    assert (child["learned"] != child["innate"]).any()
    assert child["learner.learning_rate"] != with_child.loc[0, "learner.learning_rate"]


@pytest.mark.parametrize("noise", [0, 0.1])
def test_death_birth_on_a_ring_draws_only_neighbors(noise):
    """Only then does each founder's lineage stay one unbroken stretch."""
    results = run(
        match=cs.Match(rounds=4, noise=noise),
        population=ring(30),
        agents={f"n{n}": cs.FixedStrategy(strategy=[*FIXED][n % 2], nodes=[n]) for n in range(30)},
        evolution=cs.DeathBirth(),
        replicates=20,
        generations=4,
    )
    for types in results.agents["type"].to_numpy().reshape(20, 30):
        assert np.count_nonzero(types != np.roll(types, 1)) == len(set(types)) < 30


SELECTING = [cs.WrightFisher, cs.BirthDeath, cs.DeathBirth, cs.Fermi]
STRUCTURES = [cs.Pool(size=16), cs.Lattice(width=4, height=4)]


@pytest.mark.parametrize("population", STRUCTURES, ids=lambda population: population.kind)
@pytest.mark.parametrize("kind", [*SELECTING, cs.BestNeighbor, cs.Tournament, cs.ProportionalImitation])
@pytest.mark.parametrize("payoff", [0, -3])
def test_equal_fitness_favours_no_type_and_no_place(payoff, kind, population):
    # In a pool the types are shuffled. On the lattice the first type has the lowest numbers.
    placed = {"nodes": range(8)} if population.kind == "lattice" else {}
    agents = {"first": cs.FixedStrategy(strategy="cooperator", **placed), "second": FIXED["defector"]}
    results = run(
        game=flat_game(payoff), population=population, agents=agents, evolution=kind(), replicates=400
    )
    shares = results.replicates["first.share"]
    assert abs(shares.mean() - 0.5) <= 4 * shares.sem()
    assert (shares.nunique() > 1) == (kind is not cs.ProportionalImitation)


@pytest.mark.parametrize("population", STRUCTURES, ids=lambda population: population.kind)
@pytest.mark.parametrize("kind", SELECTING)
@pytest.mark.parametrize("gap", [1, 2**-10])
def test_huge_exponents_do_not_overflow_and_a_constant_changes_nothing(gap, kind, population):
    tables = {"population": population, "agents": FIXED, "generations": 4, "replicates": 50}
    shares = [
        run(game=flat_game(payoff, gap), evolution=kind(selection_strength=1000), **tables).series
        for payoff in (0, 1000, -1000)
    ]
    for shifted in shares[1:]:
        pd.testing.assert_series_equal(shifted["defector.share"], shares[0]["defector.share"])
    assert shares[0].query("generation == 3")["defector.share"].mean() > 0.65


@pytest.mark.parametrize(
    "agent", [cs.RothErev(initial_values=0), cs.PayoffMatching(initial_values=0), cs.Episodic()]
)
def test_playing_in_proportion_to_nothing_is_uniform_and_to_losses_is_refused(agent):
    tables = {"agents": {"learner": agent}, "population": cs.Pool(size=100, matches=10), "generations": 3}
    results = run(game=flat_game(0), **tables)
    standard_error = 0.5 / np.sqrt(100 * 10 * 4)
    assert (abs(results.series["cooperation"] - 0.5) < 4 * standard_error).all()
    with pytest.raises(cs.ExperimentError, match="shift the payoffs up by 1"):
        run(game=cs.PrisonersDilemma(S=-1), **tables)


def test_two_identical_alternators_each_earn_2():
    results = run(population=PAIR, agents={"alternator": cs.FixedStrategy(strategy="alternator")})
    assert results.agents["payoff"].tolist() == [2, 2]


@pytest.mark.parametrize(
    "labels", [["ann", "bo", "NA", "alone"], [(0, 0), (0, 1), (1, 0), (9, 9)], [10, 3, 700, 42]]
)
@pytest.mark.parametrize(
    "evolution", [cs.BestNeighbor(turnover=1), cs.BirthDeath()], ids=lambda rule: rule.kind
)
def test_labels_and_an_isolated_node_are_kept(labels, evolution):
    graph = nx.path_graph(labels[:3])
    graph.add_node(labels[3])
    agents = {"cooperator": FIXED["cooperator"], "hermit": cs.FixedStrategy(nodes=[labels[3]])}
    results = run(population=graph, agents=agents, evolution=evolution, generations=10)
    assert list(map(str, results.agents["node"])) == list(map(str, labels))
    assert results.agents["type"].tolist() == ["cooperator"] * 3 + ["hermit"]
    assert results.summary.loc[0, ["payoff", "cooperation", "hermit.share"]].tolist() == [3, 1, 0.25]


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ({"population": {"kind": "small_world", "degree": 3}}, "degree.*even"),
        ({"population": {"kind": "lattice", "width": 2, "height": 2}}, "periodic"),
        ({"population": PAIR, "agents": {"many": {"kind": "sarsa", "count": 3}}}, "count.*3.*2"),
        ({"population": {"kind": "pool", "size": 1}}, "size.*at least 2"),
        ({"population": nx.empty_graph(3)}, "needs 1 to .* edges"),
        ({"generations": 10, "burn_in": 10}, "burn_in.*none of the 10 generations"),
        ({"agents": {"own": {"kind": "episodic", "min_probability": 0.6}}}, "min_probability.*at most 1/2"),
    ],
)
def test_a_refusal_names_the_cause(tables, cause):
    with pytest.raises(cs.ExperimentError, match=cause):
        run(**{"agents": FIXED} | tables)


@pytest.mark.parametrize(("generations", "recorded"), [(10, [0, 3, 6, 9]), (11, [0, 3, 6, 9, 10])])
def test_the_last_generation_is_recorded(generations, recorded):
    results = run(population=PAIR, agents=FIXED, generations=generations, record_every=3)
    assert results.series["generation"].tolist() == recorded


def test_a_rule_that_raises_in_replicate_2_loses_no_other_run(tmp_path):
    class Fragile(cs.Agent):
        kind = "fragile"
        luck: cs.Heritable = cs.heritable(cs.Gene(0, 1), "Differs between replicates.")
        unlucky: float = -1

        def tables(self):
            return {"values": cs.Table()}

        def choose(self, me, state, chance):
            if me.luck == self.unlucky:
                raise ValueError("unlucky")
            return 0

    unlucky = run(population=PAIR, agents={"own": Fragile()}, replicates=3).agents["own.luck"].iloc[-1]
    tables = {"population": PAIR, "agents": {"own": Fragile(unlucky=unlucky)}, "out": tmp_path / "out"}
    finished = run(replicates=2, **tables).replicates
    with pytest.raises(cs.RunError, match=r"replicate 2, generation 0: .*unlucky.*test_faults.py, line"):
        run(replicates=4, workers=1, **tables)
    kept = cs.load(tmp_path / "out")
    pd.testing.assert_frame_equal(kept.replicates[:2], finished)
    assert kept.missing["replicate"].tolist() == [2]
