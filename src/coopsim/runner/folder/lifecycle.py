"""A folder from its lock to its report, and what the user is told if the work ends early."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from coopsim.errors import RunError
from coopsim.runner.execution.keeper import Keeper
from coopsim.runner.folder.files import claimed
from coopsim.runner.folder.keeper import FolderKeeper
from coopsim.runner.folder.reporting import add_report
from coopsim.runner.planning.plan import ExperimentPlan
from coopsim.wording import counted


@contextmanager
def keeping_in_folder(
    folder: Path, plan: ExperimentPlan, notice: Callable[[str], None], *, overwrite: bool, is_growing: bool
) -> Iterator[Keeper]:
    """Lock and prepare the folder. When the block ends, write the tables.

    `is_growing` says that the plan is one of several with more and more replicates.
    """
    with claimed(folder):
        keeper, has_opened = FolderKeeper(folder, plan, notice), False
        try:
            with keeper.receiving(overwrite=overwrite):
                has_opened = True
                _announce(keeper, notice, is_growing)
                yield keeper
            keeper.finish()
        except KeyboardInterrupt:
            saved = _what_is_saved(keeper, has_opened)
            raise KeyboardInterrupt(f"{saved} {_how_to_go_on(keeper, has_opened and overwrite)}") from None
        except OSError as error:
            raise RunError(
                f"cannot write to {folder}: {error.strerror or error}. {_what_is_saved(keeper, has_opened)} "
                f"Make room or mend the fault. {_how_to_go_on(keeper, has_opened and overwrite)}"
            ) from error
        except RunError as error:
            failure = RunError(f"{error}\n{_what_is_saved(keeper, has_opened)}")
            failure.results = keeper.results() if has_opened else None
            raise failure from error.__cause__


def write_report_of(folder: Path, notice: Callable[[str], None]) -> None:
    with claimed(folder):
        add_report(folder, notice)


def _announce(keeper: FolderKeeper, notice: Callable[[str], None], is_growing: bool) -> None:
    if keeper.holds_more and not is_growing:
        notice(f"{keeper.folder} is for a larger experiment, and its files stay so; this is a part of it")
    if keeper.finished.covers(keeper.asked.runs) and not is_growing:
        notice(f"every run is already done in {keeper.folder}")
    if count := keeper.saved.stateless_runs():
        notice(
            f"{keeper.folder} has no last state that this coopsim can use for {counted(count, 'run')}, "
            "so lengthening starts again from generation 0, with the same results"
        )


def _what_is_saved(keeper: FolderKeeper, has_opened: bool) -> str:
    if not has_opened:
        return "No run was started."
    if keeper.holds_old_results:
        return f"The earlier results in {keeper.folder} are untouched."
    runs = keeper.asked.runs
    checkpoints = ", with checkpoints of those under way" if keeper.saved.checkpoints else ""
    saved = sum(part.size for span in runs for part in keeper.finished.within(span))
    shorter = " Until all are, `cs.load` gives the shorter runs." if keeper.lengthens else ""
    return f"{saved:,} of {len(runs):,} runs are saved in {keeper.folder}{checkpoints}.{shorter}"


def _how_to_go_on(keeper: FolderKeeper, overwrite: bool) -> str:
    has_overwritten = overwrite and not keeper.holds_old_results
    return f"To go on, run the same command again{', without overwrite' if has_overwritten else ''}."
