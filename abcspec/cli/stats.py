import math
from pathlib import Path

import click

from abcspec._util.errors import InputError
from abcspec.cli import common, results_options
from abcspec.cli.own_files import check_replaceable


@click.command("stats")
@results_options.runs_argument
@results_options.column_option
@results_options.lower_option
@click.option("--pass-at", type=float, metavar="SCORE", help="The pass mark. Default: 1, if scores lie in 0 to 1.")
@click.option(
    "--probes",
    "probe_results",
    type=click.Path(dir_okay=False, path_type=Path),
    help="JSON from `probe` or `audit`: also score without the tasks that a trivial agent passes.",
)
@click.option(
    "--probe",
    "probes",
    multiple=True,
    metavar="NAME",
    help="A probe that counts as a trivial agent. Default: do-nothing, guess and constant-output.",
)
@click.option("--grader", "graders", multiple=True, metavar="NAME", help="Use only this grader's probe results.")
@results_options.plot_option("pass@k against k")
@common.force_option
@common.format_option()
@common.reports_errors
def command(
    paths: tuple[Path, ...],
    columns: tuple[str, ...],
    lower_is_better: bool,
    pass_at: float | None,
    probe_results: Path | None,
    probes: tuple[str, ...],
    graders: tuple[str, ...],
    plot: Path | None,
    force: bool,
    output_format: str,
) -> None:
    """Give means with intervals, pass@k, pass^k and paired comparisons.

    RUNS is CSV or JSON Lines with system, task, run and score, or with system, task, samples and correct;
    a Harbor job folder; an Inspect log; or a trial log.
    """
    # Imported here, since `abcspec --help` loads every command and numpy is slow to start.
    from abcspec.render.stats.json import stats_json
    from abcspec.render.stats.text import stats_text
    from abcspec.runs.columns import parse_mapping
    from abcspec.runs.reports import read_scores
    from abcspec.runs.trivial import read_probes

    if (probes or graders) and not probe_results:
        raise InputError("--probe and --grader choose among probe results; give those with --probes FILE")
    if pass_at is not None and not math.isfinite(pass_at):
        raise InputError("--pass-at must be a finite number")
    if plot and not force:
        check_replaceable(plot)
    report = read_scores(
        paths,
        parse_mapping(columns),
        lower_is_better=lower_is_better,
        pass_at=pass_at,
        outcomes=read_probes(probe_results) if probe_results else None,
        probes=probes,
        graders=graders,
    )
    if plot:
        from abcspec.render.figures import save_figure
        from abcspec.render.stats.plot import coverage_figure

        report.notes += save_figure(coverage_figure(report), plot)
    if output_format == "json":
        results_options.print_json(stats_json(report))
    else:
        common.print_lines(stats_text(report))
