"""What an experiment proves of its measures. tests/engine checks the proofs against generated runs."""

import pytest

import coopsim as cs
from coopsim.runner.planning.cells import plan_cells

C, D, MIRROR = (cs.FixedStrategy(strategy=name) for name in ("cooperator", "defector", "tit_for_tat"))
ABSENT = cs.FixedStrategy(strategy="pavlov", count=0)
PLACED = cs.FixedStrategy(strategy="defector", nodes=[0])
GREEDY = cs.QLearning(epsilon=0, ties="first")
PAIR, LATTICE, NOISY = cs.Pool(size=2), cs.Lattice(width=4, height=4), cs.Match(noise=0.1)
STOPPING = cs.Match(stop_probability=0.1)
TURNOVER, MUTATION = cs.BestNeighbor(), cs.BestNeighbor(type_mutation_rate=0.1)
GRIM = cs.FixedStrategy(strategy="grim")
DEFECT_FIRST = cs.MatrixGame(actions=["defect", "cooperate"], payoffs=[[1, 5], [0, 3]])
ZERO_SUM = cs.MatrixGame(payoffs=[[0, -1, 1], [1, 0, -1], [-1, 1, 0]])


def stored(*agents, **settings):
    experiment = cs.Experiment(agents=dict(zip("abc", agents, strict=False)), seed=1, **settings)
    return plan_cells(experiment)[0].stored


@pytest.mark.parametrize(
    ("agents", "settings", "constant", "varying"),
    [
        (
            [cs.Sarsa()],
            {"evolution": TURNOVER},
            "a.share innate.CCCC",
            "payoff action_change_rate learned.CCCC",
        ),
        ([cs.Sarsa()], {"evolution": cs.BestNeighbor(inherit="learned")}, "a.share", "innate.CCCC"),
        ([cs.Sarsa(memory=0)], {}, "learned.CDCD", "learned.DDDD"),
        ([cs.Sarsa(learning_rate=0)], {}, "action_change_rate learned.CCCC", "payoff"),
        ([cs.Sarsa(initial_values=cs.Gene(0, 1))], {}, "a.share", "innate.CCCC"),
        ([cs.Sarsa(), D], {}, "a.share b.share", "b.payoff cooperation"),
        (
            [C, D, ABSENT],
            {"evolution": TURNOVER},
            "c.share innate.CDDC action_change_rate",
            "a.share innate.CCCC",
        ),
        ([C, D, ABSENT], {"evolution": MUTATION}, "innate.CDCD", "c.share innate.CDDC"),
        ([C, MIRROR], {"evolution": TURNOVER}, "payoff cooperation a.payoff", "a.share"),
        ([C, MIRROR], {"match": NOISY}, "a.share", "payoff cooperation"),
        ([C, MIRROR], {"match": cs.Match(initial_state="random")}, "a.share", "payoff cooperation"),
        ([C, MIRROR], {"match": STOPPING}, "cooperation", "payoff"),
        ([C, D], {"match": STOPPING, "population": PAIR}, "a.payoff", "b.payoff"),
        ([C, D], {}, "cooperation", "payoff"),
        ([C, D], {"population": cs.Pool(size=5)}, "a.share", "cooperation"),
        ([C, D], {"game": cs.Donation()}, "payoff", "a.payoff"),
        ([C, D], {"game": cs.PublicGoods()}, "payoff", "a.payoff"),
        ([MIRROR, D], {"population": PAIR}, "payoff cooperation a.payoff", ""),
        ([MIRROR, D], {"population": cs.CompleteGraph(size=6)}, "payoff cooperation", ""),
        ([MIRROR, D], {"population": LATTICE}, "a.share", "payoff cooperation"),
        ([MIRROR, PLACED], {"population": LATTICE}, "payoff cooperation", ""),
        ([MIRROR, PLACED], {"population": cs.Lattice(width=4, height=4, mixing=0.5)}, "a.share", "payoff"),
        ([MIRROR, PLACED], {"population": cs.SmallWorld(size=20)}, "a.share", "payoff"),
        ([GREEDY, MIRROR], {"population": PAIR}, "payoff learned.CCCC action_change_rate", ""),
        ([MIRROR, D], {"match": cs.Match(noise=0.1, payoffs="expected")}, "payoff cooperation", ""),
        ([C, D], {"game": DEFECT_FIRST, "evolution": TURNOVER}, "innate.CDCD", "innate.CCCC innate.DDDD"),
        ([GRIM, D], {"game": DEFECT_FIRST, "evolution": TURNOVER}, "innate.DCCC innate.DDDC", "innate.CDDD"),
        ([GRIM, C], {"game": DEFECT_FIRST, "evolution": TURNOVER}, "action.defect payoff", "a.share"),
        ([GREEDY], {}, "a.share", "payoff"),
        ([cs.QLearning()], {"game": ZERO_SUM}, "payoff a.payoff", "action.0"),
        ([cs.QLearning()], {"game": ZERO_SUM, "population": cs.Star(size=5)}, "a.share", "payoff"),
        ([C], {"population": LATTICE, "relinking": cs.Relinking()}, "mean_degree payoff", "clustering"),
        ([C], {"population": LATTICE, "relinking": cs.Relinking(rate=0)}, "clustering", ""),
    ],
)
def test_constants(agents, settings, constant, varying):
    cell = stored(*agents, **settings)
    assert set(constant.split()) <= set(cell.constants)
    assert set(varying.split()) <= set(cell.measures) - set(cell.constants)


def test_generation_0_has_more_constants():
    cell = stored(C, D, population=LATTICE, evolution=TURNOVER)
    assert {"a.share", "cooperation"} <= set(cell.constants_at_start)
    assert "payoff" not in cell.constants_at_start


def test_bounds():
    learner = cs.Sarsa(learning_rate=cs.Gene(0.1, 0.4))
    assert stored(learner, D).bounds == {
        "payoff": [1, 3],
        "a.payoff": [0, 5],
        "b.payoff": [1, 5],
        "a.learning_rate": [0.1, 0.4],
    }
    assert stored(learner, D, population=cs.Star(size=5)).bounds["payoff"] == [0, 5]


def test_strategies_evolve_only_where_genes_decide_them():
    by_gene, by_number = cs.Sarsa(initial_values=cs.Gene(0, 1)), cs.Sarsa(learning_rate=cs.Gene(0, 1))
    assert stored(by_gene, evolution=TURNOVER).strategies_evolve
    assert not stored(by_gene).strategies_evolve
    assert not stored(by_number, evolution=TURNOVER).strategies_evolve
