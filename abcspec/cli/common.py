"""Options, loading and exits that the commands share."""

import functools
import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from abcspec.benchmark.find import find_specs, implied_document
from abcspec.benchmark.harness import harness_document
from abcspec.checklist.items import ITEMS
from abcspec.cli.settings import raise_if_bad_settings
from abcspec.errors import Complaint, InputError
from abcspec.harnesses.recognise import harness_of
from abcspec.importers.cores import on_all_cores
from abcspec.lint.registry import all_rules
from abcspec.phrases import printable
from abcspec.plugged import require_plugins
from abcspec.render.lint_json import complaint_json
from abcspec.render.sharing import shared_complaint
from abcspec.render.terminal import coloured
from abcspec.spec.document import Document
from abcspec.spec.formats import JSON_VERSION
from abcspec.spec.load import Names, checked_spec, load_spec
from abcspec.spec.model import Spec

_INTERRUPTED = 130
_SPECS_WORTH_A_PROCESS = 12
T = TypeVar("T")

exit_zero_option = click.option("--exit-zero", is_flag=True, help="Exit with 0 even if faults are found.")
force_option = click.option("--force", is_flag=True, help="Replace an output file that abcspec did not write.")
show_answers_option = click.option("--show-answers", is_flag=True, help="Mask no answers in formats made for sharing.")


def format_option(*formats: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    choices = click.Choice(["text", "json", *formats], case_sensitive=False)
    return click.option("--format", "output_format", type=choices, default="text", help="Default: text.")


def _probe_names() -> Collection[str]:
    from abcspec.probes.registry import PROBES

    return PROBES


NAMES: Names = {"rule": all_rules, "probe": _probe_names, "checklist item": lambda: ITEMS}


def read_spec(path: Path) -> tuple[Spec, Document]:
    """A folder stands for the task folders in it, and a harness's task file for a spec that names it."""
    require_plugins()
    if not path.is_dir() and harness_of(path):
        return checked_spec(harness_document(path), NAMES)
    return checked_spec(implied_document(path), NAMES) if path.is_dir() else load_spec(path, NAMES)


def each_spec(
    arguments: Sequence[str], work: Callable[[Path], T], complaints: list[Complaint], at_once: bool = False
) -> Iterator[T]:
    """One bad spec does not hide what is wrong with the others. With `at_once`, `work` may run in other processes."""
    found: dict[Path, Path] = {}
    for argument in arguments or ["."]:
        try:
            found |= {path.resolve(): path for path in find_specs(argument)}
        except InputError as error:
            complaints += error.complaints
    attempt, paths = functools.partial(_attempt, work), list(found.values())
    for results, own in on_all_cores(attempt, paths, _SPECS_WORTH_A_PROCESS) if at_once else map(attempt, paths):
        complaints += own
        yield from results


def _attempt(work: Callable[[Path], T], path: Path) -> tuple[list[T], Sequence[Complaint]]:
    try:
        return [work(path)], ()
    except InputError as error:
        return [], error.complaints


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def print_json(document: dict[str, Any], complaints: Sequence[Complaint] = ()) -> None:
    click.echo(json_text(document, complaints))


def json_text(document: dict[str, Any], complaints: Sequence[Complaint] = ()) -> str:
    errors = {"errors": [complaint_json(complaint) for complaint in complaints]} if complaints else {}
    return json.dumps({"version": JSON_VERSION, **document, **errors}, indent=2, allow_nan=False)


def finish(fails: bool, exit_zero: bool, complaints: Sequence[Complaint] = ()) -> NoReturn:
    for complaint in complaints:
        click.echo(f"{coloured('error', 'error')}: {printable(str(complaint))}", err=True)
    sys.exit(2 if complaints else int(fails and not exit_zero))


def reports_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Turns bad input into exit 2 and Ctrl-C into exit 130, with no traceback."""

    @functools.wraps(command)
    def guarded(**options: Any) -> None:
        try:
            raise_if_bad_settings()
            command(**options)
        except InputError as error:
            output_format, complaints = options.get("output_format", "text"), error.complaints
            if output_format == "json":
                print_json({}, complaints)
            elif output_format != "text":
                complaints = [shared_complaint(c, options.get("show_answers", False)) for c in complaints]
            finish(True, False, complaints)
        except KeyboardInterrupt as interruption:
            click.echo(" ".join(["\nInterrupted.", *getattr(interruption, "__notes__", ())]), err=True)
            sys.exit(_INTERRUPTED)

    return guarded
