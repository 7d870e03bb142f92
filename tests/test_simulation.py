"""The step-by-step interface gives what `run` gives."""

import _thread
import threading

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import coopsim as cs
from coopsim.viz.style import detached_figure

LEARNERS = cs.Experiment(
    seed=3,
    replicates=3,
    generations=12,
    match=cs.Match(rounds=5, noise=0.05),
    population=cs.SmallWorld(size=20, degree=4, rewiring=0.2),
    agents={"learner": cs.Sarsa(learning_rate=cs.Gene(0, 1), initial_values=cs.Gene(0, 5))},
    evolution=cs.BestNeighbor(turnover=0.2, mutation_rate=0.05),
)
NAMED = nx.relabel_nodes(nx.cycle_graph(6), dict(enumerate(["<script>", "$x^$", "=1+1", "a", "b", "7"])))
VARIANTS = {
    "network": {},
    "thinned": {"record_every": 5},
    "pool": {"population": cs.Pool(size=9)},
    "labelled": {"population": NAMED},
    "relinked": {"relinking": cs.Relinking(rate=0.3)},
}


def rows_of(table, **wanted):
    for column, value in wanted.items():
        table = table[table[column] == value].drop(columns=column)
    return table.reset_index(drop=True)


def assert_same(ours, theirs):
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


@pytest.mark.parametrize("variant", VARIANTS)
def test_steps_give_exactly_what_run_gives(variant):
    experiment = cs.Experiment(**vars(LEARNERS) | VARIANTS[variant] | {"snapshots": [0, 4]})
    results = cs.run(experiment, progress=False)
    simulation = cs.Simulation(experiment, replicate=2)
    for count, generation in ((0, 0), (4, 4), (100, 11)):
        assert simulation.step(count).generation == generation
        assert_same(simulation.agents, rows_of(results.agents_of(0, 2, generation), replicate=2))
        if variant == "pool":
            assert simulation.network is None
        else:
            assert np.array_equal(simulation.network.edges, results.network(0, 2, generation).edges)
    assert_same(simulation.series, rows_of(results.series, replicate=2))


def test_measures_are_current_between_recorded_generations():
    simulation = cs.Simulation(LEARNERS.with_settings({"record_every": 5})).step(7)
    assert simulation.series["generation"].tolist() == [0, 5]
    assert (
        simulation.measures
        == rows_of(cs.Simulation(LEARNERS).finish().series, generation=7).iloc[0].to_dict()
    )


@pytest.mark.parametrize("name", ["experiment", "replicate", "generation", "labels", "layout", "seed"])
def test_an_assignment_that_the_run_would_ignore_is_refused(name):
    simulation = cs.Simulation(LEARNERS, replicate=1)
    with pytest.raises(AttributeError, match=rf"Simulation\.{name} cannot be assigned.*simulation.set"):
        setattr(simulation, name, 2)
    assert (simulation.experiment.match, simulation.replicate) == (LEARNERS.match, 1)


def test_a_cell_is_chosen_by_number_or_settings():
    swept = cs.Experiment(**vars(LEARNERS) | {"sweep": {"match.noise": [0, 0.2], "game.T": [4, 5]}})
    expected = rows_of(cs.run(swept, progress=False).series, **{"match.noise": 0.2, "game.T": 4}, replicate=0)
    for cell in (2, {"match.noise": 0.2, "game.T": 4}):
        assert_same(cs.Simulation(swept, cell).finish().series, expected)
    for cell, message in [
        (None, "there are 4 to choose from"),
        ({"game.T": 4}, "there are 2 to choose from"),
        ({"game.T": 9}, r"its values are \[4, 5\]"),
        ({"match.nois": 0}, "did you mean match.noise"),
        (4, "from 0 to 3"),
    ]:
        with pytest.raises(cs.ExperimentError, match=message):
            cs.Simulation(swept, cell)


def test_a_drawn_seed_is_kept_by_reset_and_by_the_experiment():
    unseeded = cs.Experiment(**vars(LEARNERS) | {"seed": None})
    simulation = cs.Simulation(unseeded, replicate=4)
    first = simulation.finish().series
    assert simulation.reset().generation == 0
    assert_same(simulation.finish().series, first)
    assert_same(rows_of(cs.run(simulation.experiment, progress=False).series, replicate=4), first)
    assert len({cs.Simulation(unseeded).experiment.seed for _ in range(3)}) > 1


def test_the_last_generation_stays():
    simulation = cs.Simulation(LEARNERS).step(10)
    assert not simulation.finished
    last = simulation.step().measures
    assert simulation.finished
    assert (simulation.step().generation, simulation.measures, len(simulation.series)) == (11, last, 12)


def test_one_agent_is_its_row_of_the_table():
    simulation = cs.Simulation(cs.Experiment(**vars(LEARNERS) | {"population": NAMED})).step(3)
    agent, row = simulation.agent("$x^$"), simulation.agents.iloc[1]
    assert (agent.node, agent.type, agent.degree, agent.payoff) == ("$x^$", "learner", 2, row["payoff"])
    assert agent.genes == {"learning_rate": row["learner.learning_rate"]}
    assert agent.innate.loc["CD", "defect"] == row["innate"][3]
    assert agent.learned.loc["DC", "cooperate"] == row["learned"][4]
    assert not agent.innate.equals(agent.learned)
    assert simulation.agent(7).node == "7"


