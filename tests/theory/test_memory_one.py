from itertools import product

import numpy as np
import pytest

from coopsim import theory
from coopsim.agents import FixedStrategy, Sarsa
from coopsim.errors import ExperimentError
from coopsim.games import Centipede, Match, MatrixGame, PrisonersDilemma
from coopsim.genes import Gene

GAME = PrisonersDilemma(T=5, R=3, P=1, S=0)
EXTORTIONER = (8 / 9, 1 / 2, 1 / 3, 0)
SUSPICIOUS = FixedStrategy(strategy="tit_for_tat", first_move="defect")


def endless(first, second, noise=0.0):
    return theory.memory_one_payoffs(GAME, first, second, Match(noise=noise), endless=True)


def over_every_history(first, second, rounds, noise, last):
    """Both players' total payoffs, by following every sequence of moves."""
    if rounds == 0:
        return np.zeros(2)
    meant = first[2 * last[0] + last[1]], second[2 * last[1] + last[0]]
    a, b = (p * (1 - noise) + (1 - p) * noise for p in meant)
    total = np.zeros(2)
    for x, y in product((0, 1), repeat=2):
        later = over_every_history(first, second, rounds - 1, noise, (x, y))
        total += (a, 1 - a)[x] * (b, 1 - b)[y] * (GAME.matrix()[[x, y], [y, x]] + later)
    return total


def test_known_payoffs_with_noise():
    assert round(endless("pavlov", "pavlov", 0.01).payoffs[0], 5) == 2.95109
    assert endless("tit_for_tat", "tit_for_tat", 0.01).payoffs == pytest.approx((2.25, 2.25))
    assert endless("pavlov", "defector", 0.01).payoffs == pytest.approx((0.535, 2.985))


def test_the_extortioner_takes_twice_the_surplus():
    assert endless(EXTORTIONER, "cooperator").payoffs == pytest.approx((3.5, 2.25))
    for other in np.random.default_rng(0).random((10, 4)):
        own, theirs = endless(EXTORTIONER, other).payoffs
        assert own - 1 == pytest.approx(2 * (theirs - 1))


@pytest.mark.parametrize("rounds", [1, 2, 5])
@pytest.mark.parametrize("initial_state", ["cooperation", "random"])
def test_a_finite_match_sums_over_histories(rounds, initial_state):
    first, second = np.random.default_rng(rounds).random((2, 4))
    starts = [(0, 0)] if initial_state == "cooperation" else list(product((0, 1), repeat=2))
    expected = np.mean([over_every_history(first, second, rounds, 0.1, last) for last in starts], axis=0)
    match = Match(rounds=rounds, noise=0.1, initial_state=initial_state)
    assert theory.memory_one_payoffs(GAME, first, second, match).payoffs == pytest.approx(expected / rounds)


@pytest.mark.parametrize("stop", [1, 0.1, 1e-7])
def test_a_stopped_match_is_paid_over_its_expected_length(stop):
    result = theory.memory_one_payoffs(GAME, "defector", "tit_for_tat", Match(stop_probability=stop))
    assert result.payoffs == pytest.approx((1 + 4 * stop, 1 - stop), rel=1e-12)
    assert result.cooperation == pytest.approx((0, stop), rel=1e-9)


def test_chains_that_are_not_ergodic_follow_their_opening():
    assert endless("tit_for_tat", "tit_for_tat").payoffs == (3, 3)
    assert endless(SUSPICIOUS, "tit_for_tat").payoffs == (2.5, 2.5)
    assert endless("alternator", "alternator").payoffs == (2, 2)
    unsure = FixedStrategy(strategy="grim", first_move=0.25)
    assert endless(unsure, "grim").outcomes == pytest.approx(np.array([[0.25, 0], [0, 0.75]]))


def test_the_faintest_noise_still_decides_an_endless_match():
    assert endless("tit_for_tat", "tit_for_tat", 1e-18).payoffs == pytest.approx((2.25, 2.25), rel=1e-12)


def test_a_very_long_match_nears_the_endless_one():
    long = theory.memory_one_payoffs(GAME, "pavlov", EXTORTIONER, Match(rounds=10**9, noise=0.01))
    assert long.payoffs == pytest.approx(endless("pavlov", EXTORTIONER, 0.01).payoffs, abs=1e-8)


def test_more_actions_and_drawn_seats():
    cycle = MatrixGame(payoffs=[[1, 0, 2], [2, 1, 0], [0, 2, 1]], actions=["rock", "paper", "scissors"])
    from_rock = cycle.model_copy(update={"cooperates": "rock"})
    assert theory.memory_one_payoffs(from_rock, "tit_for_tat", "paper", Match(rounds=4)).payoffs == (
        0.75,
        1.25,
    )
    assert theory.memory_one_payoffs(cycle, "tit_for_tat", "paper", Match(rounds=4)).payoffs == pytest.approx(
        (1, 1)
    )
    assert theory.memory_one_payoffs(Centipede(), "take", "pass").payoffs == (1.5, 0)


def test_the_payoff_table_is_by_row_type():
    table = theory.payoff_table(GAME, {"tft": FixedStrategy(), "alld": "defector"}, Match(rounds=10))
    assert table.loc["tft"].to_dict() == pytest.approx({"tft": 3, "alld": 0.9})
    assert table.loc["alld"].to_dict() == pytest.approx({"tft": 1.4, "alld": 1})


def test_with_two_roles_a_type_is_an_action_for_each():
    game = MatrixGame(payoffs=[[1, 2], [3, 4]], column_payoffs=[[10, 20], [30, 40]], actions=["a", "b"])
    assert theory.payoff_table(game).loc["a/b", "b/a"] == (1 + 40) / 2


def test_the_best_reply_to_tit_for_tat_turns_at_a_quarter_and_two_thirds():
    ranges = theory.best_response_by_discount(GAME, "tit_for_tat")
    assert [span.strategy for span in ranges] == ["DDDD", "DDCC", "CCCC"]
    assert [span.high for span in ranges] == pytest.approx([1 / 4, 2 / 3, 1], abs=1e-9)


def test_a_best_response_has_a_learners_values():
    best = theory.best_response(GAME, "tit_for_tat", 0.9)
    assert best.values == pytest.approx(np.array([[30, 29.3], [30, 29.3], [27, 25.3], [27, 25.3]]))


@pytest.mark.parametrize(
    ("player", "message"),
    [
        (Sarsa(), "round_robin"),
        (FixedStrategy(strategy=Gene(0, 1)), "without genes"),
        ("tit for tat", "not one of"),
        ((1, 0, 1), "four chances"),
        ((2, 0, 1, 0), "second: .*must be between 0 and 1"),
    ],
)
def test_players_without_exact_payoffs_are_refused(player, message):
    with pytest.raises(ExperimentError, match=message):
        theory.memory_one_payoffs(GAME, "pavlov", player)


def test_an_endless_match_has_no_length():
    with pytest.raises(ExperimentError, match="neither rounds"):
        theory.memory_one_payoffs(GAME, "pavlov", "pavlov", Match(rounds=5), endless=True)
