"""The cache of compiled code may save time, and can do no harm."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import llvmlite
import numba
import pytest

from coopsim.native import numba_compat
from coopsim.native.jit import compiled, with_globals


def _triple(number):
    return 3 * number


def is_loaded():
    """Whether a function that is new to this process comes from the cache. It must be right either way."""
    function = compiled(with_globals(_triple))
    assert function(14) == 42
    return bool(function.stats.cache_hits)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The function's file in a cache of its own."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert not is_loaded()
    assert is_loaded()
    [path] = tmp_path.glob("*/*")
    return path


def test_a_numba_without_the_needed_internals_uses_its_public_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba_compat, "rtsys", object())
    assert not is_loaded()
    assert is_loaded()
    assert {path.suffix for path in tmp_path.glob("*/*")} == {".nbi", ".nbc"}


def test_a_damaged_file_is_a_miss_and_is_mended(stored):
    whole = stored.read_bytes()
    places = [0, 31, 32, *range(33, len(whole), len(whole) // 8), len(whole) - 1]
    flipped = [whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :] for place in places]
    for damaged in (b"", whole[:10], whole[:-1], bytes(len(whole)), *flipped):
        stored.write_bytes(damaged)
        assert not is_loaded()
        assert is_loaded()


def test_a_file_that_can_be_neither_read_nor_replaced_is_a_miss(stored):
    stored.unlink()
    stored.mkdir()
    assert not is_loaded()
    assert list(stored.parent.iterdir()) == [stored]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EDQUOT, errno.EROFS])
def test_a_full_cache_is_a_miss(stored, monkeypatch, code):
    def fail(descriptor):
        raise OSError(code, os.strerror(code))

    stored.unlink()
    monkeypatch.setattr(os, "fsync", fail)
    assert not is_loaded()
    assert not list(stored.parent.iterdir())


def test_a_cache_that_goes_during_a_run_is_a_miss(stored):
    function = compiled(with_globals(_triple))
    shutil.rmtree(stored.parent)
    stored.parent.write_text("no longer a folder")
    assert function(14) == 42


@pytest.mark.skipif(not hasattr(numba.config, "CACHE_LOCATOR_CLASSES"), reason="this numba cannot be told to")
def test_with_no_writable_folder_each_process_compiles(stored, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(stored / "inside a file"))
    assert not is_loaded()


@pytest.mark.parametrize("library", [numba, llvmlite])
def test_another_version_of_the_compiler_has_files_of_its_own(stored, monkeypatch, library):
    with monkeypatch.context() as patch:
        patch.setattr(library, "__version__", "0.1.0")
        assert not is_loaded()
        assert is_loaded()
    assert is_loaded()


def test_two_kinds_of_processor_never_load_each_others_code(stored, tmp_path):
    def on_another_processor():
        script = "from test_compile_cache import is_loaded; print(is_loaded())"
        path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
        names = {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": "generic", "PYTHONPATH": path}
        return subprocess.check_output([sys.executable, "-c", script], env=os.environ | names, text=True)

    ours = stored.read_bytes()
    assert on_another_processor() == "False\n"
    # They share no file, so it does not matter in which order they write.
    [theirs] = set(stored.parent.iterdir()) - {stored}
    assert stored.read_bytes() == ours
    shutil.copy(theirs, stored)
    assert not is_loaded()


SCRIPT = """
from numba.core import event
import coopsim as cs

with event.install_recorder("numba:compile") as compilations:
    cs.run(cs.Experiment(
        generations=2,
        replicates=2,
        match=cs.Match(rounds=10, noise=0.01),
        population=cs.SmallWorld(size=12, degree=4, rewiring=0.2),
        agents={"learner": cs.Sarsa(learning_rate=cs.Gene(0, 1), initial_values=cs.Gene(0, 5))},
        evolution=cs.BestNeighbor(turnover=0.25, mutation_rate=0.05),
    ))
print(len(compilations.buffer))
"""


def test_a_second_process_compiles_nothing():
    _, second = (subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) for _ in range(2))
    assert second == "0\n"
