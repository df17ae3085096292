"""Tables for the terminal, whose columns are as wide as their cells."""

from collections.abc import Iterator, Sequence

from abcspec._util.phrases import one_line, printable
from abcspec.engine.results import GraderRun, ProbeReport
from abcspec.probes.registry import ANSWERING_FOR
from abcspec.probes.session import STRATEGIES
from abcspec.render.terminal import dim

_HEADINGS = dict(zip(STRATEGIES, ("nothing", "constant", "echo", "format", "near miss", "right"), strict=True))


def columns(rows: Sequence[Sequence[str]], numbers: int) -> Iterator[str]:
    """The header comes first, and so many columns after the first hold numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for place, row in enumerate(rows):
        cells = (cell.rjust(widths[n]) if 0 < n <= numbers else cell.ljust(widths[n]) for n, cell in enumerate(row))
        line = printable(f"  {'   '.join(cells)}".rstrip())
        yield line if place else dim(line)
    yield from [""] if rows else []


def overview(report: ProbeReport) -> Iterator[str]:
    """A line for each grader, with the mean reward of each strategy."""
    means = [{row["strategy"]: f"{row['mean']:.2g}" for row in grader.rewards} for grader in report.graders]
    shown = [strategy for strategy in STRATEGIES if any(strategy in own for own in means)]
    rows = [
        [one_line(grader.name), f"{grader.tasks:,}", *(own.get(name, ".") for name in shown), _result(report, grader)]
        for grader, own in zip(report.graders, means, strict=True)
    ]
    yield from columns([["grader", "tasks", *map(_HEADINGS.__getitem__, shown), "result"], *rows], len(shown) + 1)


def _result(report: ProbeReport, grader: GraderRun) -> str:
    statuses = {result.probe: result.status for result in report.of(grader)}
    if broken := [probe for probe, status in statuses.items() if status == "broken"]:
        return f"broken: {', '.join(broken)}"
    if grader.not_run or grader.setup_error:
        return "not run"
    if statuses.get(ANSWERING_FOR["oracle"]) == "skipped":
        return "no oracle"
    return next((status for status in ("inconclusive", "waived", "held") if status in statuses.values()), "skipped")
