import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from coopsim import theory
from coopsim.errors import ExperimentError
from coopsim.games import Centipede, Donation, MatrixGame, PrisonersDilemma, PublicGoods

BERGMAN = PrisonersDilemma(T=6, R=2, P=1, S=0)


def plain_step(payoffs, others, floor):
    """The rule in words: proportions, then raise the low ones and rescale the rest until none is low."""
    earned = payoffs @ others
    shares = earned / earned.sum() if earned.any() else np.full(len(earned), 1 / len(earned))
    raised = np.zeros(len(shares), dtype=bool)
    while (low := ~raised & (shares < floor)).any():
        raised |= low
        shares = np.where(raised, floor, shares * (1 - floor * raised.sum()) / shares[~raised].sum())
    return shares


@st.composite
def games(draw):
    actions = draw(st.integers(2, 5))
    table = arrays(float, (actions, actions), elements=st.integers(0, 6), fill=st.nothing())
    columns = draw(st.none() | table)
    return MatrixGame(
        payoffs=draw(table).tolist(), column_payoffs=None if columns is None else columns.tolist()
    )


def test_the_dilemma_has_a_stable_seventh_and_an_unstable_zero():
    none, some = theory.behavioral_equilibria(BERGMAN)
    assert (none.cooperation, none.stability, none.multiplier) == (0, "unstable", pytest.approx(2))
    assert some.cooperation == pytest.approx(1 / 7, abs=1e-12)
    assert (some.stable, some.multiplier, some.payoff) == (True, pytest.approx(1 / 2), pytest.approx(74 / 49))


def test_three_quarters_take_in_the_centipede():
    (stable,) = [point for point in theory.behavioral_equilibria(Centipede()) if point.stable]
    assert stable.probabilities[stable.actions.index("take")] == pytest.approx(3 / 4, abs=1e-12)


def test_the_recursion_is_the_papers():
    path = theory.episodic_recursion(BERGMAN, 0.9, 5)[:, 0]
    assert path[0] == 0.9
    assert path[1:] == pytest.approx(2 * path[:-1] / (1 + 7 * path[:-1]))


@pytest.mark.parametrize(("floor", "cooperation"), [(0.01, 1 / 7), (0.2, 0.2), (0.5, 0.5)])
def test_a_floor_leaves_one_equilibrium(floor, cooperation):
    (only,) = theory.behavioral_equilibria(BERGMAN, min_probability=floor)
    assert only.stable
    assert only.cooperation == pytest.approx(cooperation, abs=1e-12)


def test_noise_blurs_the_partner_and_the_moves_counted():
    (only,) = theory.behavioral_equilibria(BERGMAN, noise=0.1)
    chosen, played = only.probabilities[0], only.cooperation
    assert played == pytest.approx(0.9 * chosen + 0.1 * (1 - chosen))
    assert chosen == pytest.approx(2 * played / (1 + 7 * played))


def test_cycles_and_ranges_of_fixed_points_are_marginal():
    for table in ([[0, 1], [1, 0]], [[1, 0], [0, 1]]):
        assert {point.stability for point in theory.behavioral_equilibria(table)} == {"marginal"}


@settings(derandomize=True, deadline=None, max_examples=80)
@given(games(), st.sampled_from([0, 1e-6, 0.01, 0.15]))
def test_equilibria_are_fixed_and_the_stable_one_attracts(game, floor):
    found = theory.behavioral_equilibria(game, min_probability=floor)
    assert found or (floor == 0 and game.seat_payoffs().min() == 0)
    for equilibrium in found:
        point = np.atleast_2d(equilibrium.probabilities)
        for role, others in enumerate(point[::-1]):
            assert plain_step(game.seat_payoffs()[role], others, floor) == pytest.approx(
                point[role], abs=1e-9
            )
        if equilibrium.multiplier < 0.7 and game.seat_payoffs().any(axis=1).all():
            nearby = 0.999 * equilibrium.probabilities + 0.001 / point.shape[1]
            end = theory.episodic_recursion(game, nearby, 60, min_probability=floor)[-1]
            assert end == pytest.approx(equilibrium.probabilities, abs=1e-7)


def test_the_optimum_of_the_papers_games():
    best = theory.social_optimum(BERGMAN)
    assert (best.cooperation, best.payoff) == pytest.approx((2 / 3, 7 / 3))
    best = theory.social_optimum(Centipede())
    assert (best.cooperation, best.payoff) == (1, 1)


def test_with_two_roles_the_optimum_is_the_best_cell():
    best = theory.social_optimum(MatrixGame(payoffs=[[1, 5], [0, 1]], column_payoffs=[[1, 2], [3, 1]]))
    assert (best.probabilities.tolist(), best.payoff) == ([[1, 0], [0, 1]], 3.5)


def test_no_sampled_mixture_beats_the_optimum():
    random = np.random.default_rng(0)
    for table in random.normal(size=(30, 4, 4)) - 2 * np.eye(4):
        mixtures = random.dirichlet([0.5] * 4, 5000)
        sampled = np.einsum("ni,ij,nj->n", mixtures, table, mixtures).max()
        assert sampled <= theory.social_optimum(table).payoff < sampled + 0.1


def test_a_table_is_read_by_name_whatever_the_order_of_its_columns():
    table = pd.DataFrame({"defect": [0, 1], "cooperate": [2, 6]}, index=["cooperate", "defect"])
    some = theory.behavioral_equilibria(table)[-1]
    assert (some.actions, some.cooperation) == (("cooperate", "defect"), pytest.approx(1 / 7))


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (Donation(), {}, "shift the payoffs up by 1"),
        (PublicGoods(), {}, "played in groups"),
        (BERGMAN, {"min_probability": 0.6}, "min_probability must be a number from 0 to 0.5"),
        ([3, 0, 5, 1], {}, "must be square"),
        ([[1, np.nan], [0, 1]], {}, "finite"),
        ("dilemma", {}, "game or a square table"),
        (pd.DataFrame(np.eye(2), index=["a", "b"]), {}, "the same names"),
    ],
)
def test_mistakes_are_named(game, options, message):
    with pytest.raises(ExperimentError, match=message):
        theory.behavioral_equilibria(game, **options)
