"""What every report says in the same words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from abcspec._util.phrases import count, shorten
from abcspec.audit.public import PublicAudit
from abcspec.checklist.items import ITEMS, Item
from abcspec.checklist.observation import Evidence
from abcspec.checklist.scorecard import Scorecard, Verdict
from abcspec.engine.results import ProbeReport, ProbeResult, Question, Witness
from abcspec.render.provenance import earlier_results

CHECKLIST = "Agentic Benchmark Checklist"
CREDIT = "Zhu et al., arXiv 2507.02825"
SCORE_NAMES = {"outcome": "Outcome", "task": "Task", "reporting": "Reporting", "overall": "Overall"}
EVIDENCE: dict[Evidence, str] = {
    "probed": "shown by running the real grader",
    "inspected": "seen in the benchmark's files",
    "declared": "somebody's word alone",
}
_LONGEST_REASON = 400


def basis(audit: PublicAudit) -> str:
    """What the scores rest on, so that no reader takes an audit without probes for one with them."""
    if audit.is_assessment:
        return "Read from an assessment; abcspec checked none of it."
    if not audit.probes:
        return "Probes were not run."
    real = [grader for grader in audit.probes.graders if not grader.built_in and grader.was_called]
    if not audit.was_probed:
        return "No real grader could be probed."
    calls, earlier = count(sum(grader.calls for grader in real), "call"), earlier_results(audit.probes)
    return f"Probed with {calls} to {len(real)} of {count(audit.graders, 'grader')}{earlier and f'; {earlier}'}."


def reason(verdict: Verdict) -> str:
    return shorten(verdict.reason, _LONGEST_REASON)


def remarks(verdict: Verdict) -> list[str]:
    coverage = verdict.coverage
    is_news = coverage and (coverage[0] < coverage[1] or verdict.evidence != "probed")
    return [
        *(["the spec declares otherwise"] if verdict.overrules_declaration else []),
        *(["waived"] if verdict.waived else []),
        *(["probed on {:,} of {:,}".format(*coverage)] if coverage and is_news else []),
    ]


def explained(verdict: Verdict) -> str:
    return reason(verdict) + (f" ({'; '.join(notes)})" if (notes := remarks(verdict)) else "")


def verdict_on(result: ProbeResult, witness: Witness) -> str:
    if result.expect == "same" and witness.task in result.reasons:
        return result.reasons[witness.task]
    if witness.right_score is not None:
        return f"earns {witness.score:g}, where the right submission earns {witness.right_score:g}"
    verdict = "passes" if witness.accepted else "fails"
    return verdict if witness.score in (None, float(witness.accepted)) else f"{verdict} with {witness.score:g}"


def questions(report: ProbeReport | None) -> list[tuple[ProbeResult, Question]]:
    return [(result, question) for result in (report.probes if report else ()) for question in result.questions]


def asking(result: ProbeResult, question: Question) -> str:
    verb = "passes" if question.accepted else "pays"
    return f"grader {result.grader} {verb} it on {len(question.tasks):,} of {count(result.tasks, 'task')}"


def settling(question: Question) -> list[tuple[str, str]]:
    """What to tell the author, and the line to paste."""
    lines = question.settling_lines
    return [
        ("If that is a fault, add to the grader's `cases`", lines["if_wrong"]),
        ("If it is meant", lines["if_right"]),
    ]


def compared_items(scorecards: Sequence[Scorecard]) -> list[Item]:
    """Those that apply to at least one."""
    return [i for i in ITEMS.values() if any(card.verdicts[i.id].status != "not_applicable" for card in scorecards)]


def distinct(names: Sequence[str]) -> Iterator[str]:
    """Two versions of one benchmark have one name."""
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"


def code_pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a message, and whether it stands between backticks."""
    pieces = text.split("`") if text.count("`") % 2 == 0 else [text]
    return ((piece, bool(number % 2)) for number, piece in enumerate(pieces) if piece)