def test_states_are_named_with_the_own_move_first():
    experiment = cs.Experiment(**vars(LEARNERS) | {"agents": {"tft": cs.FixedStrategy()}, "evolution": None})
    chances = cs.Simulation(experiment).agent(0).innate["cooperate"]
    assert chances.to_dict() == {"CC": 1, "CD": 0, "DC": 1, "DD": 0}


def test_a_simulation_and_a_transcript_name_states_alike():
    payoffs, learner = [[0, 1, 2]] * 3, cs.QLearning(memory=1)
    # Joined by a slash, the first two actions would give the same name in either order.
    game = cs.MatrixGame(payoffs=payoffs, column_payoffs=payoffs, actions=["a", "a/a", "b"])
    experiment = cs.Experiment(game=game, population=cs.Pool(size=2), agents={"a": learner}, generations=1)
    names = cs.Simulation(experiment).agent(0).innate.index.tolist()
    assert names == cs.play(learner, learner, game=game).rounds["a.state"].cat.categories.tolist()
    assert (names[1], names[-1]) == ("first a/'a/a'", "second b/b")


def test_the_picture_colors_each_node_by_its_value():
    simulation = cs.Simulation(cs.Experiment(**vars(LEARNERS) | {"population": NAMED})).step(2)
    ax = simulation.plot("payoff", ax=detached_figure().subplots())
    ax.figure.canvas.draw()
    links, dots = ax.collections
    assert len(links.get_segments()) == 6
    assert dots.get_facecolors()[:, 1].argmax() == simulation.values("payoff").argmax()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.step(-1), "0 or more"),
        (lambda s: s.step(1.5), "whole number"),
        (lambda s: s.agent(20), "no node has the label 20"),
        (lambda s: s.plot("payof"), "did you mean payoff"),
        (lambda s: cs.Simulation(LEARNERS, replicate=-1), "replicate must be"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(cs.ExperimentError, match=message):
        mistake(cs.Simulation(LEARNERS))


def test_a_run_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("coopsim.runner.planning.budget.available_memory", lambda: 10**8)
    with pytest.raises(cs.ExperimentError, match=r"lower population\.size"):
        cs.Simulation(LEARNERS.with_settings({"population.size": 10**6}))


def test_ctrl_c_leaves_a_run_that_can_go_on():
    endless = LEARNERS.with_settings({"generations": 10**9, "record_every": 10**6})
    simulation = cs.Simulation(endless).step()
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        simulation.finish()
    reached = simulation.generation
    assert simulation.step(3).generation == reached + 3
    assert_same(simulation.agents, cs.Simulation(endless).step(reached + 3).agents)


def test_closing_ends_a_generation_under_way():
    pool = LEARNERS.with_settings({"population": cs.Pool(size=9), "match.rounds": 10**5})
    cs.Simulation(pool).step()  # compiled, so that the timer finds the engine playing
    simulation = cs.Simulation(pool.with_settings({"population.matches": 10**5}))
    threading.Timer(0.5, simulation.close).start()
    with pytest.raises(cs.RunError, match="was closed"):
        simulation.step()


def changing(**changes):
    values = {
        "population": cs.Lattice(width=4, height=4),
        "agents": {name: cs.FixedStrategy(strategy=name) for name in ("tit_for_tat", "defector")},
        "evolution": cs.Fermi(),
        "match": cs.Match(rounds=5),
        "generations": 40,
        "replicates": 1,
        "seed": 2,
    }
    return cs.Experiment(**values | changes)


def test_set_is_a_schedule_that_a_run_repeats():
    ramp = {"match.rounds": {"at": [0, 30], "values": [5, 25], "ramp": True}}
    simulation = cs.Simulation(changing(schedule=ramp)).step(19)
    assert simulation.measures["defector.share"] in (0, 1)
    simulation.set({"evolution.type_mutation_rate": 0.2, "match.rounds": 3}).step(5)
    simulation.set({"game.T": 1}).set({"game": {"T": 4}}).finish()
    assert simulation.experiment.schedule["game.T"] == cs.Timeline(at=[25], values=[4])
    assert 0 < simulation.series["defector.share"][20:].mean() < 1
    again = cs.run(simulation.experiment, progress=False).series.drop(columns="replicate")
    pd.testing.assert_frame_equal(simulation.series, again)
    assert list(simulation.reset().experiment.schedule) == ["match.rounds"]


def test_a_fork_goes_on_alone():
    simulation = cs.Simulation(changing()).step(3).set({"evolution.type_mutation_rate": 0.1})
    same, other = simulation.fork(), simulation.fork().set({"game.T": 9})
    other.finish().close()
    assert (simulation.generation, same.generation) == (3, 3)
    pd.testing.assert_frame_equal(same.finish().series, simulation.finish().series)
    assert (other.series["payoff"] == same.series["payoff"])[:4].all()
    assert (other.series["payoff"] != same.series["payoff"]).any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"match.noise": 2}, r"match\.noise"),
        ({"evolution.kind": "tournament"}, "only a number"),
        ({"evolution.update": "sync"}, "must be a finite number"),
        ({"evolution.mutation_rate": 0.1}, "would do nothing"),
        ({"game.T": 4, "game.X": 1}, "names nothing"),
    ],
)
def test_a_refused_change_leaves_the_run_as_it_was(settings, message):
    simulation = cs.Simulation(changing()).step(2)
    with pytest.raises(cs.ExperimentError, match=message):
        simulation.set(settings)
    pd.testing.assert_frame_equal(simulation.finish().series, cs.Simulation(changing()).finish().series)
    with pytest.raises(cs.ExperimentError, match="has ended"):
        simulation.set({"game.T": 4})
