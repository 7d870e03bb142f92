"""Cycles of greedy play, against cases worked by hand. C is 0 and D is 1."""

import numpy as np
import pytest

import coopsim as cs
from coopsim.rules import PlainAgent, play_plain
from coopsim.theory import limit_cycle

DILEMMA = cs.PrisonersDilemma(T=5, R=3, P=1, S=0)
TIT_FOR_TAT, PAVLOV, GRIM = [0, 1, 0, 1], [0, 1, 1, 0], [0, 1, 1, 1]


def test_tit_for_tat_echoes_a_defection():
    cycle = limit_cycle(DILEMMA, TIT_FOR_TAT, TIT_FOR_TAT, start=("cooperate", "defect"))
    assert (cycle.length, cycle.approach.shape) == (2, (0, 2))
    assert cycle.states.tolist() == [[1, 2], [2, 1]]
    assert cycle.moves.tolist() == [[1, 0], [0, 1]]
    assert cycle.payoffs.tolist() == [2.5, 2.5]


def test_a_defector_exploits_pavlov_every_other_round():
    cycle = limit_cycle(DILEMMA, PAVLOV, ["defect"])
    assert cycle.approach.tolist() == [[0, 1]]
    assert cycle.moves.tolist() == [[1, 1], [0, 1]]
    assert cycle.states.tolist() == [[1, 0], [3, 0]]
    assert cycle.payoffs.tolist() == [0.5, 3]


@pytest.mark.parametrize("shape", [(8,), (4, 2)])
def test_values_are_played_greedily_with_ties_to_the_lowest_action(shape):
    pavlov = np.reshape([2, 2, 0, 1, -3, -1, 9, 8], shape)
    cycle = limit_cycle(DILEMMA, pavlov, pavlov, start=(1, 0))
    assert (cycle.approach.tolist(), cycle.moves.tolist()) == ([[1, 1], [0, 0]], [[0, 0]])


def test_a_longer_memory_has_the_latest_round_last():
    copies_the_round_before_last = [state // 4 % 2 for state in range(16)]
    cycle = limit_cycle(DILEMMA, copies_the_round_before_last, TIT_FOR_TAT, start=[(0, 1), (0, 0)])
    assert cycle.path(6)["a.move"].tolist() == [1, 0, 0, 1, 0, 0]
    assert cycle.length == 3 and cycle.payoffs == pytest.approx([8 / 3, 8 / 3])


def test_each_seat_has_its_own_states_and_payoffs():
    game = cs.MatrixGame(payoffs=((1, 2), (3, 4)), column_payoffs=((5, 6), (7, 8)))
    cycle = limit_cycle(game, [1, 0], [1, 0])
    assert (cycle.states.tolist(), cycle.moves.tolist()) == ([[0, 1]], [[1, 0]])
    assert cycle.payoffs.tolist() == [3, 7]


def test_pavlov_punishes_once_and_returns():
    cut = limit_cycle(DILEMMA, PAVLOV, PAVLOV).deviation("b")
    assert cut.returns
    assert cut.path(4).to_dict("list") == {
        "a.move": [0, 1, 0, 0],
        "a.payoff": [0, 1, 3, 3],
        "b.move": [1, 1, 0, 0],
        "b.payoff": [5, 1, 3, 3],
    }


def test_grim_never_returns():
    cut = limit_cycle(DILEMMA, GRIM, GRIM).deviation()
    assert not cut.returns and cut.approach[0].tolist() == [1, 0] and cut.payoffs.tolist() == [1, 1]


def test_a_chosen_move_in_a_chosen_round():
    echo = limit_cycle(DILEMMA, TIT_FOR_TAT, TIT_FOR_TAT, start=(0, 1))
    forgiven, unchanged = (echo.deviation("a", "cooperate", at=at) for at in (0, 1))
    assert not forgiven.returns and forgiven.moves.tolist() == [[0, 0]]
    assert unchanged.returns


def test_the_default_move_is_the_best_reply():
    beats_the_one_before = np.array([[1, 0, 2], [2, 1, 0], [0, 2, 1]])
    cycle = limit_cycle(beats_the_one_before, [0], [1], start=(0, 0))
    assert [cycle.deviation(player).approach[0].tolist() for player in "ab"] == [[2, 1], [0, 1]]


def test_learners_that_neither_learn_nor_explore_follow_the_path():
    game = cs.Pricing(cooperates="13")
    tables = np.random.default_rng(0).random((2, 225, 15)).astype(np.float32)
    rules = (
        cs.QLearning(initial_values=t.tolist(), learning_rate=0, epsilon=0, ties="first") for t in tables
    )
    rounds = play_plain(*(PlainAgent(rule, game) for rule in rules), cs.Match(rounds=40))
    path = limit_cycle(game, *tables).path(40)
    assert path.to_numpy().tolist() == [[a.action, a.payoff, b.action, b.payoff] for a, b in rounds]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: limit_cycle(DILEMMA, [0, 1, 0], GRIM), "a needs an action, or 2 values, for each state"),
        (lambda: limit_cycle(DILEMMA, GRIM, np.eye(2)), r"b needs .* shape \(2, 2\)"),
        (lambda: limit_cycle(DILEMMA, GRIM, [0, 0.5, 0, 1]), "b: 0.5 is not one of"),
        (lambda: limit_cycle(DILEMMA, [np.nan, 1], GRIM), "not a number"),
        (lambda: limit_cycle(DILEMMA, GRIM, GRIM, start=3), "start must be"),
        (lambda: limit_cycle(DILEMMA, GRIM, GRIM, start=(0, 2)), "start: 2 is not one of"),
        (lambda: limit_cycle(cs.Pricing(), [0], [0]), "no cooperative action"),
        (lambda: limit_cycle(cs.PublicGoods(), [0], [0]), "played in groups"),
        (lambda: limit_cycle(DILEMMA, GRIM, GRIM).deviation(at=1), "at must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(cs.ExperimentError, match=message):
        call()
