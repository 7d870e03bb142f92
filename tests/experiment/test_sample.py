import tomllib

import numpy as np
import pandas as pd
import pytest

import coopsim as cs
from coopsim.experiment.words import describe, shown_settings

FILE = """
[agents.learner]
kind = "sarsa"
[cases.size.small]
population.size = 10
[cases.size.large]
population.size = 20
[cases.size.unused]
population.size = 30
[cases.game.harsh]
game.T = 6
[cases.game.mild]
game.T = 4
[sweep]
"match.initial_state" = ["cooperation", "random"]
[sample]
count = 64
"match.noise" = { between = [0.001, 0.1], log = true }
match.rounds = { between = [1, 8] }
"agents.learner.discount" = [0.5, { gene = [0, 1] }]
"cases.size" = ["small", "large"]
"""


def read(overrides=None, text=FILE):
    return cs.Experiment.from_dict(tomllib.loads(text), overrides)


def settings(experiment):
    return pd.DataFrame([cell.settings for cell in experiment.cells()])


def test_points_are_even_and_cross_with_the_other_axes():
    table = settings(read())
    assert len(table) == 64 * 2 * 2
    points = table.drop_duplicates("sample")
    # Of 64 equal parts of the logarithmic range, each has one point.
    assert sorted(((np.log10(points["match.noise"]) + 3) * 32).astype(int)) == list(range(64))
    assert points["match.rounds"].value_counts().sort_index().to_dict() == dict.fromkeys(range(1, 9), 8)
    assert points.groupby(["size", "agents.learner.discount"]).size().tolist() == [16] * 4


def test_each_cell_has_what_its_columns_say():
    for cell in read().cells():
        own, shown = cell.experiment, cell.settings
        assert (own.match.noise, own.match.rounds) == (shown["match.noise"], shown["match.rounds"])
        assert own.population.size == {"small": 10, "large": 20}[shown["size"]]
        assert (own.agents["learner"].discount == 0.5) == (shown["agents.learner.discount"] == "0.5")


def test_more_points_and_other_seeds_keep_the_first():
    first = settings(read())
    pd.testing.assert_frame_equal(settings(read({"sample.count": 100, "seed": 5}))[: len(first)], first)


def test_points_do_not_change_between_releases():
    """A stored experiment must give the cells that it ran."""
    first = settings(read()).drop_duplicates("sample")[:3]
    assert first[["match.noise", "match.rounds"]].to_numpy().tolist() == [
        [0.0164551, 7],
        [0.00164551, 3],
        [0.00520354, 5],
    ]


def test_no_point_comes_twice():
    sample = {"count": 6, "match.rounds": [1, 2, 3], "game.T": [4, 5]}
    assert len(settings(read({"sample": sample, "cases": False})).groupby(["match.rounds", "game.T"])) == 6


def test_it_is_written_and_described():
    assert read(text=read().to_toml()).cells() == read().cells()
    [text] = [part.text for part in describe(shown_settings(read())) if part.topic == "Sample"]
    assert text.startswith("64 points, spread evenly: match.noise lies between 0.001 and 0.1, on a log")


def test_set_changes_or_removes_a_sampled_key():
    fixed = read({"match.noise": 0.5, "sample.match.rounds.between": [50, 90]})
    assert "match.noise" not in settings(fixed)
    assert {cell.experiment.match.noise for cell in fixed.cells()} == {0.5}
    assert settings(fixed)["match.rounds"].between(50, 90).all()
    assert len(read({"sample": False}).cells()) == 3 * 2 * 2


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"sample.count": False}, r"sample\.count: is missing"),
        ({"sample.count": 50_000}, "makes 200,000 cells"),
        ({"sample": {"count": 3, "match.rounds": [1, 2]}}, "only 2 different points"),
        ({"sample": {"count": 3}}, "needs a key"),
        ({"sample.match.noise.between": [0, 1]}, "0 < low < high"),
        ({"sample.match.noise": 0.1}, "must be a list, or a range"),
        ({"sample.cases.sise": ["small"]}, "did you mean size"),
        ({"sample.cases.size": ["tiny"]}, "no case is named 'tiny'"),
        ({"sweep.match.noise": [0, 1]}, "both swept and sampled"),
        ({"sample.game.T.between": [4, 5]}, r"sample\.game\.T undoes this"),
        (
            {"sample.agents.learner.ties": ["first", "random"], "agents.learner.temperature": 1},
            "does nothing",
        ),
    ],
)
def test_a_mistake_is_named(overrides, message):
    with pytest.raises(cs.ExperimentError, match=message):
        read(overrides)
