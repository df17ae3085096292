"""A spec's text that is not on disk, with what lint says of it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from abcspec._util.errors import Complaint, InputError
from abcspec.benchmark.load import load_benchmark
from abcspec.benchmark.model import Benchmark
from abcspec.benchmark.plugins import require_plugins
from abcspec.lint.engine import lint
from abcspec.lint.findings import Finding
from abcspec.lint.fixes.for_errors import fixes_for_errors
from abcspec.lint.fixes.for_findings import fixes_for_findings
from abcspec.lint.fixes.outline import Outline
from abcspec.lint.fixes.splices import Fix, Splice, spliced
from abcspec.spec.document import SPEC_LIMITS, Document
from abcspec.spec.files import refusal, shown, size_text
from abcspec.spec.load import Names, checked_spec

Choose = Callable[[list[Finding]], list[Finding]]
_MOST_ROUNDS = 100


class Draft:
    def __init__(self, path: Path, text: str, names: Names, choose: Choose, reader: type[Document] = Document) -> None:
        self.path, self.text = path, text
        self._names, self._choose = names, choose
        self.benchmark: Benchmark | None = None
        self.findings: list[Finding] = []
        self.complaints: list[Complaint] = []
        try:
            require_plugins()
            _refuse_if_large(path, text)
            benchmark = load_benchmark(*checked_spec(reader(path, text=text), names))
            self.benchmark, self.findings = benchmark, choose(lint(benchmark).findings)
        except InputError as error:
            self.complaints = error.complaints

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text)

    def fixes(self, findings: Sequence[Finding] = (), complaints: Sequence[Complaint] = ()) -> Iterator[Fix]:
        fixes: list[Fix] = []
        if own := [complaint for complaint in complaints if complaint.path == shown(self.path)]:
            fixes += fixes_for_errors(self.outline, own, self._names)
        if findings and self.benchmark:
            fixes += fixes_for_findings(self.outline, self.benchmark, findings)
        return (fix for fix in fixes if fix.splices)

    def fixed(self) -> tuple["Draft", list[str]]:
        """With every certain fix applied, and their titles. One fix may bring another fault to light."""
        draft, titles = self, []
        for _ in range(_MOST_ROUNDS):
            fixes = _compatible([fix for fix in draft.fixes(draft.findings, draft.complaints) if fix.is_certain])
            if not fixes:
                break
            text = spliced(draft.text, (splice for fix in fixes for splice in fix.splices))
            after = Draft(self.path, text, self._names, self._choose)
            if draft.benchmark and not after.benchmark:
                break
            draft = after
            titles += [fix.title for fix in fixes]
        return (self, []) if titles and draft.outline.broken_lines else (draft, titles)


def _refuse_if_large(path: Path, text: str) -> None:
    if len(text.encode(errors="replace")) > SPEC_LIMITS.size:
        raise refusal(f"is larger than the limit of {size_text(SPEC_LIMITS.size)}", path)


def _compatible(fixes: list[Fix]) -> list[Fix]:
    """The rest wait for the next round."""
    chosen: list[Fix] = []
    taken: list[Splice] = []
    created = set()
    for fix in fixes:
        touches = any(new.start <= old.end and old.start <= new.end for new in fix.splices for old in taken)
        if not touches and (fix.creates is None or fix.creates not in created):
            chosen.append(fix)
            taken += fix.splices
            created.add(fix.creates)
    return chosen
