import os
from types import SimpleNamespace

import pytest

from coopsim import engine
from coopsim.runner import launch
from coopsim.runner.execution import chunks, play


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    """Reports are slow to draw, and have their own tests."""
    monkeypatch.setattr(launch, "add_report", lambda folder, display: None)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """Only a power cut could show the difference, and a small run spends most of its time there."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def watch(monkeypatch):
    """Lists each batch's runs and threads, counts generations played, and calls `before(runs, batch)`."""
    seen = SimpleNamespace(runs=[], threads=[], generations=0, before=lambda runs, batch: None)

    class Watched(engine.Batch):
        def __init__(self, runs, threads=1, **options):
            super().__init__(runs, threads=threads, **options)
            self.watched = [(run.experiment.match.noise, run.replicate) for run in runs]
            seen.runs += self.watched
            seen.threads.append(threads)

        def advance(self, generations):
            seen.before(self.watched, self)
            seen.generations += generations * len(self.watched)
            return super().advance(generations)

    monkeypatch.setattr(engine, "Batch", Watched)
    return seen


@pytest.fixture
def single_runs(monkeypatch):
    monkeypatch.setattr(engine, "runs_per_batch", lambda experiment: 1)


@pytest.fixture
def checkpoint_always(monkeypatch):
    """A checkpoint after every generation."""
    monkeypatch.setattr(play, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(play, "_CHECKPOINT_BYTES_A_SECOND", float("inf"))
    monkeypatch.setattr(play, "_ROUNDS_IN_FIRST_CHUNK", 0)
    monkeypatch.setattr(chunks, "CHUNK_SECONDS", 0)
