"""No cell contradicts its label, over generated cases, sweeps and overrides.

The oracle reads a finished cell by its attributes, and knows nothing of how settings are applied.
"""

import random
import re
import tomllib
from collections import Counter
from functools import reduce

import coopsim as cs

EXAMPLES = 1500
FILE = {
    "generations": 20,
    "match": {"rounds": 7},
    "population": {"kind": "small_world", "size": 36},
    "agents": {
        "a": {"kind": "sarsa", "discount": {"gene": [0, 1]}},
        "b": {"kind": "fixed"},
    },
    "evolution": {"kind": "fermi", "mutation_rate": 0.1},
}
VALUES = {
    "generations": [10, 30],
    "game.kind": ["prisoners_dilemma", "donation"],
    "game.T": [4, 6],
    "match": [{"noise": 0}, {"noise": 0.2, "rounds": 3}, {"stop_probability": 0.5}],
    "match.noise": [0, 0.1],
    "match.rounds": [3, 5],
    "match.stop_probability": [0.25, 0.5],
    "population": [{"kind": "star", "size": 16}, {"kind": "small_world", "size": 25}, {"kind": "complete"}],
    "population.kind": ["scale_free", "small_world", "lattice"],
    "population.size": [16, 25],
    "population.mixing": [0, 0.5],
    "agents.a": [{"kind": "q_learning", "temperature": 2}, {"kind": "sarsa", "learning_rate": 0}],
    "agents.a.kind": ["sarsa", "expected_sarsa", "bush_mosteller"],
    "agents.a.learning_rate": [0, 0.5, {"gene": [0, 0.5]}],
    "agents.a.discount": [0.5, {"gene": [0, 1], "bits": 2}],
    "agents.a.discount.bits": [2, 4],
    "agents.a.epsilon": [0, 0.2],
    "agents.a.epsilon_decay": [0.5, 0.9],
    "agents.a.temperature": [1, 2],
    "agents.b": [{"kind": "fixed", "strategy": "grim"}, {"kind": "fixed", "count": 2}, False],
    "agents.b.share": [0.25, 0.5],
    "agents.b.count": [1, 2],
    "evolution": [False, {"kind": "tournament"}, {"kind": "fermi", "selection_strength": 2}],
    "evolution.kind": ["fermi", "death_birth", "best_neighbor"],
    "evolution.selection_strength": [2, 5],
    "evolution.mutation_rate": [0.01, 0.2],
    "relinking": [False, {"rule": "stranger"}],
    "relinking.rate": [0.1, 0.5],
}


def generate(seed):
    """A file's tables, and what --set gives."""
    chance = random.Random(seed)

    def keys(*counts):
        # Keys of different tables, since within one case or --set a key may refine its own table.
        by_table = {key.split(".")[0]: key for key in chance.sample(list(VALUES), chance.choice(counts))}
        return by_table.values()

    def settings(*counts):
        return {key: chance.choice(VALUES[key]) for key in keys(*counts)}

    def sweep(*counts):
        return {
            key: chance.sample(VALUES[key], 2) for key in chance.sample(list(VALUES), chance.choice(counts))
        }

    cases = {
        axis: {name: settings(0, 1, 1, 2) | {"sweep": sweep(0, 0, 0, 0, 1)} for name in ("one", "two")}
        for axis in ("x", "y")[: chance.choice([1, 1, 2])]
    }
    return FILE | {"cases": cases, "sweep": sweep(0, 1, 1, 2)}, settings(0, 1)


def has(cell, key, wanted):
    found = cell
    for part in key.split("."):
        found = found.get(part) if hasattr(found, "keys") else getattr(found, part, None)
    if wanted is False:
        return found is None
    if isinstance(wanted, dict) and "gene" in wanted:
        is_gene = isinstance(found, cs.Gene) and [found.low, found.high] == wanted["gene"]
        return is_gene and found.bits == wanted.get("bits", found.bits)
    if isinstance(wanted, dict):
        return found is not None and all(has(found, inner, value) for inner, value in wanted.items())
    return found == wanted


