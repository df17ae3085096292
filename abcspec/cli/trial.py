import os
import sys
from pathlib import Path
from typing import Any

import click

from abcspec._util.errors import InputError
from abcspec._util.phrases import one_line
from abcspec.benchmark.find import one_spec
from abcspec.cli import common
from abcspec.cli.running import (
    grader_option,
    interpreter_option,
    load_target,
    root_option,
    task_option,
    writable_option,
)
from abcspec.engine.request import DEFAULT_MAX_CALLS, Request
from abcspec.runners.containers.fitness import ALLOWANCES
from abcspec.trials.budget import Budget, Usage, parse_budget, parse_seconds
from abcspec.trials.plan import Agent, TrialPlan


@click.command("trial")
@click.argument("path", default=".")
@click.option("--agent", required=True, metavar="COMMAND", help="A shell line. It gets the task on standard input.")
@click.option("--resume", metavar="COMMAND", help="A shell line that continues the agent's session. Default: --agent.")
@click.option("--system", default="agent", metavar="NAME", help="The agent's name in the log. Default: agent.")
@click.option(
    "--budget", required=True, metavar="AMOUNT", help="For each run: 64submissions, 2h, 500ktokens or 5dollars."
)
@click.option("--time-cap", metavar="TIME", help="Cut a run short after this long. Tokens and dollars need one.")
@click.option("--usage", metavar="JMESPATH", help="Where the agent's JSON lines give an amount just spent.")
@click.option("--usage-total", metavar="JMESPATH", help="The same, for the running total of the agent's session.")
@click.option("--runs", type=click.IntRange(1, 100_000), default=5, metavar="N", help="Runs of each task. Default: 5.")
@task_option
@grader_option
@click.option(
    "--feedback/--no-feedback",
    help="Also show the agent what the grader said, which may quote the answer. Default: only its score.",
)
@click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    default="trial.jsonl",
    help="Append to this file, and continue what it has. Default: trial.jsonl.",
)
@click.option("--image", metavar="NAME", help="The agent's Docker image, over the spec's.")
@click.option("--local", is_flag=True, help="Run the agent on this machine, with your rights. Not isolated.")
@click.option(
    "--copy",
    "copies",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Put this file or folder in each run's working folder. Repeatable.",
)
@click.option("--env", "names", multiple=True, metavar="NAME", help="Pass this variable to the container. Repeatable.")
@click.option(
    "--allow",
    multiple=True,
    type=click.Choice(ALLOWANCES, case_sensitive=False),
    help="`network` gives the agent's container one. All four are for task folders, as in `probe`. Repeatable.",
)
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), metavar="N", help="Runs at once. Default: 1.")
@click.option(
    "--max-calls",
    type=click.IntRange(1),
    default=DEFAULT_MAX_CALLS,
    metavar="N",
    help=f"Stop after this many calls to a paid grader or model judge. Default: {DEFAULT_MAX_CALLS}.",
)
@root_option
@interpreter_option
@writable_option
@common.format_option()
@common.exit_zero_option
@common.reports_errors
def command(
    path: str,
    agent: str,
    resume: str | None,
    system: str,
    budget: str,
    time_cap: str | None,
    usage: str | None,
    usage_total: str | None,
    runs: int,
    feedback: bool,
    log: Path,
    image: str | None,
    local: bool,
    copies: tuple[Path, ...],
    names: tuple[str, ...],
    output_format: str,
    exit_zero: bool,
    **choices: Any,
) -> None:
    """Give an agent a task, a budget and a `submit` command, and log every score for `scaling`.

    Runs the agent, in Docker unless --local is given, and the benchmark's code. The same command continues a trial
    that was stopped. Exits with 1 if a run was cut short.
    """
    if local and image:
        raise InputError("--local and --image exclude each other")
    if not agent.strip() or not system.strip():
        raise InputError("--agent and --system must not be blank")
    limit, cap = parse_budget(budget), parse_seconds(time_cap) if time_cap else None
    if limit.is_reported and not cap:
        raise InputError(f"only the agent can count its {limit.unit}, so this budget needs a --time-cap, such as 2h")
    reports = _usage(limit, usage, usage_total)
    player = Agent(system.strip(), agent, resume, reports, copies, _variables(names), image, local)
    plan = TrialPlan(
        load_target(one_spec(path, choices["root"]), Request(**choices)), player, limit, cap, runs, log, feedback
    )
    plan.check()
    for reason in dict.fromkeys(filter(None, (plan.exposure(suite) for suite, _ in plan.assignments))):
        click.echo(one_line(f"warning: not isolated: {reason}"), err=True)
    common.finish(not _run(plan, output_format), exit_zero)


def _usage(budget: Budget, amount: str | None, total: str | None) -> Usage | None:
    if amount and total:
        raise InputError("--usage and --usage-total exclude each other")
    if (amount or total) and not budget.is_reported:
        raise InputError(f"--usage is for tokens and dollars; abcspec measures {budget.unit} itself")
    return Usage(total or amount or budget.unit, bool(total)) if budget.is_reported else None


def _variables(names: tuple[str, ...]) -> dict[str, str]:
    if any("=" in name for name in names):
        raise InputError("--env takes only a name, and finds the value in your environment")
    if missing := [f"--env: {name} is not set in your environment" for name in names if name not in os.environ]:
        raise InputError(*missing)
    return {name: os.environ[name] for name in names}


def _run(plan: TrialPlan, output_format: str) -> bool:
    """Whether every run is complete."""
    # Imported here, since `abcspec --help` loads every command, and the log's lock is not on every system.
    from abcspec.render.trial.json import trial_json
    from abcspec.render.trial.text import progress_line, trial_text
    from abcspec.trials.engine import run_trial
    from abcspec.trials.log import History, RunKey

    def show(key: RunKey, history: History) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{progress_line(plan, key, history)}", err=True, nl=bool(history.end))
        elif history.end:
            click.echo(progress_line(plan, key, history), err=True)

    outcomes = run_trial(plan, show)
    if output_format == "json":
        common.print_json(trial_json(plan, outcomes))
    else:
        common.print_lines(trial_text(plan, outcomes))
    return all(outcome.history.is_finished for outcome in outcomes)
