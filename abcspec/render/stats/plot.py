"""Coverage: pass@k against log k, with bands."""

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from abcspec._util.errors import InputError
from abcspec.render import figures
from abcspec.runs.scores import ScoresReport, coverage


def coverage_figure(report: ScoresReport) -> Figure:
    """Given probe results, a dashed curve shows each system without the tasks that a trivial agent passes."""
    systems = report.standings.ranked()
    if not systems[0].pass_at_k:
        raise InputError("the plot shows pass@k, which needs a pass mark for these scores; give one with --pass-at")
    removed = report.trivial.tasks if report.trivial else []
    rest = {s.system: s for s in report.without_trivial.systems} if report.without_trivial and removed else {}
    most = max(int(scores.tally.runs.min()) for scores in [*systems, *rest.values()])
    with figures.styled():
        figure, (axes,) = figures.new_figure(1)
        entries: list[tuple[Artist, str]] = []
        for number, scores in enumerate(systems):
            look, points = figures.look(number), coverage(scores)
            spacing = 0.12 if len(points) > 10 else None
            curve = figures.draw_curve(axes, list(points), list(points.values()), **look, markevery=spacing)
            entries.append((curve, figures.plain(scores.system)))
            if scores.system in rest:
                points = coverage(rest[scores.system])
                dashed = look | {"markevery": spacing, "linestyle": "--", "fillstyle": "none"}
                figures.draw_curve(axes, list(points), list(points.values()), **dashed)
        if rest:
            entries.append((Line2D([], [], color=figures.GREY, linestyle="--"), "without trivial tasks"))
        base = 10 if most >= 100 else 2
        ticks = range(1, most + 1) if most <= 6 else [base**n for n in range(most.bit_length()) if base**n <= most]
        figures.log_axis(axes, ticks, "Runs per task, k (log scale)")
        axes.set_ylabel("Tasks solved, pass@k (95% band)")
        axes.set_ylim(-0.02, 1.02)
        figures.add_legend(figure, entries)
    return figure


def coverage_svg(report: ScoresReport) -> str:
    return figures.svg_text(coverage_figure(report))
