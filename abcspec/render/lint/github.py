"""Findings as GitHub Actions workflow commands, which become annotations."""

from collections.abc import Iterator, Sequence

from abcspec._util.errors import Complaint
from abcspec._util.phrases import one_line, printable
from abcspec.lint.findings import Finding
from abcspec.render.sharing import described, level, repository_path

_IN_MESSAGE = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {ord(":"): "%3A", ord(","): "%2C"}


def annotations(findings: Sequence[Finding], complaints: Sequence[Complaint], show_answers: bool) -> Iterator[str]:
    for complaint in complaints:
        yield _command("error", complaint.message, "abcspec", complaint.path, complaint.line, col=complaint.column)
    for finding in findings:
        yield _command(
            level(finding).replace("note", "notice"),
            "\n".join(described(finding, show_answers)),
            f"abcspec ({finding.rule})",
            finding.path,
            finding.line,
            col=finding.column,
            endLine=finding.line,
            endColumn=finding.column + finding.width if finding.width else None,
        )


def for_log(complaint: Complaint) -> Complaint:
    """The runner obeys standard error too: `::` at the start of a line, and `##[` anywhere in one."""
    return Complaint(one_line(str(complaint)).replace("##[", "## ["))


def _command(kind: str, message: str, title: str, path: str | None, line: int | None, **place: int | None) -> str:
    file = printable(repository_path(path).as_posix()) if path else None
    # The job's log shows only the message.
    message = str(Complaint(message, file, line))
    properties = {"file": file, "line": line, **place, "title": title}
    written = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{kind} {written}::{message.translate(_IN_MESSAGE)}"
