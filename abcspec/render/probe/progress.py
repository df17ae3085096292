"""A progress bar on standard error, where that is a terminal."""

import contextlib
import sys
import time
from collections.abc import Iterator

from abcspec._util.phrases import one_line
from abcspec.engine.grading import Progress

_REDRAW_SECONDS = 0.1


@contextlib.contextmanager
def progress_bar(is_wanted: bool = True) -> Iterator[Progress]:
    if not (is_wanted and sys.stderr.isatty()):
        yield lambda grader, done, tasks: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("probing {task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    # With no thread of its own to redraw it, so that abcspec can still fork.
    with progress.Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        row, drawn = bar.add_task("", total=None), 0.0

        def show(grader: str, done: int, tasks: int) -> None:
            nonlocal drawn
            if done:
                bar.update(row, completed=done)
                if done == tasks or time.monotonic() - drawn > _REDRAW_SECONDS:
                    bar.refresh()
                    drawn = time.monotonic()
            else:
                bar.reset(row, total=tasks, description=one_line(grader))

        yield show
