"""Findings for the terminal: faults in full, and omissions in a few lines."""

from collections import Counter
from collections.abc import Iterator, Sequence

from abcspec._util.phrases import count, name_tasks, one_line, printable, shorten
from abcspec.checklist.items import ITEMS
from abcspec.lint.findings import Finding
from abcspec.render.terminal import bold, coloured, dim, wrapped

_LONGEST_SNIPPET = 160
_MOST_OF_A_KIND = {"error": 50, "warning": 10, "note": 3}


def findings_text(findings: Sequence[Finding], expand_notes: bool = False, omissions: bool = True) -> Iterator[str]:
    left_out = [f for f in findings if f.is_omission and not expand_notes and f.waiver is None]
    in_files: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        if finding.waiver is not None:
            yield from _waived(finding)
        elif not finding.is_omission or expand_notes:
            alike = in_files.setdefault((finding.rule, finding.severity), [])
            alike += [finding] if finding.sites and not expand_notes else []
            if len(alike) <= _MOST_OF_A_KIND[finding.severity] or not finding.sites:
                yield from _in_full(finding)
    for (rule, severity), alike in in_files.items():
        if rest := alike[_MOST_OF_A_KIND[severity] :]:
            tasks = count(len({task for finding in rest for task in finding.tasks}), "task")
            summary = f"{len(rest):,} more, in {tasks}; `--select {rule}` shows them"
            yield from (f"{coloured(f'{severity}[{rule}]', severity)}: {bold(summary)}", "")
    if left_out and omissions:
        yield from _omissions(left_out)


def tally(findings: Sequence[Finding]) -> str:
    kinds = Counter(finding.severity for finding in findings if finding.waiver is None)
    parts = [count(kinds[severity], severity) for severity in ("error", "warning", "note")]
    if waived := len(findings) - kinds.total():
        parts.append(f"{waived} waived")
    return ", ".join(parts)


def _heading(finding: Finding, label: str) -> str:
    heading = f"{coloured(f'{label}[{finding.rule}]', label)}: {bold(one_line(finding.message))}"
    return f"{heading}  {dim(', '.join(finding.items))}" if finding.items else heading


def _place(finding: Finding) -> str:
    return printable(f"{finding.path}:{finding.line}:{finding.column}")


def _in_full(finding: Finding) -> Iterator[str]:
    margin = " " * len(str(finding.line))
    tasks = one_line(name_tasks(finding.tasks)) if finding.tasks else ""
    yield _heading(finding, finding.severity)
    yield f"{margin}{dim('-->')} {_place(finding)}"
    if finding.source_line and not finding.is_omission:
        start = max(0, finding.column - _LONGEST_SNIPPET // 2)
        text = shorten(finding.source_line[start:], _LONGEST_SNIPPET)
        marks = coloured("^" * min(finding.width, _LONGEST_SNIPPET // 2), finding.severity)
        yield f"{dim(f'{finding.line} |')} {printable(text)}"
        yield f"{margin} {dim('|')} {' ' * (finding.column - 1 - start)}{marks} {tasks}".rstrip()
    else:
        if finding.sites and finding.sites[0].excerpt:
            yield f"{dim(f'{finding.line} |')} {printable(shorten(finding.sites[0].excerpt, _LONGEST_SNIPPET))}"
        if tasks:
            yield f"{margin} = {tasks}"
    for number, step in enumerate(finding.chain):
        yield f"{margin} {'= path:' if number == 0 else '     ->'} {one_line(step)}"
    yield from wrapped(finding.help, f"{margin} = help: ")
    yield ""


def _waived(finding: Finding) -> Iterator[str]:
    yield _heading(finding, "waived")
    yield f"  {dim('-->')} {_place(finding)}" + (f", {one_line(name_tasks(finding.tasks))}" if finding.tasks else "")
    yield from wrapped(finding.waiver or "", "   = reason: ")
    yield ""


def _omissions(findings: Sequence[Finding]) -> Iterator[str]:
    items = {item for finding in findings for item in finding.items}
    summary = f"{count(len(findings), 'fact')} not declared, bearing on {count(len(items), 'checklist item')}"
    yield f"{coloured('note', 'note')}: {bold(summary)}"
    order = list(ITEMS)
    groups: dict[str, dict[str, list[str]]] = {}
    for finding in sorted(findings, key=lambda f: [order.index(item) for item in f.items]):
        keys = [step for step in finding.at if isinstance(step, str)]
        owner = f"grader {finding.grader}" if finding.at[0] == "graders" and finding.grader else keys[0]
        name = ".".join(keys[1:] or keys)
        groups.setdefault(owner if keys[1:] else "top level", {}).setdefault(name, []).extend(finding.items)
    for owner, fields in groups.items():
        entries = (f"{name} ({', '.join(dict.fromkeys(ids))})" for name, ids in fields.items())
        for line in wrapped(
            ", ".join(entry.replace(" ", "\N{NBSP}") for entry in entries), f"   {one_line(owner)}: ", "     "
        ):
            yield line.replace("\N{NBSP}", " ")
    yield dim("   = help: `--notes` shows each in full; `abcspec explain ITEM` says what an item asks")
    yield ""
