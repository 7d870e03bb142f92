"""The pricing game against the values of Calvano et al. (2020), and against its definition."""

import math

import numpy as np
import pandas as pd
import pytest

import coopsim as cs


def test_the_published_prices_and_profits():
    game = cs.Pricing()
    assert (game.nash_price, game.monopoly_price) == pytest.approx((1.472927, 1.924981), abs=5e-7)
    assert (game.nash_profit, game.monopoly_profit) == pytest.approx((0.22293, 0.33749), abs=5e-6)
    assert game.prices == pytest.approx(np.linspace(1.427722, 1.970186, 15), abs=2e-6)


def test_the_matrix_pays_the_row_player():
    game = cs.Pricing()
    appeal = [math.exp(4 * (2 - price)) for price in game.prices]
    expected = [
        [(price - 1) * own / (own + other + 1) for other in appeal]
        for price, own in zip(game.prices, appeal, strict=True)
    ]
    assert game.matrix() == pytest.approx(np.array(expected), rel=1e-12)


@pytest.mark.parametrize(
    "keys", [{"cost": 0.3, "quality": 1.1, "outside_quality": 0.6}, {"differentiation": 1e-3}, {"cost": 3}]
)
def test_no_other_price_is_better(keys):
    game = cs.Pricing(**keys)
    steps = game.differentiation * np.array([-1, -1e-3, 1e-3, 1])
    assert (game.profit(game.nash_price + steps, game.nash_price) < game.nash_profit).all()
    assert (game.profit(*[game.monopoly_price + steps] * 2) < game.monopoly_profit).all()


def test_the_profit_gain_of_a_column():
    gains = cs.Pricing().profit_gain(pd.Series([0.22293, 0.28021, 0.33749], index=[3, 4, 5]))
    assert gains.to_dict() == pytest.approx({3: 0, 4: 0.5, 5: 1}, abs=1e-4)


@pytest.mark.parametrize("count", [2, 15])
def test_no_price_is_cooperative(count):
    assert cs.Pricing(price_count=count).cooperative_action is None


def test_a_market_without_buyers_is_refused():
    with pytest.raises(cs.ExperimentError, match="hardly anyone buys"):
        cs.Pricing(cost=100)
