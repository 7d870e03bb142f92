"""What counts as cooperation, and that nothing depends on the order in which actions are listed."""

import itertools

import numpy as np
import pandas as pd
import pytest

import coopsim as cs
from coopsim.agents import NAMED_STRATEGIES
from coopsim.rules import Agent, Table, epsilon_greedy, greedy

DEFECT_FIRST = cs.MatrixGame(actions=["defect", "cooperate"], payoffs=[[1, 5], [0, 3]])
ROCK_PAPER_SCISSORS = cs.MatrixGame(
    actions=["rock", "paper", "scissors"], payoffs=[[1, 0, 2], [2, 1, 0], [0, 2, 1]]
)


def run(agent, game=DEFECT_FIRST, **changes):
    settings = {"population": cs.Pool(size=10), "generations": 2, "replicates": 2, "seed": 1}
    return cs.run(cs.Experiment(game=game, agents={"a": agent}, **settings | changes), progress=False)


@pytest.mark.parametrize(
    ("strategy", "cooperation", "label"),
    [("defect", 0, "DDDD"), ("cooperate", 1, "CCCC"), ("defector", 0, "DDDD"), ("pavlov", 1, "CDDC")],
)
def test_cooperation_is_the_action_of_that_name(strategy, cooperation, label):
    results = run(cs.FixedStrategy(strategy=strategy))
    row = results.summary.iloc[0]
    assert (row["cooperation"], row["action.cooperate"]) == (cooperation, cooperation)
    assert (row["action.defect"], row["payoff"]) == (1 - cooperation, 1 + 2 * cooperation)
    assert row[f"learned.{label}"] == 1
    assert set(results.agents.learned_strategy) == {label}


@pytest.mark.parametrize("strategy", [*NAMED_STRATEGIES, 0.3, (0.9, 0.5, 0.2, 0.1)])
def test_strategies_and_the_first_state_follow_the_cooperative_action(strategy):
    match, other = cs.Match(rounds=7, noise=0.1), cs.FixedStrategy(strategy="pavlov", first_move=0.2)
    usual, reordered = (
        cs.theory.memory_one_payoffs(game, strategy, other, match)
        for game in (cs.PrisonersDilemma(), DEFECT_FIRST)
    )
    assert (*reordered.payoffs, *reordered.cooperation) == pytest.approx((*usual.payoffs, *usual.cooperation))


def test_the_theory_follows_the_cooperative_action():
    assert cs.theory.best_response(DEFECT_FIRST, "tit_for_tat", 0.5).strategy == "DDCC"
    game = cs.MatrixGame(actions=["defect", "cooperate"], payoffs=[[1, 6], [0, 2]])
    assert cs.theory.behavioral_equilibria(game)[-1].cooperation == pytest.approx(1 / 7)
    assert cs.theory.social_optimum(game).cooperation == pytest.approx(2 / 3)


def test_states_are_named_by_the_cooperative_action():
    played = cs.play("tit_for_tat", "defector", game=DEFECT_FIRST, match=cs.Match(rounds=3))
    assert played.rounds["a.state"].tolist() == ["CC", "CD", "DD"]


def test_a_game_may_name_its_cooperative_action():
    game = cs.MatrixGame(payoffs=[[0, 4], [1, 3]], actions=["grab", "share"], cooperates="share")
    results = run(cs.FixedStrategy(strategy="cooperator"), game)
    assert results.summary[["cooperation", "action.share", "payoff"]].values.tolist() == [[1, 1, 3]]
    with pytest.raises(cs.ExperimentError, match=r"game.cooperates: .*did you mean share"):
        run(cs.Sarsa(), game.model_copy(update={"cooperates": "shar"}))


def test_a_game_with_no_cooperative_action_has_only_shares_of_actions():
    results = run(cs.FixedStrategy(), ROCK_PAPER_SCISSORS, population=cs.Pool(size=3000))
    assert "cooperation" not in {*results.measures, *results.agents}
    assert results.experiment.cells()[0].experiment.match.initial_state == "random"
    shares = results.summary[[f"action.{name}" for name in ROCK_PAPER_SCISSORS.actions]].iloc[0]
    assert shares.sum() == pytest.approx(1)
    assert shares.tolist() == pytest.approx([1 / 3] * 3, abs=4.5 * (2 / 9 / 24_000) ** 0.5)


@pytest.mark.parametrize(
    ("agent", "changes", "key"),
    [
        (cs.FixedStrategy(strategy="cooperator"), {}, "agents.a.strategy"),
        (cs.FixedStrategy(strategy=0.3), {}, "agents.a.strategy"),
        (cs.FixedStrategy(first_move=0.3), {}, "agents.a.first_move"),
        (cs.Episodic(initial_probability=0.3), {}, "agents.a.initial_probability"),
        (cs.Sarsa(), {"match": cs.Match(initial_state="cooperation")}, "match.initial_state"),
    ],
)
def test_what_needs_a_cooperative_action_is_refused_without_one(agent, changes, key):
    with pytest.raises(cs.ExperimentError, match=f"{key}: .*game.cooperates"):
        run(agent, ROCK_PAPER_SCISSORS, **changes)


