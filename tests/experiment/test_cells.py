import networkx as nx
import numpy as np
import pandas as pd
import pytest

import coopsim as cs

BASE = {
    "match": cs.Match(rounds=7, noise=0.5),
    "population": cs.SmallWorld(size=20),
    "agents": {"a": cs.Sarsa(epsilon=0.2, share=0.5, discount=cs.Gene(0, 1, 8)), "b": cs.FixedStrategy()},
    "evolution": cs.BestNeighbor(turnover=0.5, mutation_rate=0.1),
}
STRUCTURES = {
    "structure": {
        "pool": {"population": cs.Pool(size=10), "evolution": cs.Tournament()},
        "ring": {"match.noise": 0.25, "sweep": {"population.rewiring": [0, 1]}},
    }
}


def study(**keys):
    return cs.Experiment(**BASE | keys)


def by_case(settings):
    return study(cases={"axis": {"only": settings}}).cells()[0].experiment


def by_sweep(settings):
    return study(sweep={key: [value] for key, value in settings.items()}).cells()[0].experiment


def by_set(settings):
    return study().with_settings(settings).cells()[0].experiment


def test_cells_are_every_combination_with_a_cases_own_sweep_empty_elsewhere():
    cells = study(cases=STRUCTURES, sweep={"game.T": [4, 6]}).cells()
    assert list(cells[0].settings) == ["structure", "population.rewiring", "game.T"]
    assert [tuple(cell.settings.values()) for cell in cells] == [
        (structure, rewiring, temptation)
        for structure, rewiring in [("pool", None), ("ring", 0), ("ring", 1)]
        for temptation in (4, 6)
    ]
    last = cells[-1].experiment
    assert (last.game.T, last.population.rewiring, last.match.noise) == (6, 1, 0.25)
    assert cells[0].experiment.evolution == cs.Tournament()
    assert not last.sweep and not last.cases


@pytest.mark.parametrize("route", [by_case, by_sweep, by_set])
@pytest.mark.parametrize(
    ("settings", "key", "expected"),
    [
        ({"match.noise": 0}, "match", cs.Match(rounds=7)),
        ({"match": {"noise": 0.1}}, "match", cs.Match(rounds=100, noise=0.1)),
        ({"match.stop_probability": 0.1}, "match", cs.Match(stop_probability=0.1, noise=0.5)),
        ({"population.size": 8, "population": {"kind": "pool"}}, "population", cs.Pool(size=8)),
        ({"population.kind": "pool"}, "population", cs.Pool(size=20)),
        (
            {"evolution.update": "sync", "evolution.kind": "fermi"},
            "evolution",
            cs.Fermi(update="sync", mutation_rate=0.1),
        ),
        ({"evolution": None}, "evolution", None),
        ({"evolution": False}, "evolution", None),
        ({"relinking.rate": 0.5}, "relinking", cs.Relinking(rate=0.5)),
        ({"generations": 10}, "burn_in", 5),
        ({"snapshots": [1, 2]}, "snapshots", (1, 2)),
        ({"agents": {"c": {"kind": "fixed"}}}, "agents", {"c": cs.FixedStrategy()}),
    ],
)
def test_a_setting_means_the_same_by_every_route(route, settings, key, expected):
    if key == "match":
        expected = expected.model_copy(update={"initial_state": "cooperation", "payoffs": "sampled"})
    assert getattr(route(settings), key) == expected


@pytest.mark.parametrize("route", [by_case, by_sweep, by_set])
def test_settings_of_agents(route):
    cell = route({"agents.a.temperature": 2, "agents.a.count": 3, "agents.a.discount.bits": 4})
    assert cell.agents["a"] == cs.Sarsa(temperature=2, count=3, discount=cs.Gene(0, 1, 4))
    cell = route({"agents.b": False, "agents.c": cs.Episodic(), "agents.a.kind": "payoff_matching"})
    assert cell.agents == {"a": cs.PayoffMatching(share=0.5), "c": cs.Episodic()}


def test_a_table_without_a_kind_edits():
    cell = by_case({"population": {"degree": 2}, "agents": {"a": {"discount": {"gene": [0, 0.5]}}}})
    assert cell.population == cs.SmallWorld(size=20, degree=2)
    assert cell.agents["a"] == cs.Sarsa(epsilon=0.2, share=0.5, discount=cs.Gene(0, 0.5))
    assert "b" in cell.agents


def test_later_axes_then_the_sweep_then_set_win():
    first = {"game.T": 6, "game.R": 6, "game.P": 6, "overridable": ["game"]}
    cases = {"first": {"x": first}, "second": {"y": {"game.T": 7}}}
    experiment = study(cases=cases, sweep={"game.R": [8], "game.S": [8, 9]})
    (cell,) = experiment.with_settings({"game.P": 10, "game.S": 10}).cells()
    assert cell.experiment.game == cs.PrisonersDilemma(T=7, R=8, P=10, S=10)
    assert cell.settings == {"first": "x", "second": "y", "game.R": 8}


def test_set_reaches_into_whole_tables_and_removes_a_cases_axis():
    structures = {"pool": {"population": cs.Pool(size=20)}, "ring": STRUCTURES["structure"]["ring"]}
    experiment = study(cases={"structure": structures}, sweep={"game": [cs.Donation(), cs.Snowdrift()]})
    cells = experiment.with_settings({"population.size": 30, "game.cost": 0.5}).cells()
    assert {(c.experiment.population.size, c.experiment.game.cost) for c in cells} == {(30, 0.5)}
    cells = experiment.with_settings({"population": cs.Star(), "cases.structure.pool": False}).cells()
    assert [cell.experiment.population for cell in cells] == [cs.Star()] * 2


