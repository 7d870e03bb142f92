"""The vector engine. It plays batches of runs. docs/contributing.md walks through it."""

from coopsim.engine.agents.rows import row_words
from coopsim.engine.batch import Batch
from coopsim.engine.costs import (
    bytes_per_run,
    check,
    reserved_bytes_per_run,
    rounds_per_generation,
    runs_per_batch,
)
from coopsim.engine.jitted.rules import jitted_rule_of
from coopsim.engine.loop import Stopped
from coopsim.engine.phases import describe_phases
from coopsim.engine.plan import Run, batch_key, measure_names, plan_of
from coopsim.engine.runs import Runs
from coopsim.engine.saved_states import joined_states, state_of_runs
from coopsim.tracing.program import tracing_once

__all__ = [
    "Batch",
    "Run",
    "Runs",
    "Stopped",
    "batch_key",
    "bytes_per_run",
    "check",
    "describe_phases",
    "jitted_rule_of",
    "joined_states",
    "measure_names",
    "plan_of",
    "reserved_bytes_per_run",
    "rounds_per_generation",
    "row_words",
    "runs_per_batch",
    "state_of_runs",
    "tracing_once",
]
