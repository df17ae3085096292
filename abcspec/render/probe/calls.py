"""Each call to a grader as one line on standard error, for `--verbose`."""

from collections.abc import Sequence

import click

from abcspec._util.phrases import one_line, quote, redact
from abcspec.audit.masking import without_secrets
from abcspec.engine.plan import Watcher
from abcspec.probes.session import Call, Grade
from abcspec.render.terminal import dim

_PURPOSES = {"control": "oracle", "follow-up": "check"}


def call_printer(secrets: Sequence[str]) -> Watcher:
    def show(grader: str, task: str, call: Call, grade: Grade) -> None:
        submission = "a script" if call.role == "search" else quote(without_secrets(call.case.submission, secrets))
        verdict = "no verdict" if grade.failure else "passes" if grade.accepted else "fails"
        verdict += f" with {grade.score:g}" if grade.is_number else ""
        where = f"{grader}, task {task}, {_PURPOSES.get(call.role, call.probe)}"
        said = f"{call.case.kind}; {grade.detail}" if grade.detail else call.case.kind
        line = one_line(redact(f"{where}: {submission} {verdict}", secrets))
        click.echo(f"{line} {dim(one_line(redact(f'({said})', secrets)))}", err=True)

    return show
