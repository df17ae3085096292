"""Options, loading and exits that the commands share."""

import functools
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

import click

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import printable
from abcspec.cli.settings import raise_if_bad_settings
from abcspec.render.json_text import json_text
from abcspec.render.sharing import shared_complaint
from abcspec.render.terminal import coloured

_INTERRUPTED = 130

exit_zero_option = click.option("--exit-zero", is_flag=True, help="Exit with 0 even if faults are found.")
force_option = click.option("--force", is_flag=True, help="Replace an output file that abcspec did not write.")
show_answers_option = click.option("--show-answers", is_flag=True, help="Mask no answers in formats made for sharing.")


def format_option(*formats: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    choices = click.Choice(["text", "json", *formats], case_sensitive=False)
    return click.option("--format", "output_format", type=choices, default="text", help="Default: text.")


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def print_json(document: dict[str, Any], complaints: Sequence[Complaint] = ()) -> None:
    click.echo(json_text(document, complaints))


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
