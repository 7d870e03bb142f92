"""A folder is refused once a user's rule has come to something else, and only then."""

import sys

import pytest

import coopsim as cs
from coopsim.runner.planning import provenance

HEAD = """
import argparse, dataclasses, math, pathlib, types
import numba, numpy as np
import coopsim as cs
from coopsim.rules import *

@dataclasses.dataclass
class Config:
    rate: float

class Params:
    RATE = {rate}

CONFIG, ARGS = Config({rate}), argparse.Namespace(rate={rate})
NUMBERS, FILE = np.array([{rate}]), pathlib.Path({file!r})
SETTINGS = types.ModuleType("settings")
SETTINGS.RATE = {rate}
TABLES = {{"agents": {{"c": cs.FixedStrategy(strategy="cooperator"), "d": cs.FixedStrategy(strategy=0.5)}}}}
"""
LEARNER = """
class Mine(Agent):
    kind = "changing_learner"
    def tables(self): return {{"values": Table()}}
    def choose(self, me, state, chance):
        assert chance < 2
        return chance < {}
TABLES = {{"agents": {{"a": Mine()}}}}
"""
PARAMETER = """
class Mine(cs.Sarsa):
    kind = "changing_parameter"
    def parameters(self, arena): return super().parameters(arena) | {{"discount": {}}}
TABLES = {{"agents": {{"a": Mine()}}}}
"""
MATRIX = """
class Mine(PairGame):
    kind = "changing_matrix"
    def matrix(self): return np.array([[3, 0], [5, {}]])
TABLES["game"] = Mine()
"""
GROUPS = """
class Mine(GroupGame):
    kind = "changing_groups"
    @staticmethod
    def payoff(game, action, cooperators, size): return cooperators + {} * (cooperators == 2)
TABLES["game"] = Mine()
"""
TURN = """
class Mine(UpdateRule):
    kind = "changing_turn"
    @staticmethod
    def turn(rule, world, agent):
        if world.random() < {}: world.copy(agent, world.random_neighbor(agent))
TABLES["evolution"] = Mine()
"""
DEATHS = """
class Mine(cs.BestNeighbor):
    kind = "changing_deaths"
    def death_count(self, size): return round(size * {})
TABLES["evolution"] = Mine()
"""
PLACES = ("CONFIG.rate", "ARGS.rate", "Params.RATE", "float(FILE.read_text())", "SETTINGS.RATE")


@pytest.fixture
def run(tmp_path):
    def run(body, rate=0.2, replicates=2, above="", workers=None):
        file = tmp_path / "rate.txt"
        file.write_text(str(rate))
        names = {"__name__": "a_script"}
        sys.modules["a_script"] = sys.modules[__name__]  # dataclasses looks a class's module up
        try:
            exec(above + HEAD.format(rate=rate, file=str(file)) + body, names)
        finally:
            del sys.modules["a_script"]
        experiment = cs.Experiment(
            **names["TABLES"], population=cs.Pool(size=10), generations=2, replicates=replicates, seed=1
        )
        return cs.run(experiment, out=tmp_path / "out", workers=workers, report=False, progress=False)

    return run


@pytest.mark.parametrize(
    ("rule", "place"),
    [
        *((LEARNER, place) for place in PLACES),
        (PARAMETER, "CONFIG.rate"),
        (MATRIX, "ARGS.rate"),
        (DEATHS, "Params.RATE"),
        (GROUPS, "NUMBERS[0]"),
        (TURN, "SETTINGS.RATE"),
    ],
    ids=lambda text: text.partition("changing_")[2].partition('"')[0] or text,
)
def test_a_changed_constant_is_seen_wherever_it_lies(run, rule, place):
    run(rule.format(place))
    for replicates in (2, 3):
        with pytest.raises(cs.ExperimentError, match=r"your rule 'changing_\w+' has changed"):
            run(rule.format(place), rate=0.7, replicates=replicates)
    assert len(run(rule.format(place), replicates=3, above="# Lines have moved.\n\n").replicates) == 3


def test_a_rule_that_changes_during_a_run_is_not_played(run, tmp_path, watch, single_runs):
    watch.before = lambda runs, batch: (tmp_path / "rate.txt").write_text("0.7")
    with pytest.raises(cs.RunError, match="your rule 'changing_learner' has changed since") as caught:
        run(LEARNER.format("float(FILE.read_text())"), replicates=30, workers=1)
    assert len(caught.value.results.replicates) == 1


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("hidden = numba.vectorize(['f8(f8)'])(lambda x: x)", "hidden(0.5)"),
        ("", "CONFIG.rate"),
        ("", "Params.RATE"),
    ],
)
def test_compiled_rules_may_read_nothing_whose_change_could_go_unseen(run, definition, use):
    with pytest.raises(cs.ExperimentError, match="cannot be compiled"):
        run(definition + TURN.format(use))


def test_a_rule_that_takes_a_built_in_kind_is_another_rule(tmp_path, monkeypatch):
    experiment = cs.Experiment(agents={"a": cs.Sarsa()}, population=cs.Pool(size=4), generations=2, seed=1)
    cs.run(experiment, out=tmp_path, report=False, progress=False)
    monkeypatch.setattr(cs.Sarsa, "is_built_in", classmethod(lambda cls: False))
    with pytest.raises(cs.ExperimentError, match="your rule 'sarsa' has changed"):
        cs.run(experiment, out=tmp_path, report=False, progress=False)


def test_a_folder_goes_by_the_models_version_and_not_by_its_source(run, monkeypatch):
    run("")
    monkeypatch.setattr(provenance, "code_hashes", lambda: {"engine": "edited"})
    assert len(run("", replicates=3).replicates) == 3
    monkeypatch.setattr(provenance, "MODEL_VERSION", provenance.MODEL_VERSION + 1)
    with pytest.raises(cs.ExperimentError, match=r"under version \d+ of the model"):
        run("", replicates=4)
