import csv
import pickle
import threading

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from small_runs import assert_same, small, wait_until

import coopsim as cs
from coopsim import engine
from coopsim.results import tables
from coopsim.rules import Heritable, heritable
from coopsim.runner.execution import batches


def test_tables_hold_what_the_engine_gave():
    experiment = small(generations=10, record_every=3, snapshots=[4])
    results = cs.run(experiment)
    cell = experiment.cells()[1].experiment
    batch = engine.Batch([engine.Run(cell, 2)])
    early, first = batch.advance(5)
    snapshot = batch.agents(0)["learned"].copy()
    late, second = batch.advance(5)

    def rows(table):
        return table[(table["match.noise"] == 0.1) & (table.replicate == 2)]

    assert results.measures == engine.measure_names(cell)
    assert rows(results.series).generation.tolist() == [*early, *late]
    assert late[-1] == 9
    np.testing.assert_array_equal(rows(results.series)[results.measures], np.vstack([first[0], second[0]]))
    np.testing.assert_array_equal(rows(results.replicates)[results.measures], batch.means())
    agents = rows(results.agents)
    assert agents.generation.tolist() == [4] * 12 + [9] * 12
    np.testing.assert_array_equal(np.stack(agents.learned), np.vstack([snapshot, batch.agents(0)["learned"]]))
    np.testing.assert_array_equal(results.network({"match.noise": 0.1}, 2, 4).edges, batch.network(0).edges)
    assert results.replicates.payoff.is_unique


@pytest.mark.parametrize("workers", [2, 5])
def test_workers_change_nothing(workers):
    assert_same(cs.run(small(), workers=1), cs.run(small(), workers=workers))


def test_a_cell_alone_equals_itself_in_a_sweep():
    alone = cs.run(small(sweep={"match.noise": [0.1]}))
    assert_same(alone, cs.run(small()).select({"match.noise": 0.1}))


def test_a_folder_holds_what_memory_does(tmp_path, monkeypatch):
    cases = {
        "where": {
            "pool": {"population": cs.Pool(size=6), "agents": {"other": small().agents["learner"]}},
            "named": {"population": nx.path_graph(["a", (0, 1), "7", "=b"])},
            "numbered": {"population": nx.path_graph([5, 30, 2, 8]), "sweep": {"generations": [3, 5]}},
            "drawn": {},
        }
    }
    experiment = small(cases=cases, snapshots=[1])
    in_memory = cs.run(experiment)
    expected = in_memory.agents
    monkeypatch.setattr(tables, "_VALUES_AT_ONCE", 300)
    assert_same(in_memory, cs.run(experiment, out=tmp_path))
    loaded = cs.load(tmp_path)
    assert_same(in_memory, loaded)
    assert loaded.axes == ["where", "generations", "match.noise"]
    for table in ("series", "agents", "replicates"):
        pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / f"{table}.parquet"), getattr(loaded, table))
    assert loaded.summary["other.share"].notna().tolist() == [True] * 2 + [False] * 8
    assert list(expected[expected["where"] == "named"].node[:4]) == ["a", "(0, 1)", "7", "=b"]
    assert loaded.network(0) is None
    assert loaded.network(4).labels == [5, 30, 2, 8]
    for cell in (2, 4, 8):
        np.testing.assert_array_equal(loaded.network(cell, 1).edges, in_memory.network(cell, 1).edges)
    assert_same(loaded.select({"where": "numbered"}), in_memory.select({"where": "numbered"}))


def test_a_changing_network_is_stored_with_each_snapshot(tmp_path):
    results = cs.run(small(relinking=cs.Relinking(rate=0.5), snapshots=[2], sweep={}), out=tmp_path)
    early, last = results.network(0, 1, 2), results.network(0, 1)
    assert not np.array_equal(early.edges, last.edges)
    for network, generation in ((early, 2), (last, 7)):
        degrees = results.agents_of(0, 1, generation).degree
        assert np.bincount(network.edges.ravel()).tolist() == degrees.tolist()
    with pytest.raises(cs.ExperimentError, match=r"only \[2, 7\]"):
        results.network(0, 1, 3)


