"""A folder from its lock to its report, and what the user is told if the work ends early."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coopsim.errors import RunError
from coopsim.runner.execution.keeper import Keeper
from coopsim.runner.folder.files import claimed
from coopsim.runner.folder.keeper import FolderKeeper
from coopsim.runner.folder.reporting import add_report
from coopsim.runner.planning.plan import ExperimentPlan
from coopsim.runner.progress import Display


@contextmanager
def keeping_in_folder(
    folder: Path, plan: ExperimentPlan, display: Display, *, overwrite: bool, report: bool
) -> Iterator[Keeper]:
    """Lock and prepare the folder. When the block ends, write the tables and the report."""
    with claimed(folder):
        keeper = None
        try:
            keeper = FolderKeeper(folder, plan, overwrite, display.notice)
            if keeper.holds_more:
                display.notice(
                    f"{folder} is for a larger experiment, and its files stay so; this is a part of it"
                )
            if keeper.finished.issuperset(plan.runs):
                display.notice(f"every run is already done in {folder}")
                yield keeper
            else:
                with keeper.receiving():
                    yield keeper
            keeper.finish()
        except KeyboardInterrupt:
            raise KeyboardInterrupt(
                f"{_what_is_saved(keeper, plan)} {_how_to_go_on(keeper, overwrite)}"
            ) from None
        except OSError as error:
            raise RunError(
                f"cannot write to {folder}: {error.strerror or error}. {_what_is_saved(keeper, plan)} "
                f"Make room or mend the fault. {_how_to_go_on(keeper, overwrite)}"
            ) from error
        except RunError as error:
            failure = RunError(f"{error}\n{_what_is_saved(keeper, plan)}")
            failure.results = keeper and keeper.results()
            raise failure from error.__cause__
        if report:
            add_report(folder, display)


def _what_is_saved(keeper: FolderKeeper | None, plan: ExperimentPlan) -> str:
    if keeper is None:
        return "No run was started."
    if keeper.holds_old_results:
        return f"The earlier results in {keeper.folder} are untouched."
    runs = plan.runs
    checkpoints = ", with checkpoints of those under way" if keeper.checkpoints.saved else ""
    saved = len(keeper.finished.intersection(runs))
    return f"{saved:,} of {len(runs):,} runs are saved in {keeper.folder}{checkpoints}."


def _how_to_go_on(keeper: FolderKeeper | None, overwrite: bool) -> str:
    has_overwritten = overwrite and keeper is not None and not keeper.holds_old_results
    return f"To go on, run the same command again{', without overwrite' if has_overwritten else ''}."
