import matplotlib
import numpy as np
import pandas as pd
import pytest

import coopsim as cs
from coopsim import theory

matplotlib.use("agg")

ROLES = cs.MatrixGame(
    payoffs=[[3, 0, 1], [5, 1, 2], [0, 4, 2]], column_payoffs=[[1, 2, 0], [0, 3, 1], [4, 1, 2]]
)
PAIRS = {
    "noise": (cs.Sarsa(), cs.FixedStrategy(strategy="pavlov"), cs.PrisonersDilemma(), cs.Match(noise=0.1)),
    "seats and large tables": (
        cs.QLearning(initial_values=cs.Gene(0, 5)),
        cs.RothErev(),
        ROLES,
        cs.Match(stop_probability=0.05, initial_state="random"),
    ),
    "one round": (cs.BushMosteller(), cs.BushMosteller(), cs.PrisonersDilemma(), cs.Match(rounds=1)),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_play_is_the_match_that_run_plays(pair):
    a, b, game, match = PAIRS[pair]
    pool = cs.Pool(size=2, matches=1)
    experiment = cs.Experiment(
        game=game, match=match, population=pool, agents={"a": a, "b": b}, generations=1, replicates=4, seed=5
    )
    agents = cs.run(experiment).agents.set_index(["replicate", "type"])
    for replicate in range(4):
        played = cs.play(a, b, game=game, match=match, seed=5, replicate=replicate)
        for name, values in played.values.items():
            agent = agents.loc[replicate, name]
            assert played.payoffs[name] == pytest.approx(agent.payoff, rel=1e-12)
            if "cooperation" in agent:
                assert (played.rounds[f"{name}.move"] == "cooperate").mean() == pytest.approx(
                    agent.cooperation
                )
            last = values[values.columns[0][0]].iloc[-1]
            assert last.tolist() == list(agent.learned[: len(last)])


def test_each_round_follows_the_learning_rule():
    learner = cs.QLearning(learning_rate=0.5, discount=0.5, epsilon=0.5)
    played = cs.play(learner, "tit_for_tat", match=cs.Match(rounds=30), seed=2)
    rounds, values = played.rounds, played.values["a"]["values"]
    assert rounds["b.move"].tolist() == ["cooperate", *rounds["a.move"][:-1]]
    table, state = pd.Series(0.0, values.columns), "CC"
    for number, row in rounds.iterrows():
        assert (row["a.state"], row["b.state"]) == (state, state[::-1])
        following = (row["a.move"][0] + row["b.move"][0]).upper()
        assert row["a.payoff"] == {"CC": 3, "CD": 0, "DC": 5, "DD": 1}[following]
        target = row["a.payoff"] + 0.5 * table[following].max()
        table[state, row["a.move"]] += 0.5 * (target - table[state, row["a.move"]])
        assert values.loc[number].tolist() == pytest.approx(table.tolist(), rel=1e-5)
        state = following
    assert rounds["a.state"].nunique() == 4
    moves, learned = played.plot().axes
    assert moves.images[0].get_array().shape[:2] == (2, 30)
    assert learned.lines
    assert all(line.get_ydata().tolist() in values.T.to_numpy().tolist() for line in learned.lines)


def test_a_round_robin_of_fixed_strategies_is_the_exact_table():
    names, match = ["tit_for_tat", "alternator", "defector", "pavlov"], cs.Match(rounds=7)
    table = cs.round_robin(names, match=match, replicates=2)
    exact = theory.payoff_table(cs.PrisonersDilemma(), names, match)
    for found in (table, table.low, table.high):
        pd.testing.assert_frame_equal(pd.DataFrame(found), exact)
    assert table.cooperation.loc["tit_for_tat", "defector"] == pytest.approx(1 / 7)
    assert table.cooperation.loc["defector", "tit_for_tat"] == 0
    assert table.ranking.payoff.to_dict() == pytest.approx(exact.mean(axis=1).to_dict())
    assert table.ranking.payoff.is_monotonic_decreasing
    setting = cs.Pool(size=10), cs.Fermi()
    pd.testing.assert_frame_equal(
        theory.fixation_probabilities(table, *setting), theory.fixation_probabilities(exact, *setting)
    )


def test_intervals_fit_the_noise():
    names, match = ["tit_for_tat", "pavlov"], cs.Match(noise=0.05)
    table = cs.round_robin(names, match=match, replicates=400, seed=1)
    errors = (table.high - table.low).to_numpy() / (2 * 1.966)
    misses = (table - theory.payoff_table(cs.PrisonersDilemma(), names, match)).to_numpy()
    assert (np.abs(misses) < 4 * errors).all()
    assert ((errors > 0) & (errors < 0.03)).all()


def test_a_round_robin_of_learners_averages_the_matches_of_play():
    agents = {"learner": cs.Sarsa(share=0.9), "other": cs.FixedStrategy(strategy="pavlov")}
    experiment = cs.Experiment(agents=agents, match=cs.Match(noise=0.1), seed=3)
    table = cs.round_robin(experiment, replicates=3)
    played = pd.DataFrame(cs.play("learner", "other", experiment, replicate=n).payoffs for n in range(3))
    assert [table.loc["learner", "other"], table.loc["other", "learner"]] == pytest.approx(
        list(played.mean())
    )


def test_learning_goes_on_through_matches_and_generations():
    agents = {"learner": cs.Sarsa(ties="first"), "defector": "defector"}
    settings = {"match": cs.Match(rounds=5), "replicates": 20, "seed": 1}
    newborn = cs.round_robin(agents, **settings)
    taught = cs.round_robin(agents, matches=50, generations=4, burn_in=3, **settings)
    assert newborn.high.loc["learner", "defector"] < 0.5 < taught.low.loc["learner", "defector"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.play("pavlov", "tft"), "b: no type, strategy or action"),
        (lambda: cs.play("cooperator", "defector", game=cs.PublicGoods()), "played in groups"),
        (lambda: cs.play(cs.Sarsa(), "pavlov", match=cs.Match(rounds=10**8)), "too many to keep"),
        (lambda: cs.round_robin([]), "not an empty one"),
        (lambda: cs.round_robin([cs.Sarsa(), cs.Sarsa(epsilon=0)]), "name them in a dict"),
        (lambda: cs.round_robin({"mine": cs.RothErev()}, game=cs.Donation()), "agents.mine"),
        (lambda: cs.round_robin(["pavlov"], matches=0), "matches"),
        (
            lambda: cs.round_robin(cs.Experiment(agents={"x": cs.Sarsa()}, sweep={"match.noise": [0, 0.1]})),
            "match: differs between",
        ),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(cs.ExperimentError, match=message):
        call()


def _trained(game, learner, rounds=300):
    match = cs.Match(rounds=rounds, initial_state="carry" if learner.memory_lasts != "life" else None)
    pool, sweep = cs.Pool(size=2, matches=1), {"match.noise": [0.1, 0]}
    experiment = cs.Experiment(
        game=game, match=match, population=pool, agents={"q": learner}, generations=3, seed=1, sweep=sweep
    )
    results = cs.run(experiment).select({"match.noise": 0})
    return results.agent(0, replicate=2), results.agent(1, replicate=2)


def test_a_stored_agent_learns_on_with_its_genes_and_tables():
    learner = cs.QLearning(learning_rate=cs.Gene(0.1, 0.9), discount=0.5, epsilon=0.5)
    a, b = _trained(cs.Snowdrift(), learner)
    played = cs.play(a, b, seed=1, start=("defect", 0), forced={"a": {1: "cooperate"}, "b": {1: 1}})
    first = played.rounds.iloc[0]
    assert (len(played.rounds), first["a.state"], first["b.state"]) == (300, "DC", "CD")
    assert (first["a.move"], first["b.move"]) == ("cooperate", "defect")
    assert first["a.payoff"] == cs.Snowdrift().matrix()[0, 1]
    table = a.learned.copy()
    error = first["a.payoff"] + 0.5 * table.loc["CD"].max() - table.loc["DC", "cooperate"]
    table.loc["DC", "cooperate"] += a.genes["learning_rate"] * error
    assert played.values["a"]["values"].iloc[0].tolist() == pytest.approx(table.to_numpy().ravel(), rel=1e-6)


def test_a_stored_agent_keeps_its_decayed_exploration_and_its_scheduled_numbers():
    experiment = cs.Experiment(
        agents={"q": cs.QLearning(epsilon=1, epsilon_decay=0.99)},
        population=cs.Pool(size=2, matches=1),
        schedule={"agents.q.epsilon_decay": {"at": [2], "values": [0.5]}},
        match=cs.Match(rounds=10),
        generations=3,
        seed=1,
    )
    exploration = cs.play(cs.run(experiment).agent(0), "pavlov").values["a"]["exploration"]
    assert exploration.iloc[0].item() == pytest.approx(0.99**20 * 0.5**11, rel=1e-6)
    with pytest.raises(cs.ExperimentError, match="schedule: these matches"):
        cs.play("q", "pavlov", experiment)


def test_frozen_agents_answer_a_forced_move_as_the_theory_says():
    game = cs.Pricing(price_count=4)
    a, b = _trained(game, cs.QLearning(epsilon=0.9, initial_values=cs.Gene(0, 9)), rounds=100)
    cycle = theory.limit_cycle(game, a.learned, b.learned, start=(a.last_moves[-1], b.last_moves[-1]))
    for move in range(4):
        played = cs.play(a, b, frozen=True, start=cycle.moves[-1], forced={"b": {1: move}})
        path = cycle.deviation("b", move).path(100)
        for name, agent in (("a", a), ("b", b)):
            assert played.rounds[f"{name}.move"].cat.codes.tolist() == path[f"{name}.move"].tolist()
            assert (played.values[name]["values"] == agent.learned.to_numpy().ravel()).all(axis=None)
    values = cs.play(a, b, frozen="b").values
    assert [len(values[name].drop_duplicates()) > 1 for name in "ab"] == [True, False]


def test_a_frozen_lifelong_memory_follows_the_start_and_the_moves():
    a, b = _trained(cs.Snowdrift(), cs.Sarsa(memory_lasts="life"))
    assert cs.play(a, "pavlov").rounds["a.state"].cat.codes[1] == a.others["last_state"]
    for start in ("CD", "DC"):
        moves = ["CD".index(move) for move in start]
        played = cs.play(a, b, frozen=True, start=moves, forced={"a": {1: 1, 2: 0}, "b": {1: 1, 2: 0}})
        assert played.rounds["a.state"].tolist()[:3] == [start, "DD", "CC"]


def test_freezing_leaves_a_fixed_strategy_its_chances():
    moves = cs.play("random", "tit_for_tat", frozen=True, seed=1).rounds["a.move"]
    assert set(moves) == {"cooperate", "defect"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frozen": "c"}, "frozen: must be"),
        ({"start": (0, 1, 0)}, "start: must be the last moves"),
        ({"start": (0, "defekt")}, "start: .*did you mean defect"),
        ({"forced": {1: 0}}, "forced: must give moves by player"),
        ({"forced": {"a": {301: 0}}}, "from 1 to 300"),
        ({"forced": {"a": {1: 2}}}, "forced.a: .* 0 to 1"),
        ({"game": cs.Pricing()}, "a: its tables are for a game with other actions"),
    ],
)
def test_mistakes_in_steering_a_match(options, message):
    learner = cs.QLearning(learning_rate=cs.Gene(0.1, 0.9), discount=0.5, epsilon=0.5)
    with pytest.raises(cs.ExperimentError, match=message):
        cs.play(*_trained(cs.Snowdrift(), learner), **options)
