"""Schedules and starts through the runner: folders, resuming, and what is refused."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from small_runs import assert_same, small

import coopsim as cs
from coopsim import engine
from coopsim.runner.planning.starts import StartReader

FORMAT_1 = Path(__file__).parents[1] / "results" / "format_1"
STEP = {"game.T": {"at": [3], "values": [9]}}


def run(experiment, **options):
    return cs.run(experiment, progress=False, **options)


def variables(agents):
    return [name for name in agents if name.startswith("learner.") or name in ("innate", "learned", "type")]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starts") / "first"
    return run(small(snapshots=[2]), out=folder, report=False)


def founded(experiment, cell=0, replicate=0):
    """The batch before it has played."""
    return engine.Batch([engine.Run(StartReader(experiment).read(experiment.cells()[cell]), replicate)])


def test_a_schedule_that_changes_nothing_changes_no_bit():
    same = {"game.T": {"at": [0, 5], "values": [5, 5], "ramp": True}}
    assert_same(run(small(schedule=same)), run(small()))


def test_carrying_runs_over_a_change_loses_nothing():
    """The values differ by less than single precision holds, so agents are rewritten with what they had."""
    tiny = {"agents.learner.epsilon": {"at": [2, 7], "values": [0.1, 0.1 + 1e-13], "ramp": True}}
    for table in ("series", "agents"):
        pd.testing.assert_frame_equal(getattr(run(small(schedule=tiny)), table), getattr(run(small()), table))


def test_a_change_shows_from_its_generation_and_widens_the_bounds():
    changed, steady = run(small(schedule=STEP)), run(small())
    differs = changed.series["payoff"] != steady.series["payoff"]
    assert differs.groupby(changed.series["generation"]).any().tolist() == [False] * 3 + [True] * 5
    assert changed.stored_cell(0).bounds["payoff"] == [0, 9]


@pytest.mark.parametrize("generation", [2, 3, 4])
def test_a_scheduled_batch_goes_on_from_a_checkpoint(generation):
    schedule = STEP | {"match.rounds": {"at": [3], "values": [4]}}
    runs = [engine.Run(small(schedule=schedule).cells()[0].experiment, 0)]
    whole, resumed = engine.Batch(runs), engine.Batch(runs)
    whole.advance(generation)
    resumed.restore(whole.state())
    np.testing.assert_equal(resumed.advance(8), whole.advance(8))


@pytest.mark.parametrize("generation", [None, 2])
def test_a_population_that_is_started_again_has_every_variable_and_link(first, generation):
    experiment = small(start=cs.Start(first.folder, generation=generation), seed=7, replicates=4)
    for cell, replicate in [(0, 0), (1, 2), (1, 3)]:
        batch, stored = founded(experiment, cell, replicate), first.agents_of(cell, replicate % 3, generation)
        assert {"learner.learning_rate", "learner.initial_values"} < set(variables(stored))
        for name in variables(stored):
            np.testing.assert_equal(batch.agents(0)[name], np.array(stored[name].tolist()))
        np.testing.assert_equal(batch.network(0).edges, first.network(cell, replicate % 3).edges)


def test_a_decayed_exploration_rate_goes_on_decaying():
    agents = {"learner": cs.QLearning(epsilon=0.5, epsilon_decay=0.99)}
    pair = cs.Experiment(
        agents=agents, population=cs.Pool(size=2, matches=1), generations=1, replicates=1, seed=1
    )
    again = run(pair.with_settings({"start": run(pair)}))
    assert again.agents["learner.exploration"].tolist() == pytest.approx([0.5 * 0.99**200] * 2, rel=1e-5)


def test_the_same_seed_does_not_replay_the_same_luck():
    """Otherwise the lineages that drift favoured once would be favoured again."""
    experiment = small(sweep={}, population=cs.Pool(size=12))
    results = run(experiment)
    seeds = [
        founded(small(sweep={}, population=cs.Pool(size=12), start=start)).store["seed"][0]
        for start in (results, run(experiment.with_settings({"start": results})))
    ]
    assert len({experiment.seed, *seeds}) == 3


def test_a_folder_results_and_a_table_start_alike(first):
    wanted = run(small(start=first.folder))
    assert_same(run(small(start=first)), wanted)
    # A table has no links, but the same seed draws the same networks.
    assert_same(run(small(start=first.agents.sample(frac=1, random_state=0))), wanted)
    alone = cs.Simulation(small(start=first), {"match.noise": 0.1}, replicate=1).finish()
    np.testing.assert_equal(alone.values("payoff"), wanted.agents_of(1, 1)["payoff"].to_numpy())


def test_a_folder_keeps_its_start(first, tmp_path):
    source, out = shutil.copytree(first.folder, tmp_path / "source"), tmp_path / "second"
    (tmp_path / "second.toml").write_text('start = "source"\n' + small().to_toml())
    wanted = run(tmp_path / "second.toml", out=out)
    assert_same(run(tmp_path / "second.toml", out=out), wanted)
    shutil.rmtree(source)
    assert_same(run(out / "experiment.toml"), wanted)
    assert (
        len(run(cs.Experiment.from_file(out / "experiment.toml", {"replicates": 4}), out=out).replicates) == 8
    )
    run(small(seed=3), out=source)
    with pytest.raises(cs.ExperimentError, match="the input source has changed"):
        run(cs.Experiment.from_file(tmp_path / "second.toml", {"replicates": 4}), out=out)


def test_starts_can_be_swept(first, tmp_path):
    sweep = {"start.generation": [2, 7], "start.cell": [0, 1]}
    results = run(small(start=first, sweep=sweep), out=tmp_path / "swept")
    assert results.summary["payoff"].nunique() == 4
    assert_same(run(tmp_path / "swept" / "experiment.toml"), results)


def test_a_table_may_give_only_types_and_some_genes():
    agents = small().agents["learner"]
    table = pd.DataFrame({"node": range(11, -1, -1), "type": ["b"] * 2 + ["learner"] * 10})
    table["learner.learning_rate"] = [None] * 3 + [0.25] * 9
    found = founded(small(start=table, agents={"learner": agents, "b": agents})).agents(0)
    assert found["type"].tolist() == ["learner"] * 10 + ["b"] * 2
    assert (found["learner.learning_rate"][:10] == 0.25).tolist() == [True] * 9 + [False]


def test_a_number_replaces_a_gene_and_other_links_can_be_asked_for(first):
    changes = {
        "agents": {"learner": cs.Sarsa(learning_rate=0, initial_values=0)},
        "population": cs.Pool(size=12),
    }
    frozen = run(small(start=cs.Start(first, links=False), **changes, evolution=None))
    np.testing.assert_equal(
        frozen.agents_of(1, 2)["learned"].tolist(), first.agents_of(1, 2)["learned"].tolist()
    )


def with_learner(**keys):
    return {"agents": {"learner": cs.Sarsa(**{"learning_rate": 0.1, "initial_values": 0} | keys)}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sweep": {}}, "2 cells to choose from"),
        ({"population": cs.Pool(size=10)}, "12 agents, and population has 10"),
        ({"population": cs.Pool(size=12)}, r"start\.links = false"),
        ({"population": cs.SmallWorld(size=12, degree=6)}, r"start\.links = false"),
        ({"agents": {"student": cs.Sarsa()}}, "type 'learner', which `agents` lacks"),
        ({"agents": {"learner": cs.Sarsa()}}, "each have their own; make it a gene"),
        (with_learner(memory=2), "has 8 values .* needs 32"),
        (with_learner(learning_rate=cs.Gene(0, 0.001)), "the gene goes from 0 to 0.001"),
        ({"agents": {**small().agents, "new": cs.Sarsa(count=1)}}, r"start\.add"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(first, changes, message):
    with pytest.raises(cs.ExperimentError, match=message):
        cs.estimate(small(start=first.folder, **changes))


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (lambda first: cs.Start(first, generation=3), r"no agents of generation 3, only of \[2, 7\]"),
        (lambda first: cs.Start(first, add={"mutant": 1}), r"start\.add\.mutant: no type"),
        (lambda first: cs.Start(first, add={"learner": 13}), "adds 13 agents"),
        (lambda first: cs.Start(first, cell=5), "there is no cell 5"),
        (lambda first: first.folder / "nowhere", "not a folder of results"),
        (lambda first: first.folder / "summary.csv", "not a folder of results"),
        (lambda first: 5, "must be a folder of results"),
        (lambda first: first.agents.drop(columns="type"), "need a column `type`"),
        (lambda first: first.agents.drop(columns="match.noise"), "each once"),
        (lambda first: first.agents.assign(**{"learner.lerning_rate": 1}), "no gene or table"),
        (lambda first: first.agents.assign(learned="high"), "must hold numbers"),
    ],
)
def test_a_mistaken_start_is_named(first, start, message):
    with pytest.raises(cs.ExperimentError, match=message):
        cs.estimate(small(start=start(first)))


def test_a_swept_share_is_refused_beside_a_start(first):
    with pytest.raises(cs.ExperimentError, match="start says where each type is"):
        small(start=first, sweep={"agents.learner.share": [0.5, 1]})


def test_format_1_serves_as_a_start():
    old = cs.load(FORMAT_1)
    cell = old.experiment.cells()[0].experiment
    stored = old.agents_of(0, 0)
    found = founded(cell.with_settings({"format": 2, "start": cs.Start(old, cell=0)})).agents(0)
    assert found["type"].tolist() == stored["type"].tolist()
    for values, wanted in zip(found["learned"], stored["learned"], strict=True):
        np.testing.assert_equal(values[: len(wanted)], wanted)


def test_format_1_is_refused_with_what_it_lacks():
    with pytest.raises(cs.ExperimentError, match=r"lacks learner\.exploration, which results of format 1"):
        cs.estimate(
            cs.Experiment.from_file(
                FORMAT_1.with_name("format_1_decay") / "experiment.toml",
                {"start": FORMAT_1.with_name("format_1_decay")},
            )
        )