def swept_value(key, label):
    """The value that a column stands for. Tables and genes are shown as text, which is read back."""
    if not isinstance(label, str) or label in VALUES[key]:
        return label
    if label == "false":
        return False
    if label.startswith("gene"):
        return next(value for value in VALUES[key] if isinstance(value, dict))
    if "=" not in label and label[0].isdigit():
        return float(label)
    kind, _, keys = label.removesuffix(")").rpartition("(") if "=" in label else (label, "", "")
    pairs = re.findall(
        r"(\w+)=(?!gene)([\w.]+)", keys
    )  # a gene comes only from --set, and is checked as that
    table = {name: text if text.isalpha() else float(text) for name, text in pairs}
    return table | ({"kind": kind} if kind not in ("", "default") else {})


def untruths(data, overrides, cells):
    """Everything that a row says, or that was set for all rows, and that its cell does not have."""
    for cell in cells:
        said = list(overrides.items())
        for column, label in cell.settings.items():
            if column in data["cases"]:
                said += promised(data["cases"][column], label, overrides).items()
            elif label is not None:
                said.append((column, swept_value(column, label)))
        yield from ((str(cell), key) for key, value in said if not has(cell.experiment, key, value))
        gives_size = any(key in ("population", "population.size") for key, _ in said)
        if not gives_size and cell.experiment.population.node_count != FILE["population"]["size"]:
            yield str(cell), "size"


def promised(cases, name, overrides):
    """A case's settings, less those that the manual lets --set or the case's own sweep change."""
    case = {key: value for key, value in cases[name].items() if key != "sweep"}
    if "generations" in overrides and len(case) > 1:
        case.pop("generations", None)
    for key in (*overrides, *cases[name]["sweep"]):
        table, _, inner = key.rpartition(".")
        if isinstance(case.get(table), dict) and inner in case[table] and inner != "kind":
            rest = dict(case[table])
            value = rest.pop(inner)
            if key in cases[name]["sweep"] or all(
                given(other, table, inner) in (value, None) for other in cases.values()
            ):
                case[table] = rest
    return case


def given(case, table, key):
    """The value that a case or else the file gives to a key, and None where it is left to its default."""
    own = reduce(lambda inner, part: inner.get(part, {}), table.split("."), FILE)
    whole = case.get(table, own)
    return case.get(f"{table}.{key}", whole.get(key) if isinstance(whole, dict) else None)


def attempt(data, overrides):
    try:
        return cs.Experiment.from_dict(data, overrides), ""
    except cs.ExperimentError as error:
        return None, str(error)


def test_no_cell_contradicts_its_label_and_no_true_label_is_refused():
    outcomes = Counter()
    for seed in range(EXAMPLES):
        data, overrides = generate(seed)
        experiment, refusal = attempt(data, overrides)
        if experiment is not None:
            assert not list(untruths(data, overrides, experiment.cells())), seed
            outcomes["made with --set" if overrides else "made"] += 1
        elif "undoes this" in refusal and refusal.startswith("cases") and not overrides:
            # Format 1 makes the same cells unchecked, and so shows what was refused.
            assert list(untruths(data, {}, cs.Experiment.from_dict(data | {"format": 1}).cells())), seed
            outcomes["rightly refused"] += 1
    assert outcomes["made"] + outcomes["made with --set"] > EXAMPLES / 2
    assert min(outcomes[name] for name in ("made", "made with --set", "rightly refused")) > EXAMPLES / 30


def test_what_is_accepted_is_accepted_again_from_its_written_file():
    for seed in range(EXAMPLES // 3):
        experiment, _ = attempt(*generate(seed))
        if experiment is not None:
            assert (
                cs.Experiment.from_dict(tomllib.loads(experiment.to_toml())).cells() == experiment.cells()
            ), seed
