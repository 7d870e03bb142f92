"""The vector engine. It plays batches of runs, and knows no rule by name."""

from coopsim.engine.batch import Batch
from coopsim.engine.costs import bytes_per_run, check, rounds_per_generation, runs_per_batch
from coopsim.engine.plan import Run, batch_key, measure_names
from coopsim.engine.stages.structures import Stopped
from coopsim.tracing.program import tracing_once

__all__ = [
    "Batch",
    "Run",
    "Stopped",
    "batch_key",
    "bytes_per_run",
    "check",
    "measure_names",
    "rounds_per_generation",
    "runs_per_batch",
    "tracing_once",
]
