"""What every report says about graders that were not called, and results that this run did not make."""

from abcspec._util.phrases import count, series
from abcspec.engine.results import ProbeReport


def earlier_results(report: ProbeReport | None) -> str:
    """A clause, or nothing if all results are this run's."""
    reused, tasks = report.earlier if report else (0, 0)
    return f"results for {reused:,} of {count(tasks, 'task')} are from an earlier run" if reused else ""


def uncalled_graders(report: ProbeReport) -> str:
    """A clause, or nothing if no grader's absence fails the run."""
    if not (names := [grader.name for grader in report.uncalled]):
        return ""
    if not any(grader.was_called for grader in report.graders):
        return "no grader was called, so nothing is known to hold"
    return f"grader {series(names)} could not be called, so nothing is known about it"
