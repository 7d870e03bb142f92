"""Small experiments that all share one compiled kernel, and ways to compare and watch their runs."""

import subprocess
import sys
import time

import pandas as pd

import coopsim as cs

TABLES = ("summary", "replicates", "series", "agents")


def small(**changes):
    values = {
        "seed": 0,
        "replicates": 3,
        "generations": 8,
        "match": cs.Match(rounds=10, noise=0.01),
        "population": cs.SmallWorld(size=12, degree=4, rewiring=0.2),
        "agents": {"learner": cs.Sarsa(learning_rate=cs.Gene(0, 1), initial_values=cs.Gene(0, 5))},
        "evolution": cs.BestNeighbor(turnover=0.25, mutation_rate=0.05),
        "sweep": {"match.noise": [0.01, 0.1]},
    }
    return cs.Experiment(**values | changes)


def lasting(seconds, **changes):
    """Four runs that take about this long in all, on a core that plays 3e8 rounds a second."""
    population = cs.SmallWorld(size=200, degree=4, rewiring=0.2)
    values = {"population": population, "match": cs.Match(rounds=1000, noise=0.01), "replicates": 2}
    return small(generations=round(seconds * 3e8 / (4 * 400 * 1000)), **values | changes)


class Fragile(cs.Agent):
    luck: cs.Heritable = cs.heritable(cs.Gene(0, 1), "It differs between replicates, and mutates.")
    limit: cs.Heritable = cs.heritable(2.0, "An agent whose luck reaches this fails.")
    kind = "fragile_in_a_run"

    def tables(self):
        return {"values": cs.Table()}

    def choose(self, me, state, chance):
        return 0 if chance < me.luck else 1

    def learn(self, me, step):
        assert me.luck < me.limit


def fragile(limit, **changes):
    """The limit changes nothing in a run that does not fail, and one above 1 is never reached."""
    values = {
        "population": cs.Pool(size=10),
        "evolution": cs.Tournament(mutation_rate=0.05),
        "replicates": 100,
        "sweep": {},
    }
    return small(agents={"a": Fragile(limit=limit)}, **values | changes)


def assert_same(first, second):
    for table in TABLES:
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table), check_exact=True)


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def stop_at(watch, run, generation=0):
    """Press Ctrl-C, once, when this (noise, replicate) reaches the generation."""

    def interrupt(runs, batch):
        if run in runs and batch.generation >= generation:
            watch.before = lambda runs, batch: None
            raise KeyboardInterrupt

    watch.before = interrupt


def flip(path, place, bit=0):
    with path.open("r+b") as file:
        file.seek(place)
        [byte] = file.read(1)
        file.seek(place)
        file.write(bytes([byte ^ 1 << bit]))


def start_run(file, folder, workers=2):
    """Run an experiment file in a process of its own, which prints a line when it is about to begin."""
    script = (
        "import sys, coopsim, coopsim.engine, coopsim.runner.execution.play as play\n"
        "play.CHECKPOINT_SECONDS = 0.05\n"
        "play._CHECKPOINT_BYTES_A_SECOND = 1e12\n"
        "coopsim.engine.runs_per_batch = lambda experiment: 2\n"
        "print('ready', flush=True)\n"
        f"coopsim.run(sys.argv[1], out=sys.argv[2], workers={workers}, report=False)"
    )
    command = [sys.executable, "-c", script, str(file), str(folder)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "ready\n", process.communicate()
    return process


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
