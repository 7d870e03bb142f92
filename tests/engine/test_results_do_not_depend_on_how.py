"""Lanes, threads, batches, chunks and checkpoints change no bit of any result."""

import itertools

import numpy as np
import pytest
from generated import RULES, SETUPS, draw_experiment, draw_relatives
from twins import batch_of

import coopsim as cs
from coopsim import engine
from coopsim.engine.kernels import threads
from coopsim.engine.match import settings

WIDTHS = (1, 4, 8, 16, 32)


def outcomes(batch, chunks=(10**9,)):
    """All that each run gives from here to its end."""
    pieces, chunks = [], itertools.cycle(chunks)
    while batch.generation < batch.runs[0].experiment.generations:
        pieces.append(batch.advance(next(chunks)))
    generations, series = np.concatenate([g for g, _ in pieces]), np.hstack([r for _, r in pieces])
    return [
        {"generations": generations, "series": series[index], "means": batch.means()[index]}
        | {"edges": getattr(batch.network(index), "edges", None)}
        | batch.agents(index)
        for index in range(len(batch.runs))
    ]


def assert_same(found, expected, experiment):
    np.testing.assert_equal(found, expected, err_msg=repr(experiment))


def _assert_width_changes_nothing(setup, lanes):
    for rule in ("tournament", "fermi async"):
        experiment = draw_experiment(SETUPS[setup], rule, 0)
        wide = outcomes(batch_of(experiment, 21, lanes=lanes))
        assert_same(wide, outcomes(batch_of(experiment, 21)), experiment)


@pytest.mark.parametrize(
    ("setup", "lanes"),
    [("sarsa", 1), ("sarsa", 4), ("traces", 1), ("groups", 1), ("three_actions", 4)],
)
def test_lane_width(setup, lanes):
    _assert_width_changes_nothing(setup, lanes)


@pytest.mark.slow
@pytest.mark.parametrize("lanes", WIDTHS)
@pytest.mark.parametrize("setup", SETUPS)
def test_lane_width_of_every_kernel(setup, lanes):
    _assert_width_changes_nothing(setup, lanes)


def test_kernels_for_runs_beyond_the_cache(monkeypatch):
    experiment = draw_experiment(SETUPS["sarsa"], "tournament", 0)
    usual = outcomes(batch_of(experiment, 21))
    monkeypatch.setattr(settings, "BEYOND_THE_CACHE", 0)
    assert_same(outcomes(batch_of(experiment, 21)), usual, experiment)


def test_the_plan_follows_a_network_file_that_was_edited(tmp_path):
    path = tmp_path / "ring.txt"
    for size in (4, 40):
        path.write_text("".join(f"{node} {(node + 1) % size}\n" for node in range(size)))
        experiment = cs.Experiment(population=cs.NetworkFile(path), agents={"a": cs.FixedStrategy()}, seed=0)
        assert engine.plan_of(experiment).size == experiment.population.node_count == size


def test_the_plan_follows_the_order_of_the_types():
    agents = {"a": cs.FixedStrategy(), "b": cs.Sarsa()}
    for names in ("ab", "ba"):
        experiment = cs.Experiment(agents={name: agents[name] for name in names}, seed=0)
        shares = [name for name in engine.measure_names(experiment) if name.endswith(".share")]
        assert shares == [f"{name}.share" for name in names]


LARGE = {
    "pool": ("sarsa", {"population": cs.Pool(size=3001, matches=2), "match.rounds": 200}),
    "network": ("sarsa", {"population": cs.Lattice(width=60, height=60), "match.rounds": 500}),
    "random_lengths": ("traces", {"population": cs.Pool(size=3000), "match.stop_probability": 0.002}),
    "groups": ("groups", {"population": cs.Pool(size=100_001, matches=1), "match.stop_probability": 0.5}),
}


@pytest.mark.parametrize("case", LARGE)
def test_threads(case, monkeypatch):
    setup, settings = LARGE[case]
    small = draw_experiment(SETUPS[setup], "tournament", 0)
    even = {f"agents.type0.{key}": None for key in ("count", "nodes")}
    experiment = small.with_settings(settings | even | {"generations": 2, "burn_in": 0})
    shared_out, submit = [], threads.ThreadPoolExecutor.submit
    monkeypatch.setattr(
        threads.ThreadPoolExecutor, "submit", lambda *args: shared_out.append(1) or submit(*args)
    )
    assert_same(outcomes(batch_of(experiment, threads=3)), outcomes(batch_of(experiment)), experiment)
    assert shared_out, "the run was too small to be split"


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("setup", SETUPS)
def test_chunks_and_checkpoints(setup, rule):
    experiment = draw_experiment(SETUPS[setup], rule, 1).with_settings({"generations": 8})
    whole = outcomes(batch_of(experiment, 3))
    assert_same(outcomes(batch_of(experiment, 3), chunks=(1, 0, 4, 2)), whole, experiment)

    stopped, resumed = batch_of(experiment, 3), batch_of(experiment, 3)
    done = len(stopped.advance(3)[0])
    resumed.restore({name: array.copy() for name, array in stopped.state().items()})
    assert_same(resumed.agents(2), stopped.agents(2), experiment)
    rest = [run | {key: run[key][done:] for key in ("generations", "series")} for run in whole]
    assert_same(outcomes(resumed), rest, experiment)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("setup", SETUPS)
def test_a_run_alone_or_among_other_cells(setup, rule):
    cells = draw_relatives(SETUPS[setup], rule, 3)
    assert len({engine.batch_key(cell) for cell in cells}) == 1
    runs = [engine.Run(cell, replicate) for replicate in (5, 0) for cell in cells]
    for run, together in zip(runs, outcomes(engine.Batch(runs)), strict=True):
        assert_same(together, outcomes(engine.Batch([run]))[0], run)


def test_runs_whose_events_compare_unequal_numbers_of_agents():
    """One run then waits for the other, and must draw no random number meanwhile."""
    uneven = {"population": cs.ScaleFree(size=12, degree=2, mixing=0.5)}
    experiment = draw_experiment(SETUPS["sarsa"], "death_birth", 0).with_settings(uneven)
    assert_same(outcomes(batch_of(experiment, 4))[0], outcomes(batch_of(experiment))[0], experiment)


def test_replicates_and_seeds_differ():
    experiment = draw_experiment(SETUPS["sarsa"], "tournament", 0).with_settings({"match.noise": 0.2})
    runs = [
        engine.Run(experiment.with_settings({"seed": seed}), replicate)
        for seed, replicate in itertools.product(range(3), repeat=2)
    ]
    assert len({run["series"].tobytes() for run in outcomes(engine.Batch(runs))}) == len(runs)
