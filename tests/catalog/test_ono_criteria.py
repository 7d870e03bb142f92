"""On made-up results that follow the paper's words every claim holds, and each fails when its words do."""

import numpy as np
import pandas as pd
import pytest

import coopsim as cs
from coopsim import catalog
from coopsim.catalog.ono_ishizuka.claims import CHANGE, DISCOUNT, NOISE, RATE, REWIRING, claims
from coopsim.results.spans import RunSet
from coopsim.runner.planning.cells import plan_cells


def as_in_the_paper(pool, learning, noise, rewiring):
    loud = noise == 0.1
    if pool:
        payoff = 2.2 if learning else {0: 2.98, 0.001: 2.8, 0.01: 2.2, 0.1: 1.5}[noise]
        rate, discount = (0.8, 0.1) if loud else (0.4, 0.4)
    else:
        payoff = 2.3 - 0.2 * rewiring if learning else 2.98 - noise * (3 + 2 * rewiring)
        rate, discount = (0.4, 0.5) if loud else (0.2, 0.7)
    return {"payoff": payoff, RATE: rate, DISCOUNT: discount, CHANGE: 0.3}


@pytest.fixture(scope="module")
def cells():
    experiment = catalog.find("ono-ishizuka").experiment().with_settings({"cases.reading.closest": False})
    return [cell.stored for cell in plan_cells(experiment)]


def verdicts(monkeypatch, cells, where=(), change=(), scatter=0.001):
    def measured(cell):
        values = as_in_the_paper(
            cell["structure"] == "pool", cell["learning"] == "on", cell[NOISE], cell.get(REWIRING)
        )
        return values | dict(change) if dict(where).items() <= cell.items() else values

    def replicates(results):
        means = results.cells.join(pd.DataFrame(map(measured, results.cells.to_dict("records"))))
        runs = means.merge(pd.DataFrame({"replicate": range(10)}), how="cross")
        # A cell scatters in its own way, whichever others are selected with it.
        draws = [np.random.default_rng(int(results.stored_cell(n).key)) for n in range(len(means))]
        runs[results.measures] += np.concatenate([draw.normal(0, scatter, (10, 4)) for draw in draws])
        return runs

    monkeypatch.setattr(cs.Results, "measures", ["payoff", RATE, DISCOUNT, CHANGE])
    monkeypatch.setattr(cs.Results.replicates, "func", replicates)
    results = cs.Results(cells, RunSet(cell.runs for cell in cells), {}, {}, None, None)
    return [claim.verdict for claim in claims(results)]


def test_the_papers_own_words_hold(monkeypatch, cells):
    assert verdicts(monkeypatch, cells) == ["holds"] * 10


def test_wide_scatter_confirms_nothing(monkeypatch, cells):
    assert "holds" not in verdicts(monkeypatch, cells, scatter=2)


POOL, NETWORK = {"structure": "pool"}, {"structure": "network"}
ON, OFF = {"learning": "on"}, {"learning": "off"}


@pytest.mark.parametrize(
    ("number", "where", "change"),
    [
        (1, POOL | OFF | {NOISE: 0.01}, {"payoff": 2.9}),
        (2, POOL | ON | {NOISE: 0.1}, {"payoff": 1.6}),
        (3, NETWORK | OFF | {NOISE: 0.1, REWIRING: 1}, {"payoff": 2.05}),
        (4, NETWORK | ON | {NOISE: 0, REWIRING: 0}, {"payoff": 2.5}),
        (5, NETWORK | ON | {REWIRING: 1}, {"payoff": 2.32}),
        (6, POOL | {NOISE: 0.1}, {CHANGE: 0.45}),
        (7, POOL | {NOISE: 0.001}, {DISCOUNT: 0.55}),
        (8, NETWORK | {NOISE: 0.01}, {RATE: 0.05}),
        (9, NETWORK | {NOISE: 0.1}, {DISCOUNT: 0.75}),
        (10, NETWORK | OFF | {NOISE: 0.001, REWIRING: 0.01}, {"payoff": 2.8}),
    ],
)
def test_each_claim_alone_fails_with_its_words(monkeypatch, cells, number, where, change):
    expected = ["differs" if claim == number else "holds" for claim in range(1, 11)]
    assert verdicts(monkeypatch, cells, where, change) == expected
