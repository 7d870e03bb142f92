"""Measures and cells in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from coopsim.errors import ExperimentError
from coopsim.mistakes import suggestion
from coopsim.wording import is_absent, value_text

ACTION_SHARE = "share of moves"
_LABELS = {"payoff": "payoff per round", "action_change_rate": "action change rate"}


def measure_label(measure: str) -> str:
    return _LABELS.get(measure, measure)


def cell_text(settings: Mapping[Any, Any]) -> str:
    return ", ".join(f"{axis} = {value_text(v)}" for axis, v in settings.items() if not is_absent(v))


def check_choice(argument: str, name: Any, known: Sequence[str]) -> None:
    if name not in known:
        advice = suggestion(name, known, "choices") if known else "these results have none"
        raise ExperimentError(f"{argument}: there is no {name!r}; {advice}")
