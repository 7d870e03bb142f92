"""What a run says on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from coopsim.wording import printable


class Display:
    """`progress` None means a bar on a terminal only; False silences the notices too."""

    def __init__(self, progress: bool | None) -> None:
        self._silent = progress is False
        self._has_bar = sys.stderr is not None and sys.stderr.isatty() if progress is None else progress
        self._said: set[str] = set()

    def notice(self, text: str) -> None:
        """Each is given once, though an experiment may be run in several parts."""
        if not self._silent and text not in self._said:
            self._said.add(text)
            print(printable(text), file=sys.stderr)

    @contextmanager
    def bar(self, rounds: float, runs: int, runs_done: int) -> Iterator[Callable[[float, int], None]]:
        """Gives a function to call with the rounds just played and the runs just finished."""
        if not self._has_bar:
            yield lambda played, finished: None
            return
        from rich import progress
        from rich.console import Console

        with progress.Progress(
            progress.TextColumn("{task.fields[done]:,}/{task.fields[runs]:,} runs"),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=Console(stderr=True),
            refresh_per_second=4,
            redirect_stdout=False,
        ) as bar:
            task = bar.add_task("", total=rounds, done=runs_done, runs=runs)

            def advance(played: float, finished: int) -> None:
                nonlocal runs_done
                runs_done += finished
                bar.update(task, advance=played, done=runs_done)

            yield advance
            bar.update(task, completed=rounds)
