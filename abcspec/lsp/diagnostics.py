"""What lint says of a buffer, as diagnostics and their quick fixes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from abcspec._util.errors import Complaint
from abcspec._util.phrases import count, name_tasks, one_line, series
from abcspec.lint.findings import Finding
from abcspec.lint.fixes.draft import Draft
from abcspec.lint.fixes.for_findings import waiver_for
from abcspec.lint.fixes.splices import Fix, Splice
from abcspec.lsp.positions import Positions
from abcspec.spec.files import shown
from abcspec.spec.load import dotted

FIX_ALL = "source.fixAll.abcspec"
_MOST_LINKS = 50
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class _Shown(NamedTuple):
    diagnostic: types.Diagnostic
    findings: tuple[Finding, ...] = ()
    complaints: tuple[Complaint, ...] = ()


class Review:
    def __init__(self, uri: str, draft: Draft, positions: Positions) -> None:
        self._uri, self._draft, self._positions = uri, draft, positions
        self._path = shown(draft.path)
        self._shown = [*map(self._complaint, draft.complaints), *self._findings()]

    @property
    def diagnostics(self) -> list[types.Diagnostic]:
        return [entry.diagnostic for entry in self._shown]

    def quick_fixes(self, asked: types.Range) -> Iterator[types.CodeAction]:
        """For the whole of each line, since a cursor is seldom right on the mark."""
        for diagnostic, findings, complaints in self._shown:
            if asked.start.line <= diagnostic.range.start.line <= asked.end.line:
                fixes = list(self._draft.fixes(findings, complaints))
                fixes += [waiver_for(self._draft.outline, finding) for finding in findings if finding.fails]
                for fix in fixes:
                    if fix.splices:
                        yield self._action(fix, types.CodeActionKind.QuickFix, [diagnostic])

    def fix_all(self) -> Iterator[types.CodeAction]:
        fixed, titles = self._draft.fixed()
        if titles:
            fix = Fix("Apply every certain fix", [Splice(0, len(self._draft.text), fixed.text)])
            yield self._action(fix, FIX_ALL, None)

    def _action(self, fix: Fix, kind: str, diagnostics: list[types.Diagnostic] | None) -> types.CodeAction:
        edits = [types.TextEdit(self._positions.range(start, end), text) for start, end, text in sorted(fix.splices)]
        return types.CodeAction(
            title=one_line(fix.title),
            kind=kind,
            diagnostics=diagnostics,
            is_preferred=fix.is_certain,
            edit=types.WorkspaceEdit(changes={self._uri: edits}),
        )

    def _complaint(self, complaint: Complaint) -> _Shown:
        if complaint.path in (self._path, None):
            place = self._positions.span(complaint.line, complaint.column)
            return _Shown(_diagnostic(place, complaint.message, "error"), complaints=(complaint,))
        assert complaint.path
        # It is about another file, so it stands where the spec first names that file.
        name = Path(complaint.path).name
        start = self._draft.text.find(name)
        place = self._positions.range(start, start + len(name)) if start >= 0 else self._positions.span(1, 1)
        diagnostic = _diagnostic(place, str(complaint), "error")
        diagnostic.related_information = [_elsewhere(complaint.path, complaint.line, complaint.message)]
        return _Shown(diagnostic)

    def _findings(self) -> Iterator[_Shown]:
        omissions: dict[tuple[int, ...], list[Finding]] = {}
        for finding in self._draft.findings:
            if finding.is_omission and finding.waiver is None:
                omissions.setdefault(self._span(finding), []).append(finding)
            else:
                yield _Shown(self._finding(finding), (finding,))
        for span, findings in omissions.items():
            names = list(dict.fromkeys(dotted(finding.at) for finding in findings))
            message = f"{count(len(names), 'fact')} not declared: {series(names, 5)}"
            yield _Shown(_diagnostic(self._positions.span(*span), message, None), tuple(findings))

    def _span(self, finding: Finding) -> tuple[int, ...]:
        if finding.path == self._path:
            return finding.line, finding.column, finding.width if finding.width > 1 else 0
        assert self._draft.benchmark
        return self._draft.benchmark.document.span(finding.at)

    def _finding(self, finding: Finding) -> types.Diagnostic:
        lines = [finding.message + (f" ({', '.join(finding.items)})" if finding.items else "")]
        lines += [f"in {name_tasks(finding.tasks)}"] if finding.tasks else []
        lines += [f"path: {' -> '.join(finding.chain)}"] if finding.chain else []
        lines += [f"help: {finding.help}" if finding.waiver is None else f"waived: {finding.waiver}"]
        severity = finding.severity if finding.waiver is None else None
        diagnostic = _diagnostic(self._positions.span(*self._span(finding)), "\n".join(lines), severity)
        diagnostic.code = finding.rule
        if finding.path != self._path:
            diagnostic.message = f"{finding.path}:{finding.line}: {diagnostic.message}"
            diagnostic.related_information = [
                _elsewhere(part.path, part.line, part.message) for part in finding.apart()[:_MOST_LINKS]
            ]
        return diagnostic


def _diagnostic(place: types.Range, message: str, severity: str | None) -> types.Diagnostic:
    level = _SEVERITIES[severity] if severity else types.DiagnosticSeverity.Hint
    return types.Diagnostic(place, "\n".join(map(one_line, message.split("\n"))), level, source="abcspec")


def _elsewhere(path: str, line: int | None, message: str) -> types.DiagnosticRelatedInformation:
    start = types.Position((line or 1) - 1, 0)
    location = types.Location(Path(path).absolute().as_uri(), types.Range(start, start))
    return types.DiagnosticRelatedInformation(location, one_line(message))
