"""Whether a folder may take an experiment, and if not, what differs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from coopsim.errors import ExperimentError
from coopsim.results.folder import FolderPlan
from coopsim.runner.folder.replay import changed_functions
from coopsim.runner.folder.saved_work import FolderWork
from coopsim.runner.planning.plan import ExperimentPlan

_MOST_SHOWN = 8


def check_same_model(folder: Path, old: dict[str, Any], new: dict[str, Any]) -> None:
    """Compare two provenances."""
    if (version := old.get("model_version", 1)) != new["model_version"]:
        difference = (
            f"coopsim {old['packages']['coopsim']} made them under version {version} of the model, and this "
            f"is version {new['model_version']}, in which a seed may give other results"
        )
        lack = ["they are in format 1, which has no last states for longer runs to go on from"]
        differences = [difference, *lack * (old["format"] == 1)]
        raise _refusal(folder, differences, "`cs.load` and `coopsim report` still open them. ")
    changed = {
        kind
        for kind, uses in new["rules"].items()
        for settings, fingerprint in uses.items()
        if old["rules"].get(kind, {}).get(settings, fingerprint) != fingerprint
    }
    for one, other in ((old, new), (new, old)):  # a user's rule may take a built-in one's kind
        changed |= one["rules"].keys() & set(other["built_in_rules"]) - set(one["built_in_rules"])
    differences = [
        f"your rule {kind!r} has changed, or a value that it reads has" for kind in sorted(changed)
    ]
    if differences:
        raise _refusal(folder, differences, "")
    was = old.get("functions", {})
    _refuse_functions(
        folder, [name for name, now in new.get("functions", {}).items() if was.get(name, now) != now]
    )


def check_functions(folder: Path, plan: ExperimentPlan, saved: FolderWork) -> None:
    _refuse_functions(folder, changed_functions(plan, saved))


def _refuse_functions(folder: Path, changed: list[str]) -> None:
    if changed:
        differences = [
            f"the function of measures.{name} has changed, or a value that it reads has" for name in changed
        ]
        raise _refusal(folder, differences, "")


def replaces_plan(
    folder: Path, old: FolderPlan, longer: FolderPlan | None, new: FolderPlan, saved: FolderWork
) -> bool:
    """True if the new plan covers all the work in the folder; False if it is only a part of the old plan.

    `longer` is the plan of a lengthening that is under way.
    """
    asked, served = new.runs, saved.served()
    if any(cell.key in served.cells for cell in old.cells) and served.covers(saved.held):
        return True
    if old.runs.covers(asked) or (longer and longer.runs.covers(asked)):
        return False
    advice = "To add to them, keep all their replicates and swept values, and change nothing else. "
    differences = list(_differences((longer or old).description, new.description, ""))
    if longer:
        advice = "They are being lengthened, and the same command as before goes on with that. "
    elif any(re.match(r"(\S+\.)?generations was", line) for line in differences):
        advice = (
            "To lengthen them, raise generations, and keep their burn_in, their snapshots, and all their "
            "replicates and swept values. "
        )
        if isinstance(new.description["replicates"], dict):
            most = max(cell.replicates for cell in old.cells)
            advice += f"A precision may ask for fewer runs than they have, so give replicates = {most}. "
    raise _refusal(folder, differences or ["a default has changed"], advice)


def _differences(old: Any, new: Any, key: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict) and old.get("kind") == new.get("kind"):
        for name in old | new:
            yield from _differences(old.get(name), new.get(name), f"{key}.{name}" if key else name)
        if key == "agents" and old.keys() == new.keys() and list(old) != list(new):
            yield f"agents were in the order {', '.join(old)}, and are now {', '.join(new)}"
    elif isinstance(old, dict) and isinstance(new, dict):
        yield from _differences(old.get("kind"), new.get("kind"), f"{key}.kind")
    elif old != new and (changed := _changed_inputs(old, new, key)):
        yield from (f"the input {name} has changed ({key})" for name in changed)
    elif old != new:
        yield f"{key} was {_shown(old)} and is now {_shown(new)}"


def _changed_inputs(old: Any, new: Any, key: str) -> list[str]:
    if not key.endswith(("population.path", "start.folder")) or old is None or new is None:
        return []
    before, after = (
        {PurePosixPath(path) for path in (v if isinstance(v, list) else [v])} for v in (old, new)
    )
    return sorted({path.name for path in before - after} & {path.name for path in after - before})


def _shown(value: Any) -> str:
    text = "not set" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else f"{text[:117]}..."


def _refusal(folder: Path, differences: list[str], advice: str) -> ExperimentError:
    lines = differences[:_MOST_SHOWN]
    if len(differences) > _MOST_SHOWN:
        lines.append(f"and {len(differences) - _MOST_SHOWN} more")
    listed = "".join(f"  {line}\n" for line in lines)
    return ExperimentError(
        f"{folder} holds other results:\n{listed}{advice}"
        "Choose another folder, or replace them with --overwrite (overwrite=True in Python)."
    )
