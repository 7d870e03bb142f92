import re
from functools import cache

import pandas as pd
import pytest
from small_runs import assert_same, fragile, small

import coopsim as cs
from coopsim import engine
from coopsim.runner.execution.failures import TRIAL_RUNS


def failure(experiment, **options):
    with pytest.raises(cs.RunError) as caught:
        cs.run(experiment, **options)
    return caught.value


@cache
def failing_alone(limit):
    experiment, failing = fragile(limit), []
    for replicate in range(experiment.replicates):
        try:
            engine.Batch([engine.Run(experiment, replicate)]).advance(experiment.generations)
        except cs.RunError:
            failing.append(replicate)
    return failing


@pytest.mark.parametrize(
    ("limit", "workers", "has_folder"),
    [(0.998, 1, True), (0.998, 3, False), (0.95, 1, False), (0.95, 3, True)],
)
def test_the_other_runs_finish_with_the_results_that_they_would_have_had(
    tmp_path, limit, workers, has_folder
):
    failing, whole = failing_alone(limit), cs.run(fragile(2))
    assert 0 < len(failing) < 90
    error = failure(fragile(limit), workers=workers, out=tmp_path if has_folder else None)
    assert re.match(
        f"replicates? {', '.join(map(str, failing[:20]))}.* failed: .*small_runs.py, line", str(error)
    )
    for kept in (error.results, cs.load(tmp_path)) if has_folder else (error.results,):
        assert kept.missing.replicate.tolist() == failing
        for name in ("replicates", "series", "agents"):
            expected = getattr(whole, name).query("replicate not in @failing").reset_index(drop=True)
            pd.testing.assert_frame_equal(getattr(kept, name), expected, check_exact=True)


def test_running_again_plays_only_the_failed_runs(tmp_path, watch, checkpoint_always):
    first = failure(fragile(0.998), out=tmp_path)
    failing = first.results.missing.replicate.tolist()
    assert f"{100 - len(failing)} of 100 runs are saved" in str(first)
    assert [path.name for path in (tmp_path / "unfinished").iterdir()] == ["runs.bin"]
    watch.runs.clear()
    assert str(failure(fragile(0.998), out=tmp_path)) == str(first)
    assert {replicate for _, replicate in watch.runs} == set(failing)


def test_a_gap_in_an_extended_folder_shifts_no_replicate(tmp_path, watch):
    def fail(runs, batch):
        if (0.01, 3) in runs:
            raise ZeroDivisionError("no luck")

    whole = cs.run(small(replicates=6))
    cs.run(small(replicates=2), out=tmp_path)
    watch.before = fail
    error = failure(small(replicates=6), out=tmp_path, workers=1)
    assert str(error).startswith("replicate 3 with match.noise = 0.01 failed: ZeroDivisionError('no luck')")
    assert isinstance(error.__cause__, ZeroDivisionError)
    pd.testing.assert_frame_equal(
        cs.load(tmp_path).replicates, whole.replicates.drop(3).reset_index(drop=True)
    )
    watch.before = lambda runs, batch: None
    watch.runs.clear()
    assert_same(cs.run(small(replicates=6), out=tmp_path), whole)
    assert watch.runs == [(0.01, 3)]


def test_a_network_that_cannot_be_built_loses_no_other_run(monkeypatch):
    build = cs.SmallWorld.build
    monkeypatch.setattr(
        cs.SmallWorld, "build", lambda self, seed, n: 1 / 0 if n == 1 else build(self, seed, n)
    )
    assert failure(small()).results.missing.replicate.tolist() == [1, 1]


def test_a_run_that_is_short_of_memory_keeps_its_checkpoint(tmp_path, watch, single_runs, checkpoint_always):
    def fail(runs, batch):
        if runs == [(0.1, 1)] and batch.generation == 5:
            raise MemoryError

    watch.before = fail
    assert "out of memory" in str(failure(small(), out=tmp_path))
    watch.before, watch.generations = lambda runs, batch: None, 0
    assert cs.run(small(), out=tmp_path).missing.empty
    assert watch.generations == 3


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    "changes",
    [{"replicates": 4000}, {"replicates": 20, "sweep": {"match.noise": [n / 500 for n in range(1, 201)]}}],
)
def test_a_rule_that_always_fails_is_soon_given_up(watch, single_runs, workers, changes):
    error = failure(fragile(0, **changes), workers=workers)
    assert str(error).endswith("No run has finished, so the rest were not played.")
    # Each worker may have started a few more by the time that a failure is heard of.
    assert TRIAL_RUNS <= len(watch.runs) <= 2 * (TRIAL_RUNS + 4 * workers)


def test_in_large_batches_too_it_is_soon_given_up(watch):
    failure(fragile(0, replicates=20, sweep={"match.noise": [n / 500 for n in range(1, 201)]}), workers=1)
    assert len(watch.threads) <= 5 * TRIAL_RUNS


def test_cells_that_always_fail_are_given_up_and_lose_no_other():
    error = failure(fragile(2, replicates=200, sweep={"agents.a.limit": [0, 1e-9, 1e-8, 2]}), workers=1)
    assert error.results.replicates["agents.a.limit"].tolist() == [2] * 200
    assert f"In 3 cells the first {TRIAL_RUNS} runs all failed" in str(error)


def test_the_first_failure_is_told_at_once(capsys):
    failure(fragile(0.998), workers=1)
    assert re.search(r"replicate \d+ failed: .*\nThe other runs go on", capsys.readouterr().err)
