"""Raising `generations` in a folder gives the tables of an unbroken run with the same burn-in."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from small_runs import assert_same, contents, flip, small, stop_at

import coopsim as cs
from coopsim.results import folder as layout
from coopsim.runner.folder import files
from coopsim.runner.planning import provenance

TWO_TYPES = {
    "match": cs.Match(rounds=1),
    "population": cs.Pool(size=10),
    "agents": {"c": cs.FixedStrategy(strategy="cooperator"), "d": cs.FixedStrategy(strategy="defector")},
    "evolution": cs.Fermi(selection_strength=0.1),
    "sweep": {},
    "replicates": 40,
}


def generation_squared(view):
    return view.generation**2


def lengthened(folder, short, long, **changes):
    cs.run(small(generations=short, **changes), out=folder, workers=2)
    return cs.run(small(generations=long, **changes), out=folder, workers=3)


def assert_same_files(folder, experiment):
    """The tables, as other programs read them."""
    unbroken = folder.with_name(f"{folder.name}-unbroken")
    assert_same(cs.load(folder), cs.run(experiment, out=unbroken))
    assert contents(folder).keys() == contents(unbroken).keys()
    for name in layout.TABLE_FILES.values():
        pd.testing.assert_frame_equal(
            *(pd.read_parquet(f / name) for f in (folder, unbroken)), check_exact=True
        )
    for name in ("summary.csv", "experiment.toml", "cells.json"):
        assert (folder / name).read_bytes() == (unbroken / name).read_bytes()


@pytest.mark.parametrize(
    "changes",
    [{}, {"record_every": 7, "snapshots": [0, 120, 298]}, {"record_every": 13, "snapshots": [299]}],
)
def test_300_generations_lengthened_to_400(tmp_path, watch, capsys, changes):
    cs.run(small(generations=300, **changes), out=tmp_path / "a")
    size, watch.generations = (tmp_path / "a" / layout.LAST_STATES).stat().st_size, 0
    cs.run(small(generations=400, **changes), out=tmp_path / "a", workers=3)
    assert watch.generations == 6 * 101
    said = capsys.readouterr().err
    assert "burn_in stays 150" in said and "lengthening 6 runs from 300 generations" in said
    assert (tmp_path / "a" / layout.LAST_STATES).stat().st_size < 1.7 * size  # The shorter ones are gone.
    assert_same_files(tmp_path / "a", small(generations=400, burn_in=150, **changes))
    watch.runs.clear()
    assert cs.run(small(generations=400, **changes), out=tmp_path / "a").experiment.burn_in == 150
    assert watch.runs == []


@pytest.mark.parametrize(
    "changes",
    [
        {"relinking": cs.Relinking(), "snapshots": [2]},
        {"schedule": {"match.noise": {"at": [0, 3, 6], "values": [0.01, 0.2, 0.1]}}, "sweep": {}},
        {"measures": {"squared": generation_squared}, "record_every": 4},
        {"sweep": {"agents.learner.initial_values": [cs.Gene(0, 5), cs.Gene(0, 5, bits=4)]}},
    ],
)
def test_other_kinds_of_run(tmp_path, changes):
    lengthened(tmp_path / "a", 7, 12, **changes)
    assert_same_files(tmp_path / "a", small(generations=12, burn_in=3, **changes))


@pytest.mark.parametrize("stop", [None, {"fixation": True}])
def test_runs_that_have_stopped_or_rest(tmp_path, watch, stop):
    changes = TWO_TYPES | {"stop": stop, "record_every": 3, "snapshots": [4]}
    short = cs.run(small(generations=11, **changes), out=tmp_path / "a")
    stopped_at = short.replicates.get("stopped_at")
    is_over = short.series.query("generation <= 9").groupby("replicate")["c.share"].last().isin([0, 1])
    assert 0 < is_over.sum() < 40
    watch.runs.clear()
    cs.run(small(generations=30, **changes), out=tmp_path / "a")
    if stop:
        assert (stopped_at > 9).any(), "some run must stop in the last generation"
        assert len(watch.runs) == 40 - (stopped_at <= 9).sum()
    assert_same_files(tmp_path / "a", small(generations=30, burn_in=5, **changes))


@pytest.mark.parametrize("left_out", ["agents", "series"])
def test_a_folder_that_leaves_a_table_out(tmp_path, left_out):
    results = lengthened(tmp_path, 7, 12, output={left_out: False})
    assert results.replicates.equals(cs.run(small(generations=12, burn_in=3)).replicates)


def test_runs_that_had_a_start(tmp_path):
    first = cs.run(small(replicates=2))
    results = lengthened(tmp_path, 7, 12, start=first)
    assert_same(results, cs.run(small(generations=12, burn_in=3, start=first)))


def test_more_of_everything_at_once_and_then_again(tmp_path):
    cs.run(small(generations=1), out=tmp_path / "a")
    cs.run(small(generations=6), out=tmp_path / "a")
    more = {"replicates": 4, "sweep": {"match.noise": [0.2, 0.01, 0.1]}, "snapshots": [5, 8]}
    cs.run(small(generations=12, **more), out=tmp_path / "a")
    assert_same_files(tmp_path / "a", small(generations=12, burn_in=0, **more))


def test_an_unfinished_folder_loses_neither_runs_nor_checkpoints(
    tmp_path, watch, single_runs, checkpoint_always
):
    stop_at(watch, (0.1, 0), generation=5)
    with pytest.raises(KeyboardInterrupt):
        cs.run(small(), out=tmp_path / "a", workers=1)
    watch.generations = 0
    cs.run(small(generations=12), out=tmp_path / "a")
    assert watch.generations == 3 * 5 + (12 - 5) + 2 * 12
    assert_same_files(tmp_path / "a", small(generations=12, burn_in=4))


def test_the_shorter_runs_stay_the_results_until_all_are_longer(
    tmp_path, watch, single_runs, checkpoint_always
):
    short = cs.run(small())
    cs.run(small(), out=tmp_path / "a")
    stop_at(watch, (0.1, 0), generation=10)
    with pytest.raises(KeyboardInterrupt, match=r"3 of 6 runs are saved.*gives the shorter runs"):
        cs.run(small(generations=12), out=tmp_path / "a", workers=1)
    assert_same(cs.load(tmp_path / "a"), short)
    assert_same(cs.run(small(), out=tmp_path / "a"), short)
    with pytest.raises(cs.ExperimentError, match=r"(?s)generations was 12 and is now 10.*being lengthened"):
        cs.run(small(generations=10), out=tmp_path / "a")
    watch.generations = 0
    cs.run(small(generations=15), out=tmp_path / "a")
    assert watch.generations == 3 * (15 - 11) + (15 - 10) + 2 * (15 - 7)
    assert_same_files(tmp_path / "a", small(generations=15, burn_in=4))


def what_counts(folder):
    """Partial files and the time taken make no difference to what a folder holds."""
    return frozenset(
        item for item in contents(folder).items() if not re.search("partial|provenance", item[0])
    )


def test_a_kill_at_any_write_loses_nothing(tmp_path, monkeypatch, watch):
    """A copy of the folder is what a kill would have left. One is taken before each file is put in place."""
    short, long = cs.run(small()), cs.run(small(generations=12, burn_in=4))
    cs.run(small(), out=tmp_path / "a")
    copies = []

    def after_a_copy(change):
        def changed(path, *arguments, **options):
            copies.append(shutil.copytree(tmp_path / "a", tmp_path / str(len(copies))))
            return change(path, *arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, after_a_copy(getattr(Path, name)))
        cs.run(small(generations=12), out=tmp_path / "a", workers=1)
    lengths = set()
    for copy in {what_counts(copy): copy for copy in copies}.values():
        lengths.add(length := cs.load(copy).series.generation.max() + 1)
        assert_same(cs.load(copy), short if length == 8 else long)
        watch.generations = 0
        assert_same(cs.run(small(generations=12), out=copy), long)
        assert watch.generations <= (6 * 5 if length == 8 else 0)
    assert lengths == {8, 12}


@pytest.mark.parametrize("fault", ["removed", "damaged", "other code"])
def test_runs_with_no_usable_state_start_again(tmp_path, watch, monkeypatch, capsys, fault):
    with monkeypatch.context() as patch:
        if fault == "other code":
            patch.setattr(provenance, "code_hashes", lambda: {"engine": "before an edit"})
        cs.run(small(), out=tmp_path, workers=1)
    if fault == "removed":
        (tmp_path / layout.LAST_STATES).unlink()
    if fault == "damaged":
        flip(tmp_path / layout.LAST_STATES, 2000)
    watch.generations = 0
    results = cs.run(small(generations=12), out=tmp_path)
    assert watch.generations == 6 * 12 and "no last state" in capsys.readouterr().err
    assert_same(results, cs.run(small(generations=12, burn_in=4)))


def test_a_run_that_fails_later_leaves_the_shorter_results(tmp_path, watch):
    def fail(runs, batch):
        if (0.1, 1) in runs and batch.generation >= 7:
            raise cs.RunError("it went wrong")

    short = cs.run(small(), out=tmp_path).series
    watch.before = fail
    with pytest.raises(cs.RunError, match=r"replicate 1 with .* failed") as caught:
        cs.run(small(generations=12), out=tmp_path)
    assert len(caught.value.results.replicates) == 5
    assert cs.load(tmp_path).series.equals(short)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"burn_in": 2}, r"(?s)burn_in was 4 and is now 2.*keep their burn_in"),
        ({"snapshots": [3]}, "snapshots was"),
        ({"replicates": 2}, "replicates was 3"),
        ({"record_every": 2}, "record_every was 1"),
        ({"generations": 7}, "generations was 8 and is now 7"),
    ],
)
def test_any_other_change_is_refused(tmp_path, changes, message):
    cs.run(small(), out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(cs.ExperimentError, match=message):
        cs.run(small(**{"generations": 12} | changes), out=tmp_path)
    assert contents(tmp_path) == before


def test_a_folder_of_format_1_is_refused_with_what_it_lacks(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "results/format_1", tmp_path / "old")
    before = contents(folder)
    with pytest.raises(cs.ExperimentError, match="format 1, which has no last states"):
        cs.run(cs.load(folder).experiment.with_settings({"generations": 1000}), out=folder)
    assert contents(folder) == before | {files.LOCK: b""}
