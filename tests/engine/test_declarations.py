"""A new variable or phase takes one file, and the checked mode holds it to what it declares."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import coopsim as cs
from coopsim import engine
from coopsim.engine import phases, shortcuts
from coopsim.engine.phases import Phase, Position
from coopsim.engine.variables import RunVariables, declared

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
[NEW_FILE] = re.findall(r"```python\n(\"\"\"Each agent's age.*?)```", GUIDE, re.S)
SCRIPT = """
import coopsim as cs
from coopsim import engine
from coopsim.native.checking import AccessError

agents = {"c": cs.FixedStrategy(strategy="cooperator"), "d": cs.FixedStrategy(strategy="defector")}
match = cs.Match(payoffs="expected")
[cell] = cs.Experiment(agents=agents, population=cs.Pool(size=4), match=match, seed=1).cells()
first, second = (engine.Batch([engine.Run(cell.experiment, 0)]) for _ in range(2))
try:
    first.advance(3)
    second.restore(first.state())
    second.advance(2)
    print(second.store["ages"].tolist(), [row["phase"] for row in engine.describe_phases(second.plan)])
except AccessError as error:
    print(error)
"""
FIXED = {name: cs.FixedStrategy(strategy=name) for name in ("cooperator", "defector")}


def run_checked(folder, source):
    """The script finds a copy of the package beside it, with one more file."""
    shutil.copytree(
        Path(cs.__file__).parent, folder / "coopsim", ignore=shutil.ignore_patterns("__pycache__")
    )
    (folder / "coopsim" / "engine" / "agents" / "ages.py").write_text(source)
    (folder / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, folder / "script.py"],
        env=os.environ | {"COOPSIM_CHECKED": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.checked
def test_the_guides_file_is_allocated_run_and_saved(tmp_path):
    printed = run_checked(tmp_path, NEW_FILE)
    assert printed.startswith("[[5, 5, 5, 5]]")
    assert "'grow_older'" in printed
    assert "'rest'" not in printed  # The run has no evolution, and without ages it would rest.


@pytest.mark.checked
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("range(run.size)", "range(run.size + 1)", "an index is outside ages"),
        ('writes={"ages"}', 'reads={"ages"}', "it wrote ages, which it does not declare"),
        ("+= 1", "+= run.types[agent]", "it read types, which it does not declare"),
    ],
)
def test_the_checked_mode_stops_a_wrong_access(tmp_path, old, new, message):
    assert old in NEW_FILE
    assert run_checked(tmp_path, NEW_FILE.replace(old, new)).strip() == f"in the phase grow_older, {message}"


def test_a_variable_outside_the_engine_is_refused():
    with pytest.raises(TypeError, match=r"under coopsim\.engine"):
        type("Outside", (RunVariables,), {})


def phases_for(**settings):
    [cell] = cs.Experiment(agents=FIXED, seed=1, **settings).cells()
    return list(phases.phases_of(engine.plan_of(cell.experiment)))


def test_a_shortcut_is_off_for_a_phase_that_it_does_not_know():
    playing = Phase("play", Position.PLAY, print, {"types", "edge_ends"}, {"tallies"})
    assert shortcuts.can_use_payoff_table([playing])
    assert shortcuts.can_rest([playing])
    for reads, writes in [({"reputations"}, set()), (set(), {"reputations"}), ({phases.CHANCE}, set())]:
        assert not shortcuts.can_use_payoff_table([Phase("play", Position.PLAY, print, reads, writes)])
    assert not shortcuts.can_use_payoff_table([playing, Phase("age", 55, print, writes={phases.TABLES})])
    for reads, writes in [({phases.GENERATION}, set()), (set(), {"ages"}), ({phases.CHANCE}, {"values"})]:
        assert not shortcuts.can_rest([playing, Phase("new", 55, print, reads, writes)])


def test_phases_name_only_variables_of_state():
    known = {name for name, variable in declared().items() if variable.role == "state"}
    known |= {phases.CHANCE, phases.GENERATION, phases.GENES, phases.TABLES, phases.FAULTS}
    listed = phases_for(population=cs.Star(size=5), evolution=cs.Fermi(), relinking=cs.Relinking())
    assert [phase.name for phase in listed][:3] == ["open_streams", "relink", "look_up_events"]
    assert all(phase.reads | phase.writes <= known for phase in listed)


def test_only_one_module_uses_numbas_internals():
    sources = Path(cs.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if "numba.core" in path.read_text(encoding="utf-8")] == [
        "numba_compat.py"
    ]