def test_a_type_cannot_be_called_action():
    with pytest.raises(cs.ExperimentError, match="rename the type"):
        cs.estimate(cs.Experiment(agents={"action": cs.Sarsa()}))


class Bandit(Agent):
    def tables(self):
        return {"values": Table()}

    def choose(self, me, state, chance):
        return epsilon_greedy(me.values[state], 0.05, chance)

    def learn(self, me, step):
        me.values[step.state, step.action] += 0.1 * (step.payoff - me.values[step.state, step.action])


LEARNERS = {
    "q_learning": cs.QLearning(),
    "greedy": cs.Sarsa(epsilon=0),
    "expected_sarsa": cs.ExpectedSarsa(),
    "softmax": cs.Sarsa(temperature=1),
    "bush_mosteller": cs.BushMosteller(),
    "roth_erev": cs.RothErev(),
    "payoff_matching": cs.PayoffMatching(learning_rate=0.1),
    "episodic": cs.Episodic(),
    "own": Bandit(),
}


def largest_gap_between_orders(agent, seed):
    """In standard errors, for a random game under two random orders of its actions."""
    generator = np.random.default_rng(seed)
    count, cooperates = 2 + seed % 2, "a" if seed % 4 < 2 else None
    payoffs, names = generator.integers(1, 9, (count, count)), np.array(list("abc"))
    orders = generator.permutation(list(itertools.permutations(range(count))))
    runs = []
    for order in (orders[0], orders[0][::-1]):
        game = cs.MatrixGame(
            payoffs=payoffs[np.ix_(order, order)].tolist(),
            actions=names[order].tolist(),
            cooperates=cooperates,
        )
        results = run(agent, game, replicates=60, match=cs.Match(rounds=20, noise=0.02), seed=len(runs))
        runs.append(results.replicates[["payoff", *(f"action.{name}" for name in names[:count])]])
    return (abs(runs[0].mean() - runs[1].mean()) / np.hypot(runs[0].sem(), runs[1].sem())).max()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("learner", ["q_learning", "own"])
def test_the_order_of_actions_changes_nothing(learner, seed):
    assert largest_gap_between_orders(LEARNERS[learner], seed) < 4.5


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4, 12))
@pytest.mark.parametrize("learner", LEARNERS)
def test_the_order_of_actions_changes_nothing_for_any_learner(learner, seed):
    assert largest_gap_between_orders(LEARNERS[learner], seed) < 4.5


@pytest.mark.parametrize("agent", [cs.QLearning(ties="first"), Bandit(ties="first")], ids=["built_in", "own"])
def test_ties_may_go_to_the_first_action(agent):
    assert largest_gap_between_orders(agent, 0) > 10


@pytest.mark.parametrize(("values", "shares"), [([1, 0, 1], [0.45, 0.1, 0.45]), ([0, 0, 2], [0.1, 0.1, 0.8])])
def test_random_ties_share_the_greedy_moves_evenly(values, shares):
    agent = cs.Sarsa(initial_values=values, learning_rate=0, epsilon=0.3)
    found = run(agent, ROCK_PAPER_SCISSORS, population=cs.Pool(size=100)).series.filter(like="action.").mean()
    assert found.tolist() == pytest.approx(shares, abs=4.5 * 0.5 / 160_000**0.5)


class Plain(Agent):
    memory: int = 1

    def tables(self):
        return {"values": Table(lambda me: [1, 0])}


class Defects(Plain):
    def choose(self, me, state, chance):
        return 1


class AvoidsCosts(Plain):
    def choose(self, me, state, chance):
        return greedy(-me.values[state])

    def learn(self, me, step):
        me.values[step.state, step.action] += 0.5 * (-step.payoff - me.values[step.state, step.action])


class Machine(Plain):
    memory: int = 0

    def states(self, arena):
        return 4

    def choose(self, me, state, chance):
        return greedy(me.values[state])


@pytest.mark.parametrize("agent", [Defects(), AvoidsCosts(), Machine(), cs.FixedStrategy(strategy="random")])
def test_a_label_goes_only_to_agents_that_it_describes(agent):
    alone = run(agent, cs.PrisonersDilemma())
    assert [
        name for name in (*alone.measures, *alone.agents) if "learned." in name or "_strategy" in name
    ] == []
    assert alone.summary.action_change_rate.isna().all() == isinstance(agent, AvoidsCosts)
    agents = {"a": agent, "own": Bandit(), "grim": cs.FixedStrategy(strategy="grim")}
    mixed = cs.run(cs.Experiment(agents=agents, population=cs.Pool(size=9), generations=1), progress=False)
    assert mixed.summary.filter(regex=r"learned\.[CD]{4}$").sum(axis=1)[0] == pytest.approx(2 / 3)
    pd.testing.assert_series_equal(
        mixed.agents.learned_strategy.isna(), mixed.agents.type == "a", check_names=False
    )


def test_the_alternator_opens_with_cooperation():
    moves = cs.play("alternator", "defector", match=cs.Match(rounds=4)).rounds["a.move"]
    assert moves.tolist() == ["cooperate", "defect"] * 2