def test_set_of_an_exclusive_key_removes_its_rivals_from_cases_and_sweeps():
    case = {"agents.a.count": 1, "overridable": ["agents.a.count"]}
    experiment = study(sweep={"match.rounds": [1, 2]}, cases={"x": {"y": case}})
    (cell,) = experiment.with_settings({"match.stop_probability": 0.5, "agents.a.share": 0.25}).cells()
    assert (cell.experiment.match.expected_rounds, cell.experiment.type_counts()) == (2, [5, 15])


@pytest.mark.parametrize(
    "axes",
    [
        {"sweep": {"evolution.kind": ["fermi", "death_birth"]}},
        {"cases": {"rule": {kind: {"evolution.kind": kind} for kind in ("fermi", "death_birth")}}},
    ],
)
def test_set_of_a_key_that_only_the_cells_kinds_have(axes):
    cells = (
        study(**axes).with_settings({"evolution.selection_strength": 9, "evolution.mutation_rate": 0}).cells()
    )
    assert [cell.experiment.evolution for cell in cells] == [
        cs.Fermi(selection_strength=9),
        cs.DeathBirth(selection_strength=9),
    ]


def test_set_changes_the_axes_themselves():
    def rows(settings):
        return [str(cell) for cell in study(cases=STRUCTURES).with_settings(settings).cells()]

    assert rows({"cases.structure.ring": False, "sweep.game.T": [4]}) == ["structure = pool, game.T = 4"]
    assert rows({"cases.structure": False}) == rows({"cases": {}}) == [""]
    assert rows({"cases.structure.ring.sweep.population.rewiring": [0.5]})[1:] == [
        "structure = ring, population.rewiring = 0.5"
    ]


def test_set_can_mend_what_would_be_refused():
    data = {"agents": {"a": {"kind": "sarsa", "epsilon": 2}}, "burn_in": 500}
    experiment = cs.Experiment.from_dict(data, {"agents.a.epsilon": 1, "burn_in": False, "game.T": 4})
    assert experiment == cs.Experiment(agents={"a": cs.Sarsa(epsilon=1)}, game=cs.PrisonersDilemma(T=4))
    assert data["agents"]["a"]["epsilon"] == 2


@pytest.mark.parametrize(
    ("key", "values", "column"),
    [
        ("match.noise", np.array([0, 0.5]), [0.0, 0.5]),
        ("match.noise", pd.Series([0, 0.5]), [0.0, 0.5]),
        ("match.rounds", range(1, 3), [1, 2]),
        ("evolution.include_self", np.array([True, False]), [True, False]),
        (
            "agents.a.discount",
            [0.5, cs.Gene(0, 1), {"gene": [0, 1], "bits": 2}],
            ["0.5", "gene [0, 1]", "gene [0, 1], 2 bits"],
        ),
        ("agents.b.strategy", ["pavlov", [1, 0, 0.5, 0]], ["pavlov", "[1, 0, 0.5, 0]"]),
        ("evolution", [None, cs.Fermi(), cs.Fermi(update="sync")], ["false", "fermi", "fermi(update=sync)"]),
        (
            "population",
            [nx.path_graph(4), nx.star_graph(3)],
            ["graph=<4 nodes, 3 edges> #1", "graph=<4 nodes, 3 edges> #2"],
        ),
    ],
)
def test_columns_hold_plain_scalars_or_short_text(key, values, column):
    found = [cell.settings[key] for cell in study(sweep={key: values}).cells()]
    assert [(type(value), value) for value in found] == [(type(value), value) for value in column]


def test_a_large_sweep_shares_its_unchanged_tables():
    cells = study(sweep={"match.noise": np.linspace(0, 1, 40), "game.T": range(50)}).cells()
    distinct = [len({id(getattr(c.experiment, key)) for c in cells}) for key in ("match", "game", "agents")]
    assert (len(cells), distinct) == (2000, [40, 50, 1])


@pytest.mark.parametrize("name", ["<script>", "$x^$", "=1+1", "two words", "kind", "sweep", 'é"\\'])
def test_any_text_without_a_dot_names_a_type(name, tmp_path):
    experiment = cs.Experiment(agents={name: cs.Sarsa()}, sweep={f"agents.{name}.epsilon": [1]})
    (tmp_path / "e.toml").write_text(experiment.to_toml(), encoding="utf-8")
    assert cs.Experiment.from_file(tmp_path / "e.toml").cells()[0].experiment.agents[name].epsilon == 1


def test_a_swept_network_file_goes_by_its_name_as_text_or_as_a_path(tmp_path):
    files = [tmp_path / "a.edges", tmp_path / "b.edges"]
    for file in files:
        file.write_text("1 2\n2 3\n")
    for values in (files, list(map(str, files))):
        experiment = cs.Experiment(
            population=cs.NetworkFile(files[0]), agents={"a": cs.Sarsa()}, sweep={"population.path": values}
        )
        assert [cell.settings["population.path"] for cell in experiment.cells()] == ["a.edges", "b.edges"]
