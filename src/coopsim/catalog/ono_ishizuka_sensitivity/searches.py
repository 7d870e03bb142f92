"""The searches that follow the survey. Each round has a seed of its own, and gives its scored readings."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from coopsim.catalog.ono_ishizuka_sensitivity.readings import Reading, Readings
from coopsim.catalog.ono_ishizuka_sensitivity.scores import scored

ROUNDS = ((32, 96, 2), (12, 32, 4))
"""How many of the last round's best readings guide each, and its readings and replicates."""
KEPT = 0.5
"""A value is kept if the guides have it at least this share as often as they have the commonest."""
FINAL_REPLICATES = 12

START: Reading = {
    "agents.learner.resets": "generation",
    "agents.learner.initial_values.gene": "[0, 100]",
    "evolution.mutation_rate": 0.02,
    "evolution.deaths": "gap",
    "agents.learner.learns_from": "played",
    "links": "6",
    "first_state": "cooperation",
    "mutation_of": "each bit",
    "no_learning": "greedy",
    "agents.learner.explores": "any",
    "population.size": 100,
    "pool_matches": "played",
    "degrees": "kept",
    "parent": "a neighbour",
}
"""A reading that an independent program's search had found."""
STEPS: dict[str, list[object]] = {
    "agents.learner.initial_values.gene": ["[0, 50]", "[0, 255]"],
    "evolution.mutation_rate": [0.002],
    "evolution.deaths": ["inverse", "poorest"],
    "agents.learner.learns_from": ["intended"],
    "links": ["4", "8"],
    "mutation_of": ["each gene"],
    "agents.learner.explores": ["other"],
    "population.size": [50, 200],
    "pool_matches": ["started"],
    "degrees": ["free"],
    "parent": ["or the dead"],
}
"""The values next to its own. The narrowing had agreed with it on the three choices that are not here."""
COMBINED = 3

STATED: Reading = {"evolution.mutation_rate": 0.0002, "degrees": "kept"}
"""What the paper itself says of the choices."""


def best(table: pd.DataFrame, count: int) -> list[Reading]:
    return list(table.nlargest(count, "score").to_dict("records"))


def narrow(readings: Readings, last: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Each round samples only the values that are common among the last one's best readings."""
    for number, (guides, count, replicates) in enumerate(ROUNDS, start=1):
        counts = {
            choice: last.nlargest(guides, "score")[choice].value_counts() for choice in readings.choices
        }
        kept = {choice: list(often.index[often >= KEPT * often.max()]) for choice, often in counts.items()}
        settings = {"seed": 100 + number, "replicates": replicates}
        last = scored(readings.play(f"closest-{number}", kept, min(count, len(last)), settings))
        yield last.assign(search="narrowing", round=f"{number}")
    settings = {"seed": 198, "replicates": FINAL_REPLICATES}
    yield readings.score_each("closest-final", best(last, 5), settings).assign(
        search="narrowing", round="final"
    )


def climb(readings: Readings) -> Iterator[pd.DataFrame]:
    """Change one choice at a time, and then try every combination of the best few changes."""
    changes = [(choice, value) for choice, values in STEPS.items() for value in values]
    singles = readings.score_each(
        "climb-1", [START, *({**START, choice: value} for choice, value in changes)], _climbing(1)
    )
    yield singles.assign(search="climb", round="1")
    chosen: dict[str, object] = {}
    for place in singles["score"][1:].sort_values(ascending=False).index:
        chosen.setdefault(*changes[place - 1])
    leading = list(chosen.items())[:COMBINED]
    mixed = [{**START, **dict(some)} for size in range(COMBINED + 1) for some in combinations(leading, size)]
    yield readings.score_each("climb-2", mixed, _climbing(2)).assign(search="climb", round="final")


def _climbing(step: int) -> dict[str, int]:
    """Runs in the pool split between two outcomes, so their means need more of them."""
    return {"seed": 300 + step, "replicates": 10 * step, "cases.structure.pool.replicates": 48 * step}


def keep_to_the_paper(readings: Readings, tried: pd.DataFrame) -> pd.DataFrame:
    """The best of all readings tried that have what the paper states, played again."""
    having = tried[(tried[list(STATED)] == pd.Series(STATED)).all(axis=1)].drop_duplicates(readings.choices)
    finalists = best(having, 4) or [{**START, **STATED}]
    settings = {"seed": 298, "replicates": FINAL_REPLICATES}
    return readings.score_each("stated-final", finalists, settings).assign(search="stated", round="final")
