"""`stop` and `measures` as keys: in files, sweeps, cases and settings."""

import tomllib

import pytest

import coopsim as cs
from coopsim import theory


class Earning(cs.Measure):
    kind = "earning_in_a_file"
    level: float = 2.0

    def value(self, me):
        return me.payoff > self.level


class Late(cs.StoppingRule):
    kind = "late_in_a_file"
    after: int = 3

    def done(self, run):
        return run.generation >= self.after


def clusters(view):
    return 1


AGENTS = {"c": cs.FixedStrategy(strategy="cooperator"), "d": cs.FixedStrategy(strategy="defector")}
WHEN = {"measure": "cooperation", "below": 0.1}


def experiment(**keys):
    return cs.Experiment(**{"seed": 0, "agents": AGENTS, "evolution": cs.Fermi()} | keys)


def read_back(written):
    return cs.Experiment.from_dict(tomllib.loads(written.to_toml()))


def stops(experiment):
    return [cell.experiment.stop for cell in experiment.cells()]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"stop": {"fixation": "c", "when": WHEN}}, [cs.Stop(fixation="c", when=WHEN)]),
        ({"stop": {"rules": [{"kind": Late.kind, "after": 5}]}}, [cs.Stop(rules=[Late(after=5)])]),
        ({"sweep": {"stop": [False, cs.Stop(when=WHEN)]}}, [None, cs.Stop(when=WHEN)]),
        ({"sweep": {"stop.fixation": [True, False]}}, [cs.Stop(fixation=True), None]),
        ({"sweep": {"stop.rules": [[Late()], []]}}, [cs.Stop(rules=[Late()]), None]),
        (
            {"stop": cs.Stop(when=WHEN), "sweep": {"stop.when.below": [0, 0.2]}},
            [cs.Stop(when=WHEN | {"below": level}) for level in (0, 0.2)],
        ),
        (
            {"cases": {"end": {"a": {"stop.when": WHEN}, "b": {"stop": {"unchanged_for": 2}}, "c": {}}}},
            [cs.Stop(when=WHEN), cs.Stop(unchanged_for=2), None],
        ),
    ],
)
def test_stop_reaches_the_cells_and_reads_back(keys, expected):
    assert stops(experiment(**keys)) == stops(read_back(experiment(**keys))) == expected


def test_settings_change_and_remove_both():
    base = experiment(stop={"when": WHEN}, measures={"rich": Earning(), "clusters": clusters})
    changed = base.with_settings(
        {"stop.when.below": 0.3, "measures.rich.level": 1, "measures.clusters": False}
    )
    assert (changed.stop.when.below, dict(changed.measures)) == (0.3, {"rich": Earning(level=1)})
    assert base.with_settings({"stop": False, "measures": False}) == experiment()
    data = tomllib.loads(base.to_toml())
    assert cs.Experiment.from_dict(data, {"measures.rich.level": 4}).measures["rich"] == Earning(level=4)


def test_a_file_only_names_a_function():
    written = experiment(measures={"rich": Earning(level=1), "parts": clusters})
    read = read_back(written)
    assert read.to_dict()["measures"] == {
        "rich": {"kind": Earning.kind, "level": 1},
        "parts": {"kind": "function", "name": "clusters"},
    }
    with pytest.raises(cs.ExperimentError, match=r"measures\.parts: is the Python function clusters"):
        cs.run(read)
    assert read.with_settings({"measures.parts": clusters}).measures == written.measures


def test_an_experiment_without_them_is_written_without_them():
    assert experiment().to_dict().keys().isdisjoint({"stop", "measures"})
    assert len(experiment(cases={"stopped": {"a": {}}}).cells()) == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"stop": {}}, "stop: it has no rule"),
        ({"stop": True}, "stop: must be a table"),
        ({"stop": {"fixaton": True}}, "stop.fixaton: unknown key; did you mean fixation"),
        ({"stop": {"when": {"measure": "payoff"}}}, "stop.when: give below"),
        ({"stop": {"rules": [{"kind": "nobody"}]}}, r"stop.rules.0..kind: unknown kind.*--rules"),
        ({"stop": {"rules": [Late]}}, r"write Late\(\)"),
        ({"sweep": {"stop.unchanged_for": [0, 1]}}, "stop.unchanged_for: must be at least 1"),
        ({"stop": {"fixation": True}, "cases": {"stopped": {"a": {}}}}, "cases.stopped: .* already"),
        ({"measures": [clusters]}, "measures: each needs a name"),
        ({"measures": {"a.b": clusters}}, "no dot"),
        ({"measures": {"payoff": clusters}}, "measures.payoff: .* rename"),
        ({"measures": {"generation": clusters}}, "measures.generation: .* rename"),
        ({"measures": {"c": clusters}}, "measures.c: the columns of a type"),
        ({"measures": {"x": clusters}, "cases": {"x_low": {"a": {}}}}, "cases.x_low: .* already"),
        ({"measures": {"x": 3}}, "measures.x: must be a Measure"),
        ({"measures": {"x": Earning}}, r"write Earning\(\)"),
        ({"measures": {"x": {"kind": "os.system"}}}, "measures.x.kind: unknown kind"),
        ({"measures": {"x": Earning()}, "sweep": {"measures.x.level": [1, 2]}}, "the same measures"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(cs.ExperimentError, match=message):
        experiment(**keys)


def test_fixation_of_a_lone_type_is_refused():
    with pytest.raises(cs.ExperimentError, match=r"stop\.fixation: it counts types"):
        cs.run(experiment(agents={"a": cs.Sarsa()}, stop={"fixation": True}))


def test_theory_has_no_prediction_for_runs_that_stop():
    endless = experiment(evolution=None, population=cs.Pool(size=10))
    assert theory.predict(endless) is not None
    assert theory.predict(endless.with_settings({"stop.when": WHEN})) is None


@pytest.mark.parametrize("keys", [{"stop": {"when": WHEN}}, {"measures": {"x": clusters}}])
@pytest.mark.parametrize(
    "contest",
    [lambda e: cs.invasion(e, mutant="c", resident="d"), lambda e: cs.play("c", "d", e), cs.round_robin],
)
def test_contests_do_not_drop_them(contest, keys):
    with pytest.raises(cs.ExperimentError, match=f"{next(iter(keys))}: .*leave it out"):
        contest(experiment(**keys))
