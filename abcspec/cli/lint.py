import functools
import gc
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

import click
from click.core import ParameterSource

from abcspec import api
from abcspec._util.cores import BETWEEN_COLLECTIONS
from abcspec._util.entry_points import skip_pydantic_plugins
from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import count, one_line, printable
from abcspec._util.resources import shipped_specs
from abcspec.benchmark.load import load_benchmark
from abcspec.cli import common
from abcspec.cli.completion import complete_path, complete_rules
from abcspec.importers.harness_files.recognise import harness_of
from abcspec.lint.engine import lint
from abcspec.lint.findings import Finding
from abcspec.lint.registry import expand_names
from abcspec.render.lint.json import finding_json
from abcspec.render.lint.text import findings_text, tally
from abcspec.render.sharing import shared_complaint
from abcspec.spec.files import shown

_SHARED_FORMATS = ("sarif", "github")
_names_option = functools.partial(click.option, multiple=True, metavar="NAMES", shell_complete=complete_rules)


@click.command("lint")
@click.argument("paths", metavar="[PATH]...", nargs=-1, shell_complete=complete_path)
@_names_option("--select", help="Only these rules or items, such as T.5,O.b.")
@_names_option("--ignore", help="Leave out these rules or items.")
@click.option("--notes", is_flag=True, help="Show each undeclared fact in full.")
@click.option("--fix", is_flag=True, help="Apply the fixes that are certain, then lint.")
@click.option("--diff", is_flag=True, help="Only print what --fix would change; exit with 1 if anything.")
@click.option("--baseline", type=click.Path(dir_okay=False, path_type=Path), help="Leave out the findings in FILE.")
@click.option("--update-baseline", is_flag=True, help="Store today's errors and warnings in the baseline.")
@click.option("--no-baseline", is_flag=True, help="Do without the baseline that the settings name.")
@common.format_option(*_SHARED_FORMATS)
@common.show_answers_option
@common.exit_zero_option
@common.reports_errors
def command(
    paths: tuple[str, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    notes: bool,
    fix: bool,
    diff: bool,
    baseline: Path | None,
    update_baseline: bool,
    no_baseline: bool,
    output_format: str,
    show_answers: bool,
    exit_zero: bool,
) -> None:
    """Find faults in the spec and the task data.

    Runs none of the benchmark's code and opens no connection. Exits with 1 on an unwaived error or warning.
    """
    skip_pydantic_plugins()  # One that records validations would open a connection.
    gc.set_threshold(BETWEEN_COLLECTIONS)
    baseline = None if no_baseline else baseline
    if update_baseline and not baseline:
        raise InputError("`--update-baseline` needs `--baseline FILE`")
    if diff and (update_baseline or output_format != "text"):
        raise InputError("`--diff` prints a patch and writes nothing; it takes no `--format` or `--update-baseline`")
    if fix and not diff and (shipped := [p for p in paths if not os.path.exists(p) and p in shipped_specs()]):
        raise InputError(f"{shipped[0]} ships with abcspec; fix a copy of it")
    asked_for = _is_typed("select")
    selected, ignored = expand_names(select), expand_names(() if asked_for and not _is_typed("ignore") else ignore)

    def choose(findings: list[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.is_chosen(selected, ignored)]

    if diff:
        _print_diffs(paths, choose, exit_zero)

    is_shared = output_format in _SHARED_FORMATS
    findings_of = functools.partial(_shared_findings_of, show_answers) if is_shared else _findings_of

    def fixed_first(path: Path) -> tuple[Path, list[Finding]]:
        _fix(path, choose)
        return findings_of(path)

    complaints: list[Complaint] = []
    linted = dict(api.each_spec(paths, fixed_first if fix else findings_of, complaints, at_once=not fix))
    per_spec, known = [choose(findings) for findings in linted.values()], None
    if baseline:
        from abcspec.lint.baseline import Baseline

        stored = Baseline(baseline, may_be_missing=update_baseline)
        if update_baseline and linted:
            stored.update(linted)
        sifted = [stored.sift(path, findings) for path, findings in zip(linted, per_spec, strict=True)]
        per_spec, known = [part.findings for part in sifted], sum(part.known for part in sifted)
    findings = [finding for found in per_spec for finding in found]
    if is_shared:
        complaints = _print_shared(output_format, findings, complaints, notes or asked_for, show_answers)
    if output_format == "json":
        left_out = {} if known is None else {"in_baseline": known}
        common.print_json({"findings": [finding_json(finding) for finding in findings], **left_out}, complaints)
    elif per_spec and output_format != "sarif":
        _print_text(per_spec, known, notes or asked_for, in_full=output_format == "text")
    common.finish(any(finding.fails for finding in findings), exit_zero, complaints)


def _is_typed(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


def _findings_of(path: Path) -> tuple[Path, list[Finding]]:
    return path, api.lint_spec(path)


def _shared_findings_of(show_answers: bool, path: Path) -> tuple[Path, list[Finding]]:
    from abcspec.audit.masking import Mask
    from abcspec.audit.shared_findings import shared_findings

    benchmark = load_benchmark(*api.read_spec(path))
    return path, shared_findings(lint(benchmark).findings, Mask(benchmark, show_answers))


def _is_spec(path: Path) -> bool:
    """Task folders, and other harnesses' files, have no spec to fix."""
    return path.is_file() and not harness_of(path)


def _fix(path: Path, choose: Callable[[list[Finding]], list[Finding]]) -> None:
    from abcspec.lint.fixes.on_disk import FixedFile

    if _is_spec(path):
        file = FixedFile(path, api.NAMES, choose)
        file.write()
        for title in file.titles:
            click.echo(f"fixed {printable(shown(path))}: {one_line(title)}", err=True)


def _print_diffs(paths: Sequence[str], choose: Callable[[list[Finding]], list[Finding]], exit_zero: bool) -> NoReturn:
    from abcspec.lint.fixes.on_disk import FixedFile

    complaints: list[Complaint] = []
    changes = False

    def fixed(path: Path) -> FixedFile | None:
        return FixedFile(path, api.NAMES, choose) if _is_spec(path) else None

    for file in filter(None, api.each_spec(paths, fixed, complaints)):
        click.echo(file.diff().encode(errors="surrogateescape"), nl=False)
        changes |= bool(file.titles)
        complaints += file.draft.complaints
    common.finish(changes, exit_zero, complaints)


def _print_text(per_spec: list[list[Finding]], known: int | None, notes: bool, in_full: bool) -> None:
    alone = len(per_spec) == 1
    lines = [line for found in per_spec if in_full for line in findings_text(found, notes, omissions=alone)]
    summary = tally([finding for found in per_spec for finding in found])
    summary += "" if alone else f" in {count(len(per_spec), 'spec')}"
    common.print_lines([*lines, summary + (f"; {known:,} in the baseline" if known else "")])


def _print_shared(
    output_format: str, findings: list[Finding], complaints: list[Complaint], notes: bool, show_answers: bool
) -> list[Complaint]:
    """Returns the complaints as they may be shown, since standard error lands in the same log."""
    from abcspec.render.lint.github import annotations, for_log
    from abcspec.render.lint.sarif import sarif

    findings = [part for finding in findings for part in finding.apart()]
    complaints = [shared_complaint(complaint, show_answers) for complaint in complaints]
    if output_format == "sarif":
        click.echo(sarif(findings, complaints, show_answers))
    elif lines := list(annotations([f for f in findings if notes or not f.is_omission], complaints, show_answers)):
        common.print_lines(lines)
    return [for_log(complaint) for complaint in complaints]