def test_names_stay_text_in_csv_and_load_unchanged(tmp_path):
    names = ["=1+1", "'=1+1", "-2", "NA", 'a,"b"\nc', "é"]
    agents = {"@me": small().agents["learner"]}
    cs.run(small(sweep={}, cases={"+axis": {name: {} for name in names}}, agents=agents), out=tmp_path)
    with (tmp_path / "summary.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header[0] == "'+axis"
    assert "'@me.share" in header
    assert [row[0] for row in rows] == ["'=1+1", "'=1+1", "'-2", *names[3:]]
    loaded = cs.load(tmp_path)
    assert loaded.summary["+axis"].tolist() == names
    assert set(loaded.agents.type) == {"@me"}


def test_a_drawn_seed_is_recorded():
    results = cs.run(small(seed=None))
    assert results.provenance["seed"] == results.experiment.seed
    assert_same(results, cs.run(small(seed=results.experiment.seed)))
    assert cs.run(small(seed=None)).experiment.seed != results.experiment.seed


def test_notices_go_to_standard_error_without_a_bar(capsys):
    graph = nx.path_graph(6)
    graph.add_nodes_from([10, 11])
    cs.run(small(population=graph))
    out, err = capsys.readouterr()
    assert out == ""
    assert "8 nodes, 5 edges" in err
    assert "isolated nodes: up to 2" in err
    assert "%" not in err
    cs.run(small(), progress=True)
    assert "6/6 runs" in capsys.readouterr().err
    cs.run(small(), progress=False)
    assert capsys.readouterr() == ("", "")


def test_ctrl_c_stops_a_run_that_would_not_end(watch):
    def fail(runs, batch):
        if runs == [(0.1, 0)]:
            wait_until(lambda: watch.generations)
            raise KeyboardInterrupt

    watch.before = fail
    one_endless_generation = cs.Pool(size=12, matches=10**8)
    with pytest.raises(KeyboardInterrupt):
        cs.run(small(replicates=1, population=one_endless_generation, match=cs.Match(rounds=1000)), workers=2)
    wait_until(lambda: not any(thread.name.startswith("coopsim-") for thread in threading.enumerate()), 20)


def test_spare_workers_help_with_a_large_run(watch, monkeypatch):
    one = small(replicates=1, sweep={})
    alone = cs.run(one, workers=2)
    monkeypatch.setattr(batches, "_AGENTS_WORTH_THREADS", 12)
    assert_same(alone, cs.run(one, workers=2))
    cs.run(small(replicates=1), workers=2)
    assert watch.threads == [1, 2, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"workers": 0}, "workers must be"),
        ({"workers": 1.5}, "workers must be"),
        ({"out": ""}, "out must be"),
        ({"scheduler": "tcp://127.0.0.1:1", "client": object()}, "not both"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(cs.ExperimentError, match=message):
        cs.run(small(), **arguments)


class Multiplying(cs.Agent):
    factor: Heritable = heritable(1.0, "Multiplies a value in each round.")

    def tables(self):
        return {"values": cs.Table(1.0)}

    def choose(self, me, state, chance):
        return 0

    def learn(self, me, step):
        me.values[step.state, 0] *= me.factor


def test_a_failure_names_its_own_cell_among_those_of_its_batch(monkeypatch):
    monkeypatch.setattr(engine, "runs_per_batch", lambda experiment: 100)
    experiment = small(agents={"a": Multiplying()}, sweep={"agents.a.factor": [0.5, 1e9, 0.25]})
    with pytest.raises(cs.RunError, match=r"^replicates 0, 1, 2 with agents.a.factor = 1000000000.0 failed"):
        cs.run(experiment, workers=1)


def test_results_can_be_sent_between_processes(tmp_path):
    experiment = small(population=nx.cycle_graph(12))
    for results in (cs.run(experiment), cs.run(experiment, out=tmp_path, report=False), cs.load(tmp_path)):
        sent = pickle.loads(pickle.dumps(results))
        assert_same(sent, results)
        assert sent.experiment == results.experiment


def test_loaded_results_never_give_the_experiment_that_replaced_theirs(tmp_path):
    cs.run(small(), out=tmp_path, report=False)
    old = cs.load(tmp_path)
    cs.run(small(seed=9), out=tmp_path, report=False, overwrite=True)
    with pytest.raises(cs.RunError, match="load them again"):
        _ = old.experiment
