"""format_1_models/ and format_1_sync/ were written by the first release, and must never be made again.

Their cells cover every default that format 2 changed. The second has the same cells under a synchronous rule.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import coopsim as cs

STORED = Path(__file__).parent / "format_1_models"


def test_it_keeps_its_stored_means_and_intervals():
    pd.testing.assert_frame_equal(
        cs.load(STORED).summary, pd.read_csv(STORED / "summary.csv"), check_dtype=False
    )


def test_each_cell_names_the_model_that_was_run():
    cells = cs.load(STORED).experiment.cells()
    expected = {str(cell) for cell in cells if cell.experiment.match.payoffs == "expected"}
    models = ("pool", "lattice", "defect_first", "three_actions")
    assert expected == {f"model = {model}, match.noise = 0" for model in models}
    for cell in cells:
        own = cell.experiment
        assert (own.game.cooperative_action, own.match.initial_state) == (0, "cooperation")
        assert {agent.ties for agent in own.agents.values()} == {"first"}


@pytest.mark.parametrize("way", ["whole", "written again", "cell by cell in format 2"])
@pytest.mark.parametrize(
    ("folder", "generations"),
    [("format_1_sync", 4), pytest.param("format_1_models", 1, marks=pytest.mark.slow)],
)
def test_its_experiment_gives_the_stored_results(folder, generations, way, tmp_path):
    """Asynchronous events now draw other random numbers, so there only generation 0 is the same."""
    stored = cs.load(STORED.with_name(folder))
    experiments = [stored.experiment]
    if way == "written again":
        (tmp_path / "again.toml").write_text(stored.experiment.to_toml())
        experiments = [tmp_path / "again.toml"]
    elif way != "whole":
        cells = (cell.experiment.to_dict() | {"format": 2} for cell in stored.experiment.cells())
        experiments = [cs.Experiment.from_dict(cell) for cell in cells]
    results = [cs.run(experiment, progress=False) for experiment in experiments]
    columns = ["generation", *stored.measures]
    found = pd.concat([own.series for own in results], ignore_index=True)
    found, wanted = (table.loc[table.generation < generations, columns] for table in (found, stored.series))
    pd.testing.assert_frame_equal(found, wanted, rtol=0, atol=1e-12)


def test_it_is_not_extended_by_another_version_of_the_model(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "results")
    with pytest.raises(cs.ExperimentError, match="under version 1 of the model"):
        cs.run(cs.load(folder).experiment.with_settings({"replicates": 4}), out=folder)
    assert len(cs.load(folder).replicates) == 14 * 3
