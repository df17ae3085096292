"""A progress bar on standard error, where that is a terminal."""

import contextlib
import sys
from collections.abc import Iterator

from abcspec._util.phrases import one_line
from abcspec.engine.grading import Progress


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda grader, done, tasks: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("probing {task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        row = bar.add_task("", total=None)

        def show(grader: str, done: int, tasks: int) -> None:
            if done:
                bar.update(row, completed=done)
            else:
                bar.reset(row, total=tasks, description=one_line(grader))

        yield show
