"""Overwriting and extending lose neither results nor a user's files."""

import itertools
import os
import shutil

import networkx as nx
import pandas as pd
import pytest
from small_runs import assert_same, contents, fragile, small, stop_at

import coopsim as cs
from coopsim import engine
from coopsim.viz.report import write_report


def broken(*_, **__):
    raise ZeroDivisionError


@pytest.mark.parametrize(
    "fault", [(engine.batch, "Store"), (cs.SmallWorld, "build"), (engine.Batch, "advance"), None]
)
def test_a_run_that_cannot_start_overwrites_nothing(tmp_path, monkeypatch, fault):
    cs.run(small(population=nx.path_graph(6)), out=tmp_path)
    before = contents(tmp_path)
    if fault:
        monkeypatch.setattr(*fault, broken)
    with pytest.raises(cs.RunError, match=r"The earlier results in .* are untouched"):
        cs.run(small(seed=1) if fault else fragile(0), out=tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_an_input_that_has_changed_since_it_was_read_overwrites_nothing(tmp_path):
    cs.run(small(), out=tmp_path / "out")
    before = contents(tmp_path / "out")
    (file := tmp_path / "friends.txt").write_text("ann bob\nbob cy\n")
    experiment = small(population=cs.NetworkFile(file))
    file.write_text("ann cy\n")
    with pytest.raises(cs.ExperimentError, match="has changed since"):
        cs.run(experiment, out=tmp_path / "out", overwrite=True)
    assert contents(tmp_path / "out") == before


def test_overwriting_restores_no_old_checkpoint_and_saves_its_own(tmp_path, watch, checkpoint_always):
    for overwrite, generation in ((False, 6), (True, 2)):
        watch.generations = 0
        stop_at(watch, (0.1, 0), generation)
        with pytest.raises(KeyboardInterrupt) as caught:
            cs.run(small(), out=tmp_path, workers=1, overwrite=overwrite)
        assert watch.generations == 6 * generation
    assert str(caught.value).endswith("without overwrite.")
    assert cs.run(small(), out=tmp_path).missing.empty
    assert watch.generations == 6 * 8


class Crash(BaseException):
    pass


@pytest.mark.parametrize("overwrite", [True, False])
def test_a_crash_at_any_step_leaves_a_sound_folder(tmp_path, monkeypatch, overwrite):
    """From the crash on, no file is renamed or removed, so nothing can tidy up."""
    old = small(replicates=2, population=nx.path_graph(6))
    new = small(seed=1, population=nx.path_graph(5)) if overwrite else old.with_settings({"replicates": 3})
    known = [cs.run(old, out=tmp_path / "old"), cs.run(new, out=tmp_path / "new")]

    def crashing(action):
        def act(path, *arguments, **options):
            if os.path.lexists(path) and next(steps) >= last:
                raise Crash
            return action(path, *arguments, **options)

        return act

    for last in itertools.count():
        folder, steps = shutil.copytree(tmp_path / "old", tmp_path / str(last)), itertools.count()
        with monkeypatch.context() as patch:
            for name in ("replace", "unlink", "rmdir"):
                patch.setattr(os, name, crashing(getattr(os, name)))
            patch.setattr("filelock.FileLock.acquire", lambda lock: None)
            try:
                cs.run(new, out=folder, overwrite=overwrite, workers=1)
                break
            except Crash:
                pass
        left = cs.load(folder)
        if len(left.replicates) or not overwrite:
            [expected] = [whole for whole in known if len(whole.replicates) == len(left.replicates)]
            assert_same(left, expected)
            assert left.experiment.seed == expected.experiment.seed
        cs.run(new, out=folder, overwrite=overwrite)
        assert_same(cs.load(folder), known[1])
        assert not (folder / "kept").exists()
    assert last > 10


CHANGES = [{"experiment": small(replicates=4)}, {"experiment": small(seed=1), "overwrite": True}]


@pytest.mark.parametrize("change", CHANGES, ids=["extended", "overwritten"])
def test_a_users_own_files_stay_where_they_are(tmp_path, change):
    own = dict.fromkeys(("claims.csv", "checks.csv", "figures/a.png", "unfinished/notes.txt"), b"mine")
    for name, data in own.items():
        if name.startswith("unfinished"):
            cs.run(small(), out=tmp_path)
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    cs.run(out=tmp_path, **change)
    assert own.items() <= contents(tmp_path).items()


@pytest.mark.parametrize("change", CHANGES, ids=["extended", "overwritten"])
@pytest.mark.parametrize(
    "name", ["summary.csv", "experiment.toml", "report.html", "report-contents.json", "reproduction.json"]
)
def test_a_users_file_whose_name_is_needed_is_kept(tmp_path, capsys, change, name):
    cs.run(small(), out=tmp_path)
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept" / name).write_text("kept earlier")
    (tmp_path / name).write_text("mine")
    cs.run(out=tmp_path, **change)
    second = f"kept/{name.replace('.', '-2.')}"
    kept = {path: data for path, data in contents(tmp_path).items() if path.startswith("kept/")}
    assert kept == {f"kept/{name}": b"kept earlier", second: b"mine"}
    assert f"moved to {tmp_path / second}" in capsys.readouterr().err
    assert len(pd.read_csv(tmp_path / "summary.csv")) == 2


def test_overwriting_keeps_a_table_and_an_input_that_a_user_changed(tmp_path):
    cs.run(small(population=nx.path_graph(6)), out=tmp_path)
    table, [network] = tmp_path / "series.parquet", tmp_path.glob("inputs/*/*")
    pd.read_parquet(table).assign(mine=1).to_parquet(table)
    network.write_text("mine")
    cs.run(small(), out=tmp_path, overwrite=True)
    assert "mine" in pd.read_parquet(tmp_path / "kept/series.parquet")
    assert network.read_text() == "mine"


@pytest.mark.parametrize("change", CHANGES, ids=["extended", "overwritten"])
def test_what_coopsim_drew_from_the_old_results_goes(tmp_path, change):
    write_report(cs.run(small(), out=tmp_path), tmp_path / "report.html", title="Old", figures={})
    cs.run(out=tmp_path, **change)
    assert not [name for name in contents(tmp_path) if "report" in name]
