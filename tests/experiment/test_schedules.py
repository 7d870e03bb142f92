"""Reading, changing and refusing schedules. What they do to a run is tested against the plain simulator."""

import tomllib

import numpy as np
import pytest

import coopsim as cs
from coopsim.experiment.periods import period_of
from coopsim.experiment.words import describe, shown_settings

FILE = """
generations = 1001
[agents.learner]
kind = "sarsa"
[schedule]
"match.noise" = { at = [0, 500], values = [0.01, 0.1] }
game.T = { at = [0, 1000], values = [3, 6], ramp = true }
"""


def read(text=FILE, overrides=None):
    return cs.Experiment.from_dict(tomllib.loads(text), overrides)


def scheduled(key, **changes):
    values = {"agents": {"learner": cs.Sarsa(discount=cs.Gene(0, 1))}}
    timeline = {"at": [5], "values": [changes.pop("value", 0.5)]}
    return cs.Experiment(**values | changes, schedule={key: timeline})


def test_steps_hold_and_ramps_move():
    [cell] = read().cells()
    periods = [period_of(cell.experiment, generation) for generation in (0, 499, 500, 1000, 2000)]
    assert [period.match.noise for period in periods] == [0.01, 0.01, 0.1, 0.1, 0.1]
    assert [period.game.T for period in periods] == [3, pytest.approx(4.497), 4.5, 6, 6]


def test_a_table_gives_the_value_before_the_first_and_whole_numbers_stay_whole():
    timeline = cs.Timeline(at=np.array([2, 6]), values=[10, 13], ramp=True)
    [cell] = read().with_settings({"schedule": {"match.rounds": timeline}}).cells()
    assert [period_of(cell.experiment, g).match.rounds for g in (0, 1, 2, 3, 5, 6)] == [
        100,
        100,
        10,
        11,
        12,
        13,
    ]


def test_it_is_written_and_described():
    experiment = read()
    assert read(experiment.to_toml()).cells() == experiment.cells()
    [text] = [part.text for part in describe(shown_settings(experiment)) if part.topic == "Schedule"]
    assert "match.noise is 0.01 from generation 0, 0.1 from generation 500" in text


def test_it_can_be_set_swept_and_removed():
    assert list(read(overrides={"schedule.game.T": False}).schedule) == ["match.noise"]
    assert read(overrides={"schedule.game.T.values": [4, 5]}).cells()[0].experiment.game.T == 4
    swept = read(
        FILE + '[sweep]\n"schedule.game.T.values" = [[4, 5], [5, 4]]\nschedule.game.T.ramp = [true, false]'
    )
    found = [period_of(cell.experiment, 250).game.T for cell in read(swept.to_toml()).cells()]
    assert found == [4.25, 4, 4.75, 5]
    cases = read(FILE + "[cases.time.changing]\n[cases.time.steady]\nschedule = false")
    assert [len(cell.experiment.schedule) for cell in read(cases.to_toml()).cells()] == [2, 0]


@pytest.mark.parametrize(
    ("text", "overrides"),
    [("", {"game.T": 4}), ('[sweep]\n"game.T" = [4, 5]', None), ("[cases.a.b]\ngame.T = 4", None)],
)
def test_a_setting_that_the_schedule_would_replace_at_once_is_refused(text, overrides):
    with pytest.raises(cs.ExperimentError, match=r"game\.T: the schedule gives it from generation 0"):
        read(FILE + text, overrides)


def test_a_swept_key_may_matter_only_later():
    agents = {"learner": cs.Sarsa(learning_rate=0)}
    sweep = {"agents.learner.discount": [0.5, 0.9]}
    assert len(scheduled("agents.learner.learning_rate", agents=agents, sweep=sweep).cells()) == 2


@pytest.mark.parametrize(
    ("key", "changes", "message"),
    [
        ("match.nois", {}, "did you mean noise"),
        ("population.size", {}, "only a number of the game"),
        ("evolution.mutation_rate", {}, "has no evolution"),
        ("agents.lerner.epsilon", {}, "no type is named 'lerner'"),
        ("agents.learner.share", {}, "how a run starts"),
        ("agents.learner.discount", {}, "it is a gene"),
        ("agents.learner.memory", {"value": 2}, "other states"),
        ("agents.learner.initial_values", {}, "nobody is born"),
        ("agents.a.discount", {"agents": {"a": cs.Sarsa(learning_rate=0)}}, "learning_rate is 0"),
        ("match.noise", {"value": 2}, r"in generation 5, match\.noise"),
        ("match.rounds", {}, r"in generation 5, match\.rounds"),
        ("match.noise", {"value": "high"}, "must be a number"),
    ],
)
def test_what_cannot_change_is_refused(key, changes, message):
    with pytest.raises(cs.ExperimentError, match=f"schedule.*{message}"):
        scheduled(key, **changes)


@pytest.mark.parametrize(
    ("timeline", "message"),
    [
        (0.1, "needs a table"),
        ({2: 0.1}, "at"),
        ({"at": [0, 5], "values": [0.1]}, "2 generations, but there are 1 values"),
        ({"at": [5, 5], "values": [0, 0.1]}, "must rise"),
        ({"at": [5], "value": [0.1]}, "values"),
        ({"at": [5], "values": [0.1], "ramp": True}, "two values"),
        ({"at": [0, 10**8], "values": [0, 0.1], "ramp": True}, "the limit is 1,000,000"),
    ],
)
def test_a_mistaken_timeline_is_named(timeline, message):
    with pytest.raises(cs.ExperimentError, match=rf"(?s)schedule\.match\.noise.*{message}"):
        cs.Experiment(agents={"a": cs.Sarsa()}, schedule={"match.noise": timeline})
