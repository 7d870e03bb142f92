"""format_1/ was written once and must never be made again: every later release has to open it as it is.

It was finished with two replicates, and then stopped while a third was being added.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import coopsim as cs

STORED = Path(__file__).parent / "format_1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "results")


def test_format_1_opens():
    results = cs.load(STORED)
    assert results.axes == ["where"]
    assert results.missing.to_dict("list") == {"where": ["drawn"], "replicate": [2]}
    assert results.replicates.payoff.tolist() == pytest.approx([2.4, 1.175, 2.54375, 2.4652778, 2.0875])
    assert results.summary.payoff.tolist() == pytest.approx([2.0395833, 2.2763889])
    assert results.series.generation.tolist() == [0, 2, 3] * 5
    assert results.series.cooperation[:3].tolist() == pytest.approx([41 / 60, 41 / 60, 0.6])
    assert len(results.agents) == 48
    assert results.agents.learned.iloc[-1][:2] == pytest.approx([3.90477991, 8.75495911])
    assert results.network({"where": "=named"}, 2).labels == ["ann", "bob", "cy", "di"]
    assert results.network({"where": "drawn"}, 1).edges.tolist() == [[n, (n + 1) % 6] for n in range(6)]
    assert results.experiment.replicates == 3
    assert results.provenance["format"] == 1


def test_loading_needs_neither_the_engine_nor_the_users_rules(folder):
    file = folder / "experiment.toml"
    file.write_text(file.read_text().replace('"sarsa"', '"a_rule_not_imported"'))
    script = (
        "import sys, coopsim; results = coopsim.load(sys.argv[1]); results.summary; results.agents\n"
        "print(len(results.network(0).edges), 'coopsim.engine' in sys.modules, 'scipy.stats' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "3 False False\n"
    with pytest.raises(cs.ExperimentError, match="a_rule_not_imported"):
        _ = cs.load(folder).experiment


def test_a_newer_format_is_refused(folder):
    file = folder / "provenance.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 3}))
    with pytest.raises(cs.ExperimentError, match=r"format 3.*upgrade coopsim"):
        cs.load(folder)
    with pytest.raises(cs.ExperimentError, match=r"format 3.*upgrade coopsim"):
        cs.run(folder / "experiment.toml", out=folder, overwrite=True)


@pytest.mark.parametrize("name", ["provenance.json", "cells.json", "series.parquet"])
def test_a_damaged_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(cs.ExperimentError, match=f"{name} cannot be read"):
        _ = cs.load(folder).series


def test_a_place_without_results_is_refused(tmp_path):
    for place in (tmp_path, tmp_path / "absent", STORED / "summary.csv"):
        with pytest.raises(cs.ExperimentError, match="is not a folder of results"):
            cs.load(place)
